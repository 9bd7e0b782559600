import { sql } from 'kysely';
import { among, rowsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { releaseIdOf } from '../lists.ts';
import { HOUR } from '../units.ts';
import type { Batch } from './batch.ts';
import { type Climb, moveTo, saveClimbs } from './climbs.ts';

/** How far from a named lone file the rest of its upload is looked for. Each that joins it looks further. */
const REACH_SECONDS = HOUR;
/** In a flood, only this many on each side of it. */
const MAX_SPARED = 200;

type Place = Pick<Climb, 'release_id' | 'neighbourhood' | 'posted_at'>;

const placesOf = (climbs: Place[]): ReturnType<typeof rowsOf> =>
  rowsOf(
    'pending_releases',
    climbs.map(({ release_id, neighbourhood, posted_at }) => ({ release_id, neighbourhood, posted_at })),
  );

/** A scattered file names nothing alone. So once one is named, its neighbours are probed whatever their verdicts. */
export async function spareNeighbours(batch: Batch, named: Climb[]): Promise<void> {
  const lone = named.filter(({ neighbourhood }) => neighbourhood !== null);
  const callers = [...new Map(lone.map((climb) => [`${climb.neighbourhood} ${climb.posted_at}`, climb])).values()];
  if (callers.length === 0) return;
  const { rows } = await sql<Climb>`
    select * from pending_releases where state in ('waiting', 'discarded') and release_id = any(array(
      select near.release_id
      from ${placesOf(callers)} as caller, unnest('{waiting,discarded}'::climb_state[]) as wanted, lateral (
        (select release_id from pending_releases where neighbourhood = caller.neighbourhood and state = wanted
           and posted_at between caller.posted_at and caller.posted_at + ${REACH_SECONDS} order by posted_at limit ${MAX_SPARED})
        union all
        (select release_id from pending_releases where neighbourhood = caller.neighbourhood and state = wanted
           and posted_at between caller.posted_at - ${REACH_SECONDS} and caller.posted_at order by posted_at desc limit ${MAX_SPARED})
      ) as near))
    for update skip locked`.execute(batch.trx);
  const unclaimed = rows.filter(({ lease }) => lease === null);
  await saveClimbs(batch, moveTo('spared', unclaimed));
}

/** Those of these lone files that have a neighbour in the given state, and in none of the given classes. */
export async function withNeighbour(
  db: Db,
  files: Place[],
  state: ClimbState,
  notIn: number[] = [],
): Promise<Set<number>> {
  const crowded = files.filter(({ neighbourhood }) => neighbourhood !== null);
  if (crowded.length === 0) return new Set();
  const { rows } = await sql<{ release_id: number }>`
    select release_id from ${placesOf(crowded)} as file where exists (
      select from pending_releases where neighbourhood = file.neighbourhood and state = ${state}::climb_state and not ${among('klass', notIn)}
        and posted_at between file.posted_at - ${REACH_SECONDS} and file.posted_at + ${REACH_SECONDS})`.execute(db);
  return new Set(rows.map(releaseIdOf));
}
