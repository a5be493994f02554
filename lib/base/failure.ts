/** Why something could not be judged. It is thrown, and stands in for the result. */
export class Failure {
  readonly cause: string;
  constructor(cause: string) {
    this.cause = cause;
  }
}

export const TOO_SLOW: Failure = new Failure("its pattern ran too long");

/** Runs one rule's work, so that its failure does not disturb the others. */
export function attempt<Result>(work: () => Result): Result | Failure {
  try {
    return work();
  } catch (error) {
    return error instanceof Failure ? error : new Failure(`it failed with ${String(error).slice(0, 200)}`);
  }
}
