import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { FREE, type Lease } from '../jobs/lease.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { queueInspected } from '../merge/queue.ts';
import type { Assessed } from '../releases/assess.ts';
import { queueChecks } from '../releases/checks.ts';
import { lockRoots } from '../releases/load.ts';
import type { Probe } from './claim.ts';
import type { FreshInspection } from './examine.ts';
import { forgetMissed } from './missed.ts';
import { type Inspected, storeInspections } from './store.ts';

export interface Probed extends Probe {
  /** Null where there was no target. */
  inspection: FreshInspection | null;
}

/** Gives the claims back, and returns the probes of those that were still this job's own. */
async function handBack(trx: Db, lease: Lease, probed: Probed[]): Promise<Probed[]> {
  const own: Probed[] = [];
  for (const queue of ['pending_releases', 'probe_candidates'] as const) {
    const ofQueue = probed.filter((probe) => probe.queue === queue);
    if (ofQueue.length === 0) continue;
    const read = ofQueue.filter(({ inspection }) => inspection?.outcome === 'read').map(idOf);
    const rows = await trx
      .updateTable(queue)
      .set(FREE)
      .$if(queue === 'pending_releases', (update) =>
        update.set((eb) => ({
          fetched: eb.or([eb.ref('fetched'), eb('release_id', '=', anyOf(read))]).$castTo<boolean>(),
        })),
      )
      .where('release_id', '=', anyOf(ofQueue.map(idOf)))
      .where('lease', '=', lease.id)
      .returning('release_id')
      .execute();
    const held = new Set(rows.map(releaseIdOf));
    own.push(...ofQueue.filter(({ id }) => held.has(id)));
  }
  return own;
}

/** Stores what probes found, refreshes their releases, and queues the work that this calls for. */
export async function recordProbes(batch: Batch, lease: Lease, probed: Probed[]): Promise<Assessed[]> {
  const { trx, records, counters } = batch;
  await lockRoots(trx, probed.map(idOf));
  const own = await handBack(trx, lease, probed);
  const inspected = own.filter((probe): probe is Probed & Inspected => probe.inspection !== null);
  const missing = new Set(inspected.filter(({ inspection }) => inspection.outcome === 'missing').map(idOf));
  for (const { klass, inspection } of inspected) records.addToClass(klass, { bytes: inspection.bytes });
  counters.daily('probes', inspected.length);
  counters.daily('missing', missing.size);

  await storeInspections(batch, inspected);
  const assessed = await refreshReleases(batch, own.map(idOf));
  const families = assessed.map(({ family }) => family);
  await queueInspected(
    trx,
    families,
    inspected.map(({ target }) => target.file.release.id),
  );
  await queueChecks(trx, families.filter(({ id, entry }) => entry?.name && missing.has(id)).map(idOf));
  await forgetMissed(trx, families);
  return assessed;
}
