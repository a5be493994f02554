import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

/**
 * A file's lines as bytes, so that a caller decodes only what it needs. Each is valid until the next is asked for.
 * `node:readline` would decode everything, and would also break lines at U+2028, which JSON may hold.
 */
export function* linesOf(file: string): Generator<Buffer> {
  const descriptor = openSync(file, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let kept = 0;
    for (let read; (read = readSync(descriptor, buffer, kept, buffer.length - kept, null)) > 0;) {
      const filled = buffer.subarray(0, kept + read);
      let start = 0;
      for (let end; (end = filled.indexOf(NEWLINE, Math.max(start, kept))) >= 0; start = end + 1) {
        yield filled.subarray(start, end);
      }
      kept = filled.length - start;
      if (kept === buffer.length) buffer = Buffer.allocUnsafe(2 * kept);
      filled.copy(buffer, 0, start);
    }
    if (kept > 0) yield buffer.subarray(0, kept);
  } finally {
    closeSync(descriptor);
  }
}
