import {
  type AliasedRawBuilder,
  type Expression,
  expressionBuilder,
  type SelectQueryBuilder,
  sql,
  type SqlBool,
} from 'kysely';
import { recordsOf } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { claim, isClaimable, type Lease } from '../jobs/lease.ts';
import type { Climb } from './climbs.ts';
import { loneFiles, neighboursIn } from './neighbours.ts';
import type { ClassRecord } from './records.ts';
import { NEIGHBOUR_SECONDS } from './traits.ts';

/** The most of a claim that one class gets by its rank, so that the others keep being explored. */
const CLASS_SHARE = 1 / 4;
/** An unexplored class is taken to name one in four: enough to be tried soon, and soon outweighed by facts. */
const PRIOR = { climbs: 4, names: 1 };

type WithClass = Schema & { class: { id: number } };

const promiseOf = ({ recent_climbs, recent_names }: ClassRecord): number =>
  (recent_names + PRIOR.names) / (recent_climbs + PRIOR.climbs);

const isFree = (): Expression<SqlBool> => isClaimable('pending_releases', 'probe');

/** These classes in order, as a table for `cheapestOfClass` to be joined to. */
export const classTable = (classes: ClassRecord[]): AliasedRawBuilder<{ id: number }, 'class'> =>
  recordsOf(
    'class',
    { id: 'smallint' },
    classes.map(({ klass }) => ({ id: klass })),
  );

export function cheapestOfClass(limit: number): SelectQueryBuilder<WithClass, 'class' | 'pending_releases', object> {
  return expressionBuilder<WithClass, 'class'>()
    .selectFrom('pending_releases')
    .where('state', '=', sql.lit('waiting'))
    .whereRef('klass', '=', 'class.id')
    .where(isFree())
    .orderBy('target_bytes')
    .orderBy('release_id')
    .limit(limit);
}

async function takeOldest(trx: Db, lease: Lease, limit: number, state: ClimbState): Promise<Climb[]> {
  const inState = trx.selectFrom('pending_releases').select('release_id').where('state', '=', sql.lit(state));
  const picked = inState.where(isFree()).orderBy('since').limit(limit).forUpdate().skipLocked();
  const climbs = await claim(trx, lease, 'pending_releases', picked);
  return climbs.sort((a, b) => +a.since - +b.since || a.release_id - b.release_id);
}

async function takeRanked(
  trx: Db,
  lease: Lease,
  limit: number,
  quota: number,
  classes: ClassRecord[],
): Promise<Climb[]> {
  const ranked = classes
    .filter(({ verdict, waiting }) => verdict !== 'dropped' && waiting > 0)
    .sort((a, b) => promiseOf(b) - promiseOf(a));
  if (ranked.length === 0) return [];
  const cheapest = cheapestOfClass(quota).select('release_id').forUpdate().skipLocked().as('cheapest');
  const picked = trx.selectFrom(classTable(ranked)).crossJoinLateral(cheapest).select('release_id').limit(limit);
  const rankOf = (climb: Climb): number => ranked.findIndex(({ klass }) => klass === climb.klass);
  return (await claim(trx, lease, 'pending_releases', picked)).sort(
    (a, b) => rankOf(a) - rankOf(b) || a.target_bytes - b.target_bytes || a.release_id - b.release_id,
  );
}

/**
 * Claims up to `size` climbs, in the order in which to probe them: some of named files' neighbours and of the sample,
 * then the classes with the best record, cheapest target first, then the oldest of the rest.
 */
export async function claimClimbs(
  trx: Db,
  lease: Lease,
  size: number,
  classes: ClassRecord[],
  { withSample } = { withSample: true },
): Promise<Climb[]> {
  const quota = Math.max(1, Math.floor(size * CLASS_SHARE));
  const claimed: Climb[] = [];
  const exhausted = new Set<ClimbState>(withSample ? [] : ['sampled']);
  async function addOldest(state: ClimbState, most = size): Promise<void> {
    const limit = Math.min(most, size - claimed.length);
    if (limit <= 0 || exhausted.has(state)) return;
    const climbs = await takeOldest(trx, lease, limit, state);
    if (climbs.length < limit) exhausted.add(state);
    claimed.push(...climbs);
  }
  await addOldest('spared', quota);
  await addOldest('sampled', quota);
  if (claimed.length < size) claimed.push(...(await takeRanked(trx, lease, size - claimed.length, quota, classes)));
  for (const state of ['waiting', 'spared', 'sampled'] as const) await addOldest(state);
  return claimed;
}

/** Claims the neighbours of claimed lone files: a scattered upload is named only once all its files are probed. */
export async function claimNeighbours(trx: Db, lease: Lease, limit: number, claimed: Climb[]): Promise<Climb[]> {
  const own = loneFiles(claimed);
  if (!own || limit <= 0) return [];
  const near = neighboursIn('waiting', NEIGHBOUR_SECONDS).where(isFree()).limit(limit).forUpdate().skipLocked();
  const picked = trx
    .selectFrom(own)
    .crossJoinLateral(near.as('near'))
    .select('near.release_id')
    .groupBy('near.release_id')
    .orderBy((eb) => eb.fn.min('own.posted_at'))
    .limit(limit);
  return claim(trx, lease, 'pending_releases', picked);
}
