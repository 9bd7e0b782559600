// An archive is not listed until `probe` has looked into it. That wait has two limits, so that it hides nothing for good.
import { anyOf, deleteRows, daysAgo, insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import { recall, remember } from '../db/memos.ts';
import type { Db } from '../db/schema.ts';
import type { Job } from '../jobs/job.ts';
import { releaseIdOf } from '../lists.ts';
import type { Assessment } from './assess.ts';
import type { Family } from './family.ts';

/** Long enough for the allowance to be renewed. */
export const MAX_WAIT_DAYS = 1;
const PROBED = 'probed';

/** Says that `probe` works on this store. Where only `scan` and `settle` do, there is no look to wait for. */
export async function expectProbes({ db, dryRun }: Job): Promise<void> {
  if (!dryRun && !(await recall(db, PROBED))) await remember(db, PROBED, true);
}

/** Begins the waits that are new, and returns those of these releases whose wait goes on. */
async function stillWaiting(trx: Db, ids: number[]): Promise<Set<number>> {
  if (ids.length === 0 || !(await recall(trx, PROBED))) return new Set();
  const rows = ids.map((id) => ({ release_id: id }));
  await insertRows(trx, 'unopened', rows, KEEP_EXISTING);
  const waiting = await trx
    .selectFrom('unopened')
    .select('release_id')
    .where('release_id', '=', anyOf(ids))
    .where('since', '>', daysAgo(MAX_WAIT_DAYS))
    .execute();
  return new Set(waiting.map(releaseIdOf));
}

/** The assessments of locked families, with those listed that are to wait for their look no longer. */
export async function limitWaits<T extends { family: Family; assessment: Assessment }>(
  trx: Db,
  assessed: T[],
): Promise<T[]> {
  const unopened = assessed.filter(({ assessment }) => assessment.hidden === 'unopened');
  const waiting = await stillWaiting(
    trx,
    unopened.map(({ family }) => family.id),
  );
  const ended = assessed.filter(({ family }) => family.entry?.hidden === 'unopened' && !waiting.has(family.id));
  await deleteRows(
    trx,
    'unopened',
    ended.map(({ family }) => family.id),
  );
  return assessed.map((each) =>
    each.assessment.hidden === 'unopened' && !waiting.has(each.family.id)
      ? { ...each, assessment: { ...each.assessment, hidden: null } }
      : each,
  );
}
