import { type Expression, sql, type SqlBool } from 'kysely';
import { among, inSeconds } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { type Assessed, refreshReleases } from '../derive/refresh.ts';
import type { Lease } from '../jobs/lease.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import type { Target } from '../releases/ladder.ts';
import { lockRoots } from '../releases/load.ts';
import { HOUR, MINUTE, nowSeconds } from '../units.ts';
import type { Errand } from './claim.ts';
import type { FreshInspection } from './examine.ts';
import { storeInspections } from './store.ts';

export interface Result extends Errand {
  finding: FreshInspection | null;
}

interface Probed extends Result {
  target: Target;
  finding: FreshInspection;
}

/** An article can take this long to reach every machine of a provider. */
const ARRIVAL_SECONDS = HOUR;
const RETRY_SECONDS = 10 * MINUTE;

function isTooEarly({ target, finding }: Result): boolean {
  return finding?.outcome === 'missing' && nowSeconds() - target!.file.posted.postedAt < ARRIVAL_SECONDS;
}

const wasRead = ({ finding }: Result): boolean => finding?.outcome === 'read';

/** Gives the claims back, and returns the results of those that were still this job's own. */
async function handBack(trx: Db, lease: Lease, results: Result[]): Promise<Result[]> {
  const own: Result[] = [];
  for (const queue of ['pending_releases', 'probe_candidates'] as const) {
    const ofQueue = results.filter((result) => result.queue === queue);
    if (ofQueue.length === 0) continue;
    const where = (holds: (result: Result) => boolean): Expression<SqlBool> =>
      among('release_id', ofQueue.filter(holds).map(idOf));
    const changes = [sql`lease = null, due_at = case when ${where(isTooEarly)} then ${inSeconds(RETRY_SECONDS)} end`];
    if (queue === 'pending_releases') changes.push(sql`fetched = fetched or ${where(wasRead)}`);
    const { rows } = await sql<{ release_id: number }>`
      update ${sql.table(queue)} set ${sql.join(changes)}
      where ${among('release_id', ofQueue.map(idOf))} and lease = ${lease.id} returning release_id`.execute(trx);
    const held = new Set(rows.map(releaseIdOf));
    own.push(...ofQueue.filter(({ id }) => held.has(id)));
  }
  return own;
}

function tally({ records, counters }: Batch, { queue, need, klass, finding }: Probed): void {
  counters.daily('probes', 1);
  if (finding.outcome === 'missing') counters.daily('missing', 1);
  if (queue === 'pending_releases') records.addToClass(klass, { bytes: finding.bytes });
  if (need === 'check' && finding.contents) {
    records.addToClass(klass, { checks: 1, locked: finding.contents.encrypted === 'none' ? 0 : 1 });
  }
}

/** Stores what probes found, with the merge work that it calls for, and refreshes their releases. */
export async function recordResults(batch: Batch, lease: Lease, results: Result[]): Promise<Assessed[]> {
  const { trx } = batch;
  await lockRoots(trx, results.map(idOf));
  const own = await handBack(trx, lease, results);
  const probed = own.filter((result): result is Probed => result.finding !== null && !isTooEarly(result));
  for (const result of probed) tally(batch, result);

  await storeInspections(
    batch,
    probed.map(({ target, finding }) => ({ target, inspection: finding })),
  );
  return refreshReleases(batch, own.map(idOf));
}
