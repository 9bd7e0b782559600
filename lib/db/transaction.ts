import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { codeOf } from '../errors.ts';
import type { Db } from './schema.ts';

const DEADLOCK = '40P01';
const MAX_ATTEMPTS = 6;

/** For each rehearsal under way, what to do after each of its steps. */
const afterStep = new WeakMap<Db, () => Promise<void>>();

async function withSavepoint<T>(trx: Db, work: (trx: Db) => Promise<T>): Promise<T> {
  await sql`savepoint step`.execute(trx);
  try {
    return await work(trx);
  } catch (error) {
    await sql`rollback to step`.execute(trx);
    throw error;
  } finally {
    await sql`release step`.execute(trx);
    await afterStep.get(trx)?.();
  }
}

/** Runs `work` as one transaction, and again if it loses a deadlock. Within a rehearsal it is a savepoint. */
export async function transact<T>(db: Db, work: (trx: Db) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await (db.isTransaction ? withSavepoint(db, work) : db.transaction().execute(work));
    } catch (error) {
      if (codeOf(error) !== DEADLOCK || attempt === MAX_ATTEMPTS) throw error;
      await sleep(Math.random() * 50 * attempt);
    }
  }
}

/** Does the real work and rolls it back. A dry run made this way cannot differ from the real one. */
export async function rehearse<T>(
  db: Db,
  work: (trx: Db) => Promise<T>,
  onStep?: (trx: Db) => Promise<void>,
): Promise<T> {
  const trx = await db.startTransaction().execute();
  afterStep.set(trx, async () => onStep?.(trx));
  try {
    return await work(trx);
  } finally {
    await trx.rollback().execute();
  }
}

type Section = 'allowance' | 'ingest' | 'records' | 'slots';

/** Waits until no other transaction is in the section of this name, and keeps them out until this one ends. */
export async function enterSection(trx: Db, name: Section): Promise<void> {
  // What a rehearsal does is never seen, so it has nobody to keep out.
  if (afterStep.has(trx)) return;
  await sql`select pg_advisory_xact_lock(hashtext(${`indexer ${name}`}), 2)`.execute(trx);
}
