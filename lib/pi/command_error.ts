/** A command cannot do what it was asked. The message is for the user. */
export class CommandError extends Error {
  /** For print mode: 2 for wrong usage, and 1 for work that failed. */
  readonly exitCode: 1 | 2;

  constructor(message: string, exitCode: 1 | 2 = 2) {
    super(message);
    this.exitCode = exitCode;
  }
}
