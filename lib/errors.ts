/** Trouble that one line explains: it says what is wrong and what to change, and is printed without a stack trace. */
export class Failure extends Error {
  readonly exitCode: number = 1;
  /** An earlier run has told of the same outage. */
  isOldNews = false;
}

/** A wrong argument or setting. */
export class UsageError extends Failure {
  override readonly exitCode = 2;
}

/** Another job holds what this one needs; trying later will work (EX_TEMPFAIL in sysexits.h). */
export class BusyError extends Failure {
  override readonly exitCode = 75;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A system error's name, such as ENOSPC, or a database error's SQLSTATE. */
export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}
