import { sql } from 'kysely';
import type { Batch } from '../learning/batch.ts';
import { type ClassRecord, verdictOn } from '../learning/records.ts';
import { deleteRows } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { IS_DUE, type Lease } from '../jobs/lease.ts';
import { notHeldBack } from '../jobs/failures.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { claimClimbs, claimNeighbours } from '../learning/claim.ts';
import { applyVerdicts } from '../learning/discard.ts';
import { isSampled } from '../learning/traits.ts';
import { assess } from '../releases/assess.ts';
import { loadBlocks } from '../releases/blocks.ts';
import { climbOf, type Family } from '../releases/family.ts';
import type { Need, Target } from '../releases/ladder.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import type { PendingSettings } from '../settings.ts';

/** A release that this job is to probe. */
export interface Errand {
  /** The queue and the row that hold the lease. */
  queue: 'pending_releases' | 'probe_candidates';
  id: number;
  /** The class that it climbs in, or has climbed in. */
  klass: number | null;
  need: Need;
  /** Null where the row has gone out of date, and only needs refreshing. */
  target: Target | null;
}

export interface Claimed {
  errands: Errand[];
  /** Claimed rows that needed no probe after all: those that a verdict discarded, and the others. */
  discarded: number;
  passed: number;
}

/** Unreadable candidates go before readable ones. */
async function claimCandidates(trx: Db, { columns }: Lease, limit: number): Promise<number[]> {
  if (limit <= 0) return [];
  const { rows } = await sql<{ release_id: number; readable: boolean }>`
    update probe_candidates set lease = ${columns.lease}, due_at = ${columns.due_at}
    where release_id = any(array(
      select release_id from probe_candidates where ${IS_DUE} and ${notHeldBack('probe', 'probe_candidates.release_id')}
      order by readable, release_id limit ${limit} for update skip locked))
    returning release_id, readable`.execute(trx);
  return rows.sort((a, b) => +a.readable - +b.readable || a.release_id - b.release_id).map(releaseIdOf);
}

/**
 * Checking a release that a probe has named for encryption would double its cost. So that is learnt as names are:
 * once a class has had enough checks and next to none were locked, only its sample is checked.
 */
function isCheckWaived(family: Family, classes: ClassRecord[], settings: PendingSettings): boolean {
  const record = classes.find(({ klass }) => klass === climbOf(family)?.klass);
  return (
    !!record &&
    verdictOn(record.checks, record.locked, settings) === 'dropped' &&
    !isSampled(family.root, settings.sample)
  );
}

/**
 * Claims `size` probes, at least PENDING_SHARE of them for pending releases; either side takes what the other leaves.
 * Up to `spare` more go to the neighbours of lone files.
 */
export async function claimProbes(
  batch: Batch,
  lease: Lease,
  size: number,
  spare: number,
  classes: ClassRecord[],
): Promise<Claimed> {
  const { trx, settings } = batch;
  const candidates = await claimCandidates(trx, lease, size - Math.ceil(size * settings.pending.share));
  const climbs = await claimClimbs(trx, lease, size - candidates.length, classes);
  candidates.push(...(await claimCandidates(trx, lease, size - candidates.length - climbs.length)));
  climbs.push(...(await claimNeighbours(trx, lease, spare, climbs)));
  const claimed = [
    ...climbs.map(({ release_id }) => ({ queue: 'pending_releases' as const, id: release_id })),
    ...candidates.map((id) => ({ queue: 'probe_candidates' as const, id })),
  ];
  if (claimed.length === 0) return { errands: [], discarded: 0, passed: 0 };

  const families = byMember(await loadFamilies(trx, claimed.map(idOf)));
  const { discarded, spared } = await applyVerdicts(batch, climbs, families, classes);
  const blocks = await loadBlocks(trx);
  const waived: number[] = [];
  const errands = claimed.flatMap(({ queue, id }): Errand[] => {
    const family = families.get(id);
    if (!family || discarded.has(id) || spared.has(id)) return [];
    const { need, target } = assess(family, blocks);
    if (queue === 'probe_candidates' && need === 'check' && isCheckWaived(family, classes, settings.pending)) {
      waived.push(id);
      return [];
    }
    return [{ queue, id, need, klass: climbOf(family)?.klass ?? null, target: family.id === id ? target : null }];
  });
  await deleteRows(trx, 'probe_candidates', waived);
  return { errands, discarded: discarded.size, passed: waived.length + spared.size };
}
