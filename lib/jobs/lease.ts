import { randomInt } from 'node:crypto';
import { type Expression, expressionBuilder, type RawBuilder, sql, type SqlBool } from 'kysely';
import { anyFrom, inSeconds, NOW, ROW_PLACE } from '../db/bulk.ts';
import type { Db, Row, Schema } from '../db/schema.ts';
import { notHeldBack } from './failures.ts';
import { everySeconds } from './heartbeat.ts';
import type { Job } from './job.ts';

export type LeasedTable = 'pending_releases' | 'probe_candidates' | 'tasks' | 'checks';

export const newLeaseId = (): number => randomInt(1, 2 ** 31);

/** The columns to set on a row that goes back to its queue. */
export const FREE = { lease: null, due_at: null };

/** A row that nobody holds, that is not put off until later, and that no failure of `task` holds back. */
export function isClaimable(table: LeasedTable, task: string): Expression<SqlBool> {
  const eb = expressionBuilder<Schema, LeasedTable>();
  return eb.and([eb('due_at', 'is', null).or('due_at', '<=', NOW), notHeldBack(task, `${table}.release_id`)]);
}

/** A job's mark on the rows that it has claimed. They are its own while it lives, and for LEASE_SECONDS after. */
export interface Lease {
  id: number;
  /** The columns to set on a claimed row. */
  columns: { lease: number; due_at: RawBuilder<Date> };
}

/** Takes the rows that `picked` selects with `for update skip locked`, and returns them in no particular order. */
export async function claim<T extends LeasedTable>(
  db: Db,
  { columns }: Lease,
  table: T,
  picked: Expression<{ release_id: number }>,
  within: Expression<SqlBool> = sql.lit(true),
): Promise<Row<T>[]> {
  const update = db
    .updateTable<LeasedTable>(table)
    .set(columns)
    .where('release_id', '=', anyFrom(picked))
    .where(within);
  return (await update.returningAll().execute()) as Row<T>[];
}

type Change = Partial<Lease['columns']> | typeof FREE;

/** A row that is locked is being dealt with, and waiting for it could close a circle of locks. */
async function setHeld(db: Db, table: LeasedTable, id: number, change: Change): Promise<void> {
  const unlocked = db.selectFrom(table).select(ROW_PLACE.as('place')).where('lease', '=', id).forUpdate().skipLocked();
  await db.updateTable(table).set(change).where('lease', '=', id).where(ROW_PLACE, '=', anyFrom(unlocked)).execute();
}

/** Runs `work` with a lease that is renewed meanwhile. What it still holds at the end goes back to the queue. */
export async function withLease(job: Job, tables: LeasedTable[], work: (lease: Lease) => Promise<void>): Promise<void> {
  const id = newLeaseId();
  const expiry = inSeconds(job.settings.leaseSeconds);
  // A dry run's claims are rolled back. They only have to outlast it.
  if (job.dryRun) return work({ id, columns: { lease: id, due_at: expiry } });
  const setAll = async (change: Change): Promise<void> => {
    for (const table of tables) await setHeld(job.db, table, id, change);
  };
  const stop = everySeconds(job.settings.leaseSeconds / 4, () => setAll({ due_at: expiry }));
  try {
    await work({ id, columns: { lease: id, due_at: expiry } });
  } finally {
    await stop();
    // Without the store, the claims simply run out.
    await setAll(FREE).catch(() => {});
  }
}
