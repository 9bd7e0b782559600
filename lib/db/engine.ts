import type { QueryResult } from 'kysely';
import type { Db, Table } from './schema.ts';

/** One connection, held until it is released. */
export interface Session {
  query<R>(text: string, parameters: readonly unknown[]): Promise<QueryResult<R>>;
  release(): Promise<void>;
}

/** A session on the connection that `borrow` gives to its work, which lasts until the session is released. */
export function lendSession(
  borrow: (work: (query: Session['query']) => Promise<void>) => Promise<void>,
): Promise<Session> {
  return new Promise((resolve, reject) => {
    borrow((query) => new Promise((done) => resolve({ query, release: () => Promise.resolve(done()) }))).catch(reject);
  });
}

/** All that differs between PostgreSQL and the embedded store. */
export interface Engine {
  readonly kind: 'postgres' | 'embedded';
  /** Where the store is, fit to print. */
  readonly location: string;
  session(): Promise<Session>;
  /** Runs several statements at once. */
  script(text: string): Promise<void>;
  /** Takes a named lock unless another process has it, and returns how to give it back. It dies with the process. */
  tryLock(name: string): Promise<(() => Promise<void>) | null>;
  /** Whether another process is waiting for this open transaction to end. */
  holdsUp(trx: Db): Promise<boolean>;
  /** Gives a table's empty pages back to the disk now, where that is not seen to soon anyway. */
  shrink(table: Table): Promise<void>;
  close(): Promise<void>;
}

/**
 * Every query is written for an index. Without these, the planner goes by statistics that a growing table has long
 * left behind, or that the embedded store never has, and reads the table whole. `npm run bench -- unanalysed` shows it.
 * So no query may need them: an `or` across two columns is written as a union.
 */
export const PLANNER_SETTINGS = {
  enable_seqscan: 'off',
  enable_hashjoin: 'off',
  enable_mergejoin: 'off',
  enable_bitmapscan: 'off',
  // These take longer to start than our queries take to run.
  jit: 'off',
  max_parallel_workers_per_gather: '0',
};

export const INT8 = 20;

export function parseInt8(text: string): number {
  const value = Number(text);
  if (!Number.isSafeInteger(value)) throw new RangeError(`${text} is too large a number`);
  return value;
}
