import { sql } from 'kysely';
import { newestScanned } from '../db/groups.ts';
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
import { FRESH_SECONDS } from '../releases/fresh.ts';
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

const freeCandidates = (trx: Db, { urgent }: { urgent: boolean }) =>
  trx
    .selectFrom('probe_candidates')
    .select('release_id')
    .where('urgent', '=', sql.lit(urgent))
    .where(isClaimable('probe_candidates', 'probe'))
    .forUpdate()
    .skipLocked();

/** The looks for encryption, newest first. Those of backfill leave the allowance that is kept for new uploads. */
async function claimLooks(trx: Db, lease: Lease, { size, spent }: ClaimTerms): Promise<Claimed[]> {
  if (spent.has('finishing')) return [];
  const freshSince = (await newestScanned(trx)) - FRESH_SECONDS;
  const picked = freeCandidates(trx, { urgent: true })
    .where('posted_at', '>=', spent.has('climbs') ? freshSince : 0)
    .orderBy('posted_at', 'desc')
    .orderBy('release_id')
    .limit(size);
  return (await claim(trx, lease, 'probe_candidates', picked))
    .sort((a, b) => b.posted_at - a.posted_at || a.release_id - b.release_id)
    .map(({ release_id, posted_at }) => asCandidate(release_id, posted_at >= freshSince ? 'finishing' : 'climbs'));
}

/** The other candidates, unreadable ones first. */
async function claimCandidates(trx: Db, lease: Lease, limit: number): Promise<Claimed[]> {
  if (limit <= 0) return [];
  const picked = freeCandidates(trx, { urgent: false }).orderBy('readable').orderBy('release_id').limit(limit);
  return (await claim(trx, lease, 'probe_candidates', picked))
    .sort((a, b) => +a.readable - +b.readable || a.release_id - b.release_id)
    .map(({ release_id }) => asCandidate(release_id, 'climbs'));
}

function asCandidate(id: number, purpose: Purpose): Claimed {
  return { queue: 'probe_candidates', id, klass: null, purpose };
}

function asClaimed({ release_id, klass, state }: Climb): Claimed {
  return { queue: 'pending_releases', id: release_id, klass, purpose: state === 'sampled' ? 'sample' : 'climbs' };
}

/**
 * Claims the urgent candidates first. Of the room that is left, at least PENDING_SHARE goes to pending releases, and
 * either side takes what the other leaves.
 */
export function claimProbes(job: Job, lease: Lease, terms: ClaimTerms): Promise<Claimed[]> {
  const { size, spare, classes, spent } = terms;
  return transact(job.db, async (trx) => {
    const urgent = await claimLooks(trx, lease, terms);
    const room = size - urgent.length;
    if (room === 0 || spent.has('climbs')) return urgent;
    const share = room - Math.ceil(room * job.settings.pending.share);
    const candidates = await claimCandidates(trx, lease, share);
    const climbs = await claimClimbs(trx, lease, room - candidates.length, classes, {
      withSample: !spent.has('sample'),
    });
    if (candidates.length === share) {
      candidates.push(...(await claimCandidates(trx, lease, room - share - climbs.length)));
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
