// Neighbours are lone files that one poster has posted close together: they may be one scattered upload.
import { type AliasedRawBuilder, expressionBuilder, type SelectQueryBuilder, sql } from 'kysely';
import { anyFrom, anyOf, rowsOf } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { releaseIdOf } from '../lists.ts';
import type { Release } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';
import { HOUR } from '../units.ts';
import type { Batch } from './batch.ts';
import { type Climb, moveClimbs } from './climbs.ts';
import { NEIGHBOUR_SECONDS } from './traits.ts';

/** A lone file waits for what its poster posts within this time, so that a scattered upload settles as one. */
const UPLOAD_SECONDS = 2 * HOUR;
/** How far from a named lone file the rest of its upload is looked for. Each that joins it looks further. */
const REACH_SECONDS = HOUR;
/** In a flood, only this many on each side of it. */
const MAX_SPARED = 200;

type Posted = Pick<Release, 'first_posted' | 'last_posted'>;
type LoneFile = Pick<Climb, 'release_id' | 'neighbourhood' | 'posted_at'>;

type ClimbQuery = SelectQueryBuilder<Schema & { own: LoneFile }, 'own' | 'pending_releases', { release_id: number }>;

/** The times within which a release's neighbours were posted, at least in part. */
export const neighbourSpan = ({ first_posted, last_posted }: Posted): Span => [
  first_posted - NEIGHBOUR_SECONDS,
  last_posted + NEIGHBOUR_SECONDS,
];

/** Whether `other`, by the same poster, is a neighbour of `release`. */
export function isNeighbour(release: Posted, other: Posted | null | undefined): boolean {
  const [from, until] = neighbourSpan(release);
  return !!other && other.last_posted >= from && other.first_posted <= until;
}

/** Of these lone files, those with a neighbour, each with the time of the last post that it should wait for. */
export async function findNeighbours(db: Db, ids: number[]): Promise<Map<number, number>> {
  const eb = expressionBuilder<Schema & { own: Schema['releases'] }, 'own'>();
  const latestWithin = (seconds: number) =>
    eb
      .selectFrom('releases as other')
      .whereRef('other.poster_hash', '=', 'own.poster_hash')
      .whereRef('other.poster', '=', 'own.poster')
      .where('other.first_posted', '<=', eb('own.last_posted', '+', seconds))
      .select('other.last_posted')
      .orderBy('other.first_posted', 'desc')
      .limit(1);
  const neighbour = latestWithin(NEIGHBOUR_SECONDS)
    .whereRef('other.id', '<>', 'own.id')
    .where('other.last_posted', '>=', eb('own.first_posted', '-', NEIGHBOUR_SECONDS))
    .where('other.first_posted', '>=', eb('own.first_posted', '-', UPLOAD_SECONDS));
  const rows = await db
    .selectFrom('releases as own')
    .crossJoinLateral(neighbour.as('neighbour'))
    .select(['own.id', latestWithin(UPLOAD_SECONDS).$asScalar().as('until')])
    .where('own.id', '=', anyOf(ids))
    .execute();
  return new Map(rows.map(({ id, until }) => [id, until]));
}

/** The lone files among these, as a table `own` for `neighboursIn` to be joined to. Null if there is none. */
export function loneFiles(files: LoneFile[]): AliasedRawBuilder<LoneFile, 'own'> | null {
  const lone = files
    .filter(({ neighbourhood }) => neighbourhood !== null)
    .map(({ release_id, neighbourhood, posted_at }) => ({ release_id, neighbourhood, posted_at }));
  return lone.length > 0 ? rowsOf('pending_releases', lone).as('own') : null;
}

/** The climbs in this state that were posted around `own`, from so many seconds before it to so many after. */
export function neighboursIn(state: ClimbState, before: number, after = before): ClimbQuery {
  const eb = expressionBuilder<Schema & { own: LoneFile }, 'own'>();
  return eb
    .selectFrom('pending_releases')
    .select('pending_releases.release_id')
    .whereRef('pending_releases.neighbourhood', '=', 'own.neighbourhood')
    .where('state', '=', sql.lit(state))
    .where('pending_releases.posted_at', '>=', eb('own.posted_at', '-', before))
    .where('pending_releases.posted_at', '<=', eb('own.posted_at', '+', after));
}

/** A scattered file names nothing alone. So once one is named, its neighbours are probed whatever their verdicts. */
export async function spareNeighbours(batch: Batch, named: Climb[]): Promise<void> {
  const own = loneFiles([...new Map(named.map((each) => [`${each.neighbourhood} ${each.posted_at}`, each])).values()]);
  if (!own) return;
  const states: ClimbState[] = ['waiting', 'sampled', 'discarded'];
  const sides = states.flatMap((state) => [
    neighboursIn(state, 0, REACH_SECONDS).orderBy('pending_releases.posted_at').limit(MAX_SPARED),
    neighboursIn(state, REACH_SECONDS, 0).orderBy('pending_releases.posted_at', 'desc').limit(MAX_SPARED),
  ]);
  const near = sql<{ release_id: number }>`(${sql.join(sides, sql` union all `)})`.as('near');
  const found = batch.trx.selectFrom(own).crossJoinLateral(near).select('near.release_id');
  const climbs = await batch.trx
    .selectFrom('pending_releases')
    .selectAll()
    .where('release_id', '=', anyFrom(found))
    .forUpdate()
    .skipLocked()
    .execute();
  const unclaimed = climbs.filter(({ state, lease }) => states.includes(state) && lease === null);
  await moveClimbs(batch, 'spared', unclaimed);
}

/** Those of these lone files that have a neighbour in the given state, and in none of the given classes. */
export async function withNeighbour(
  db: Db,
  files: LoneFile[],
  state: ClimbState,
  notIn: number[] = [],
): Promise<Set<number>> {
  const own = loneFiles(files);
  if (!own) return new Set();
  const neighbour = neighboursIn(state, REACH_SECONDS).where((eb) => eb.not(eb('klass', '=', anyOf(notIn))));
  const rows = await db
    .selectFrom(own)
    .crossJoinLateral(neighbour.limit(1).as('near'))
    .select('own.release_id')
    .execute();
  return new Set(rows.map(releaseIdOf));
}
