import { randomInt } from 'node:crypto';
import { type RawBuilder, sql, type SqlBool } from 'kysely';
import { inSeconds } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { everySeconds } from './heartbeat.ts';
import type { Job } from './job.ts';

export type LeasedTable = 'pending_releases' | 'probe_candidates' | 'tasks';

export const newLeaseId = (): number => randomInt(1, 2 ** 31);

/** A row that nobody holds and that is not put off until later. */
export const IS_DUE: RawBuilder<SqlBool> = sql`(due_at is null or due_at <= now())`;

/** A job's mark on the rows that it has claimed. They are its own while it lives, and for LEASE_SECONDS after. */
export interface Lease {
  id: number;
  /** The columns to set on a claimed row. */
  columns: { lease: number; due_at: RawBuilder<Date> };
}

/** A row that is locked is being dealt with, and waiting for it could close a circle of locks. */
async function setHeld(db: Db, table: LeasedTable, id: number, change: RawBuilder<unknown>): Promise<void> {
  const rows = sql.table(table);
  const unlocked = sql`select ctid from ${rows} where lease = ${id} for update skip locked`;
  await sql`update ${rows} set ${change} where lease = ${id} and ctid = any(array(${unlocked}))`.execute(db);
}

/** Runs `work` with a lease that is renewed meanwhile. What it still holds at the end goes back to the queue. */
export async function withLease(job: Job, tables: LeasedTable[], work: (lease: Lease) => Promise<void>): Promise<void> {
  const id = newLeaseId();
  const expiry = inSeconds(job.settings.leaseSeconds);
  // A dry run's claims are rolled back. They only have to outlast it.
  if (job.dryRun) return work({ id, columns: { lease: id, due_at: expiry } });
  const setAll = async (change: RawBuilder<unknown>): Promise<void> => {
    for (const table of tables) await setHeld(job.db, table, id, change);
  };
  const stop = everySeconds(job.settings.leaseSeconds / 4, () => setAll(sql`due_at = ${expiry}`));
  try {
    await work({ id, columns: { lease: id, due_at: expiry } });
  } finally {
    await stop();
    // Without the store, the claims simply run out.
    await setAll(sql`lease = null, due_at = null`).catch(() => {});
  }
}
