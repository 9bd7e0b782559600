import { Failure } from '../errors.ts';

/** The server cannot be used just now. It ends every request, and is never the fault of an article or a range. */
export class ServerFailure extends Failure {}

/** The server turned the login down, or wants one that was not given. */
export class LoginRefused extends ServerFailure {}

/** The server answered one request in a way that is of no use. Other requests go on. */
export class ReplyError extends Error {}

/**
 * The end of one connection, which a new one may mend. It never reaches a caller.
 * The message completes the sentence "The news server …".
 */
export class Setback extends Error {
  /** `turned-away` is a 400, `full` a cap on connections, and `garbled` compressed data that cannot be read. */
  readonly kind: 'broken' | 'turned-away' | 'stalled' | 'full' | 'garbled';

  /** The server had just answered another command, so it is up. */
  followsAnswer = false;

  constructor(kind: Setback['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The connection ended before this command's turn came, so the command had no part in it. */
export class Unanswered extends Error {}
