import { type RawBuilder, sql } from 'kysely';
import type { ClassRecord } from './records.ts';
import { rowsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { IS_DUE, type Lease } from '../jobs/lease.ts';
import { notHeldBack } from '../jobs/failures.ts';
import type { Climb } from './climbs.ts';
import { NEIGHBOUR_SECONDS } from './traits.ts';

/** The most of a claim that one class gets by its rank, so that the others keep being explored. */
const CLASS_SHARE = 1 / 4;
/** An unexplored class is taken to name one in four: enough to be tried soon, and soon outweighed by facts. */
const PRIOR = { climbs: 4, names: 1 };

export const IS_CLAIMABLE = sql`${IS_DUE} and ${notHeldBack('probe', 'pending_releases.release_id')}`;

export const classArray = (classes: number[]): RawBuilder<unknown> =>
  sql`${`{${classes.join(',')}}`}::text::smallint[]`;

const promiseOf = ({ recent_climbs, recent_names }: ClassRecord): number =>
  (recent_names + PRIOR.names) / (recent_climbs + PRIOR.climbs);

async function take(trx: Db, { columns }: Lease, limit: number, picked: RawBuilder<unknown>): Promise<Climb[]> {
  if (limit <= 0) return [];
  const { rows } = await sql<Climb>`
    update pending_releases set lease = ${columns.lease}, due_at = ${columns.due_at}
    where release_id = any(array(${picked} limit ${limit})) returning *`.execute(trx);
  return rows;
}

async function takeOldest(trx: Db, lease: Lease, limit: number, state: Climb['state']): Promise<Climb[]> {
  const picked = sql`
    select release_id from pending_releases where state = ${sql.lit(state)} and ${IS_CLAIMABLE}
    order by since for update skip locked`;
  return (await take(trx, lease, limit, picked)).sort((a, b) => +a.since - +b.since || a.release_id - b.release_id);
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
    .sort((a, b) => promiseOf(b) - promiseOf(a))
    .map(({ klass }) => klass);
  if (ranked.length === 0) return [];
  const picked = sql`
    select release_id from unnest(${classArray(ranked)}) as best, lateral (
      select release_id from pending_releases where state = 'waiting' and klass = best and ${IS_CLAIMABLE}
      order by target_bytes, release_id limit ${quota} for update skip locked) as cheapest`;
  return (await take(trx, lease, limit, picked)).sort(
    (a, b) =>
      ranked.indexOf(a.klass!) - ranked.indexOf(b.klass!) ||
      a.target_bytes - b.target_bytes ||
      a.release_id - b.release_id,
  );
}

/**
 * Claims up to `size` climbs, in the order in which to probe them: the sample and named files' neighbours, then the
 * classes with the best record, cheapest target first, then the oldest of the rest.
 */
export async function claimClimbs(trx: Db, lease: Lease, size: number, classes: ClassRecord[]): Promise<Climb[]> {
  const quota = Math.max(1, Math.floor(size * CLASS_SHARE));
  const claimed = await takeOldest(trx, lease, Math.min(quota, size), 'spared');
  claimed.push(...(await takeRanked(trx, lease, size - claimed.length, quota, classes)));
  claimed.push(...(await takeOldest(trx, lease, size - claimed.length, 'waiting')));
  claimed.push(...(await takeOldest(trx, lease, size - claimed.length, 'spared')));
  return claimed;
}

/** Claims the neighbours of claimed lone files: a scattered upload is named only once all its files are probed. */
export function claimNeighbours(trx: Db, lease: Lease, limit: number, claimed: Climb[]): Promise<Climb[]> {
  const lone = claimed
    .filter(({ neighbourhood }) => neighbourhood !== null)
    .map(({ neighbourhood, posted_at }) => ({ neighbourhood, posted_at }));
  const picked = sql`
    select near.release_id from ${rowsOf('pending_releases', lone)} as own, lateral (
      select release_id from pending_releases
      where neighbourhood = own.neighbourhood and state = 'waiting' and ${IS_CLAIMABLE}
        and posted_at between own.posted_at - ${NEIGHBOUR_SECONDS} and own.posted_at + ${NEIGHBOUR_SECONDS}
      limit ${limit} for update skip locked) as near
    group by near.release_id order by min(own.posted_at)`;
  return take(trx, lease, lone.length > 0 ? limit : 0, picked);
}
