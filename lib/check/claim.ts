import { deleteRows, NOW } from '../db/bulk.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { UsageError } from '../errors.ts';
import { isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { claim, type Lease } from '../jobs/lease.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { distinct, releaseIdOf } from '../lists.ts';
import { type Family, hasArticles } from '../releases/family.ts';
import { byMember, loadFamilies, lockRoots, noSuchRelease } from '../releases/load.ts';

/** Only these depend on a check. Any other release gets one once it is listed. */
const isWorthChecking = ({ entry, check }: Family): boolean =>
  !!entry && (entry.hidden === null || entry.hidden === 'unchecked' || !!check?.gone);

/** New releases first, then those that have been due longest. */
export async function claimDue({ db }: Job, lease: Lease, size: number): Promise<number[]> {
  const inTurn = db
    .selectFrom('checks')
    .select('release_id')
    .where(notHeldBack('check', 'checks.release_id'))
    .orderBy('due_at', (order) => order.asc().nullsFirst())
    .forUpdate()
    .skipLocked();
  const rows = await claim(db, lease, 'checks', inTurn.where('due_at', 'is', null).limit(size));
  if (rows.length < size)
    rows.push(...(await claim(db, lease, 'checks', inTurn.where('due_at', '<=', NOW).limit(size - rows.length))));
  return rows.map(releaseIdOf);
}

/** Those of the claimed releases that are worth a check. The others leave the queue. */
export async function loadClaimed(job: Job, claimed: number[]): Promise<Family[]> {
  const worth: Family[] = [];
  const load = async (ids: number[]): Promise<void> => {
    const left = new Set(ids);
    const families = (await loadFamilies(job.db, ids)).filter((each) => isWorthChecking(each) && left.delete(each.id));
    if (left.size > 0) await inBatch(job, (batch) => forgetChecks(batch, [...left]));
    worth.push(...families);
  };
  await isolate(job, 'check', claimed, (id) => id, load);
  return worth;
}

/** The refresh gives a check back to any that has been listed meanwhile. */
async function forgetChecks(batch: Batch, ids: number[]): Promise<void> {
  await lockRoots(batch.trx, ids);
  await deleteRows(batch.trx, 'checks', ids);
  await refreshReleases(batch, ids);
}

export async function claimWanted({ db }: Job, lease: Lease, ids: number[]): Promise<Family[]> {
  const families = byMember(await loadFamilies(db, ids));
  const wanted = distinct(
    ids.map((id) => {
      const family = families.get(id);
      if (!family) throw noSuchRelease(id);
      if (!hasArticles(family))
        throw new UsageError(`Release ${id} is not in the catalog yet: \`indexer show ${id}\` says why`);
      return family;
    }),
  );
  await db
    .insertInto('checks')
    .values(wanted.map(({ id }) => ({ release_id: id, ...lease.columns })))
    .onConflict((conflict) => conflict.column('release_id').doUpdateSet(lease.columns))
    .execute();
  return wanted;
}
