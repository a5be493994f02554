/** pi-collie with a clock that only the test moves: the time is in `~/clock`, and the next deadline in `~/deadline`. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import collie from "../../lib/pi/extension.ts";

const [CLOCK, DEADLINE] = ["clock", "deadline"].map((name) => `${homedir()}/${name}`);
const now = () => existsSync(CLOCK) ? Number(readFileSync(CLOCK, "utf8")) : 0;

function after(time, action) {
  const deadline = now() + time;
  writeFileSync(DEADLINE, String(deadline));
  const cancel = () => (clearInterval(poll), rmSync(DEADLINE, { force: true }));
  const poll = setInterval(() => now() >= deadline && (cancel(), action()), 5);
  return cancel;
}

export default (pi) => collie(pi, { now, after });
