// A 430 or a bad CRC may pass. The ladder goes on without that target, and comes back to it at growing intervals.
import { sql } from 'kysely';
import { anyOf, deleteRows, inSeconds, KEEP_EXISTING, NOW, rowsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import type { Cause } from '../learning/losses.ts';
import { distinct, idOf, releaseIdOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { lockRoots } from '../releases/load.ts';
import { DAY, HOUR, MINUTE } from '../units.ts';

/**
 * The waits before each try. The last holds from then on. An article can take minutes to reach every machine of a
 * provider. A try reopens a climb, so while they are under a week apart, `prune` leaves an unnamed release alone.
 */
const WAITS = [
  10 * MINUTE,
  40 * MINUTE,
  160 * MINUTE,
  10 * HOUR,
  ...[2, 3, 4, 5, 6, 6, 6, 30, 120].map((days) => days * DAY),
];
/** `status` counts no further. */
const MAX_COUNTED = 100_000;
const MISSING: Cause = 'missing';

export interface Missed {
  /** The releases with a target that was missing or damaged, up to 100,000. */
  releases: number;
  /** When the first of them is tried again. */
  nextAt: Date | null;
  /** The article ranges that `prune` took such releases from. Only `retryMissed` has them read again. */
  lostRanges: number;
}

export async function noteMissed(trx: Db, releaseIds: number[]): Promise<void> {
  if (releaseIds.length === 0) return;
  const rows = rowsOf(
    'missed_probes',
    distinct(releaseIds).map((id) => ({ release_id: id })),
  );
  await trx
    .insertInto('missed_probes')
    .columns(['release_id', 'retry_at'])
    .expression(trx.selectFrom(rows.as('missed')).select(['release_id', inSeconds(WAITS[0]!).as('retry_at')]))
    .onConflict(KEEP_EXISTING)
    .execute();
}

/** Those of these locked families that miss nothing need no other try. */
export function forgetMissed(trx: Db, families: Family[]): Promise<void> {
  const sound = families.filter(({ inspections }) => inspections.every(({ outcome }) => outcome === 'read'));
  return deleteRows(
    trx,
    'missed_probes',
    sound.flatMap(({ members }) => members.map(idOf)),
  );
}

/** Forgets the inspections that read nothing, so that the ladder offers their targets again, if it still wants them. */
async function reopen(batch: Batch, releaseIds: number[]): Promise<void> {
  const { trx } = batch;
  await lockRoots(trx, releaseIds);
  const due = await trx
    .updateTable('missed_probes')
    .set((eb) => {
      const retries = eb.fn<number>('least', [eb('retries', '+', 1), eb.lit(WAITS.length - 1)]);
      const seconds = sql`(array[${sql.join(WAITS.map((wait) => sql.lit(wait)))}])[${retries} + 1]`;
      return { retries, retry_at: sql<Date>`now() + make_interval(secs => ${seconds})` };
    })
    .where('release_id', '=', anyOf(releaseIds))
    .where('retry_at', '<=', NOW)
    .returning('release_id')
    .execute();
  const ids = due.map(releaseIdOf);
  await trx.deleteFrom('inspections').where('release_id', '=', anyOf(ids)).where('outcome', '<>', 'read').execute();
  const content = (await refreshReleases(batch, ids)).filter(({ assessment }) => !assessment.target);
  await forgetMissed(
    trx,
    content.map(({ family }) => family),
  );
}

/** Reopens one batch of the releases whose time has come, and tells whether there were any. */
export async function reopenMissed(job: Job, limit: number): Promise<boolean> {
  const due = await job.db
    .selectFrom('missed_probes')
    .select('release_id')
    .where('retry_at', '<=', NOW)
    .where(notHeldBack('probe', 'missed_probes.release_id'))
    .orderBy('retry_at')
    .limit(limit)
    .execute();
  await isolate(job, 'probe', due, releaseIdOf, (some) =>
    inBatch(job, (batch) => reopen(batch, some.map(releaseIdOf))),
  );
  job.count('tried again', due.length);
  return due.length > 0;
}

export async function loadMissed(db: Db): Promise<Missed> {
  const { releases, nextAt } = await db
    .selectFrom(db.selectFrom('missed_probes').select('retry_at').orderBy('retry_at').limit(MAX_COUNTED).as('missed'))
    .select(({ fn }) => [fn.countAll<number>().as('releases'), fn.min<Date | null>('retry_at').as('nextAt')])
    .executeTakeFirstOrThrow();
  const { lostRanges } = await db
    .selectFrom('lost_ranges')
    .select(({ fn }) => fn.countAll<number>().as('lostRanges'))
    .where('cause', '=', MISSING)
    .executeTakeFirstOrThrow();
  return { releases, nextAt, lostRanges };
}

/** Makes all that was missed due now, for `probe` and for `sweep`. Returns how many releases and ranges that is. */
export async function retryMissed(db: Db): Promise<number> {
  const releases = await db
    .updateTable('missed_probes')
    .set({ retry_at: NOW, retries: 0 })
    .where('retry_at', '>', NOW)
    .executeTakeFirstOrThrow();
  // A range is due when its cause no longer stands, and this one never has.
  const ranges = await db
    .updateTable('lost_ranges')
    .set({ cause: `retry ${Date.now()}` })
    .where('cause', '=', MISSING)
    .executeTakeFirstOrThrow();
  return Number(releases.numUpdatedRows + ranges.numUpdatedRows);
}
