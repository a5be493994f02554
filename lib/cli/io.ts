export interface Sink {
  readonly isTerminal: boolean;
  readonly hasColor: boolean;
  write(text: string): void;
}

/** All that a command takes from its process, so that tests can run it in theirs. */
export interface Io {
  readonly cwd: string;
  readonly home: string;
  readonly agentDir: string;
  /** Where Pi was told to keep recordings, if not in its usual place. */
  readonly sessionDir?: string;
  readonly stdin: AsyncIterable<Uint8Array> & { readonly isTTY?: boolean };
  readonly stdout: Sink;
  readonly stderr: Sink;
}
