import { codeOf, Failure, messageOf, UsageError } from '../errors.ts';

/** SQLSTATE classes: connection, read-only standby, rollback, resources, lock, operator, system, internal. */
const SERVER_TROUBLE = /^(?:08|25|40|53|55|57|58|XX)[\dA-Z]{3}$/;
/** Node's system errors, and the postgres package's own. */
const SYSTEM_TROUBLE = /^(?:E[A-Z_]+$|CONNECT|QUERY_TIMEOUT)/;
/** A statement ran out of time on a server that answers, and no lock was in its way. */
const TOO_SLOW = '57014';
const NO_SUCH_DATABASE = '3D000';
/** That, a wrong login, or no permission. */
const WRONG_SETTING = /^(?:3D000|28...|42501)$/;
const DISK_FULL = /^(?:ENOSPC|EDQUOT|53100)$/;

export const isDiskFull = (error: unknown): boolean => DISK_FULL.test(codeOf(error));

/** Whether an error would have struck any item alike, and so is not the fault of the one at hand. */
export function isOutage(error: unknown): boolean {
  const code = codeOf(error);
  if (code === TOO_SLOW) return false;
  const isSystemError = SYSTEM_TROUBLE.test(code) && !code.startsWith('ERR_');
  return error instanceof Failure || isSystemError || SERVER_TROUBLE.test(code) || WRONG_SETTING.test(code);
}

/** An outage as one line that says what to look at; null for any other error. */
export function explainOutage(error: unknown): Failure | null {
  if (error instanceof Failure) return error;
  if (codeOf(error) === TOO_SLOW) return new Failure(`The database is too slow (${messageOf(error)}): check its load`);
  if (!isOutage(error)) return null;
  const [code, message] = [codeOf(error), messageOf(error) || codeOf(error)];
  if (isDiskFull(error)) return new Failure(`The disk is full (${message}): free some space and run again`);
  if (error instanceof Error && 'path' in error) {
    return new UsageError(
      `Cannot use ${String(error.path)} (${message.split(', ')[0]}): check that path and its permissions`,
    );
  }
  if (code === NO_SUCH_DATABASE)
    return new UsageError(`PostgreSQL says that ${message}: run createdb, or check DATABASE_URL`);
  if (WRONG_SETTING.test(code)) return new UsageError(`The database refused us (${message}): check DATABASE_URL`);
  return new Failure(`The database is not available (${message}): check that it is running, and DATABASE_URL`);
}
