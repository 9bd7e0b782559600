import { sql } from 'kysely';
import type { Db } from '../db/schema.ts';
import type { Purpose } from '../db/tables/jobs.ts';
import { transact } from '../db/transaction.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { claim, isClaimable, type Lease } from '../jobs/lease.ts';
import { claimClimbs, claimNeighbours } from '../learning/claim.ts';
import type { Climb } from '../learning/climbs.ts';
import { applyVerdicts } from '../learning/discard.ts';
import type { ClassRecord } from '../learning/records.ts';
import { idOf } from '../lists.ts';
import { nextProbe } from '../releases/assess.ts';
import { loadBlocks } from '../releases/blocks.ts';
import type { Need } from '../releases/ladder.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import type { Target } from '../releases/target.ts';

/** A row that this job holds the lease of. */
export interface Claimed {
  queue: 'pending_releases' | 'probe_candidates';
  id: number;
  /** The class that it climbs in. */
  klass: number | null;
  purpose: Purpose;
}

export interface Probe extends Claimed {
  need: Need;
  /** Null where the row has gone out of date, and only needs refreshing. */
  target: Target | null;
}

export interface ClaimTerms {
  size: number;
  /** This many more may go to the neighbours of lone files. */
  spare: number;
  classes: ClassRecord[];
  /** The purposes that have no allowance left. */
  spent: Pick<Set<Purpose>, 'has'>;
}

/** Unreadable candidates go before readable ones. */
async function claimCandidates(
  trx: Db,
  lease: Lease,
  limit: number,
  { urgent }: { urgent: boolean },
): Promise<Claimed[]> {
  if (limit <= 0) return [];
  const picked = trx
    .selectFrom('probe_candidates')
    .select('release_id')
    .where('urgent', '=', sql.lit(urgent))
    .where(isClaimable('probe_candidates', 'probe'))
    .orderBy('readable')
    .orderBy('release_id')
    .limit(limit);
  const rows = await claim(trx, lease, 'probe_candidates', picked.forUpdate().skipLocked());
  const purpose = urgent ? 'finishing' : 'climbs';
  return rows
    .sort((a, b) => +a.readable - +b.readable || a.release_id - b.release_id)
    .map(({ release_id }) => ({ queue: 'probe_candidates', id: release_id, klass: null, purpose }));
}

function asClaimed({ release_id, klass, state }: Climb): Claimed {
  return { queue: 'pending_releases', id: release_id, klass, purpose: state === 'sampled' ? 'sample' : 'climbs' };
}

/**
 * Claims the urgent candidates first. Of the room that is left, at least PENDING_SHARE goes to pending releases, and
 * either side takes what the other leaves.
 */
export function claimProbes(job: Job, lease: Lease, { size, spare, classes, spent }: ClaimTerms): Promise<Claimed[]> {
  return transact(job.db, async (trx) => {
    const urgent = await claimCandidates(trx, lease, spent.has('finishing') ? 0 : size, { urgent: true });
    const room = size - urgent.length;
    if (room === 0 || spent.has('climbs')) return urgent;
    const share = room - Math.ceil(room * job.settings.pending.share);
    const candidates = await claimCandidates(trx, lease, share, { urgent: false });
    const climbs = await claimClimbs(trx, lease, room - candidates.length, classes, {
      withSample: !spent.has('sample'),
    });
    if (candidates.length === share) {
      candidates.push(...(await claimCandidates(trx, lease, room - share - climbs.length, { urgent: false })));
    }
    climbs.push(...(await claimNeighbours(trx, lease, spare, climbs)));
    return [...urgent, ...climbs.map(asClaimed), ...candidates];
  });
}

/** The probes that claimed rows call for. Those that a verdict drops, or that cannot be read, call for none. */
export async function planProbes(job: Job, claimed: Claimed[], classes: ClassRecord[]): Promise<Probe[]> {
  const blocks = await loadBlocks(job.db);
  const probes: Probe[] = [];
  await isolate(job, 'probe', claimed, idOf, async (some) => {
    const loaded = await loadFamilies(job.db, some.map(idOf));
    const dropped = await applyVerdicts(job, loaded, classes);
    const families = byMember(loaded);
    const planned = some.flatMap((row): Probe[] => {
      const family = families.get(row.id);
      if (!family || dropped.has(row.id)) return [];
      const { need, target } = nextProbe(family, blocks);
      return [{ ...row, need, target: family.id === row.id ? target : null }];
    });
    probes.push(...planned);
  });
  return probes;
}
