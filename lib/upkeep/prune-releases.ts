import { sql } from 'kysely';
import { daysAgo, deleteRows } from '../db/bulk.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { removeFamilies } from '../derive/remove.ts';
import type { Batch } from '../learning/batch.ts';
import { isWaiting } from '../learning/climbs.ts';
import { releaseIdOf } from '../lists.ts';
import { climbOf } from '../releases/family.ts';
import { lockFamilies } from '../releases/load.ts';
import { DAY } from '../units.ts';

const STATES: ClimbState[] = ['waiting', 'spared', 'sampled', 'merged', 'named', 'unnamed', 'discarded', 'blocked'];

/** A pending release goes whole when its climb has waited or been over for too long. A catalogued one loses only the climb. */
export async function prunePending(batch: Batch, limit: number): Promise<number> {
  const { trx, settings } = batch;
  const ages = STATES.map((state) => ({
    state,
    seconds: DAY * (isWaiting(state) ? settings.pending.waitingDays : settings.pending.finishedDays),
  }));
  const { rows } = await sql<{ release_id: number; since: Date }>`
    select old.* from json_to_recordset(${JSON.stringify(ages)}::text::json) as age (state climb_state, seconds float8), lateral (
      select release_id, since from pending_releases
      where state = age.state and since < now() - make_interval(secs => age.seconds) order by since limit ${limit}) as old
    limit ${limit}`.execute(trx);
  if (rows.length === 0) return 0;

  const found = new Map(rows.map(({ release_id, since }) => [release_id, +since]));
  const families = await lockFamilies(trx, [...found.keys()]);
  // A climb that has moved on since it was found has a new time.
  const expired = new Set(
    families.flatMap(({ climbs }) => climbs.filter(({ release_id, since }) => found.get(release_id) === +since)),
  );
  const gone = families.filter((family) => !family.entry && expired.has(climbOf(family)!));
  await removeFamilies(batch, gone);
  await deleteRows(trx, 'pending_releases', [...expired].map(releaseIdOf));
  return expired.size;
}

export async function pruneCatalog(batch: Batch, limit: number): Promise<number> {
  const { trx, settings } = batch;
  if (settings.catalogDays === null) return 0;
  const expiry = daysAgo(settings.catalogDays);
  const rows = await trx
    .selectFrom('catalog')
    .select('release_id')
    .where('stored_at', '<', expiry)
    .orderBy('stored_at')
    .limit(limit)
    .execute();
  const ids = new Set(rows.map(releaseIdOf));
  const expired = (await lockFamilies(trx, [...ids])).filter(({ id }) => ids.has(id));
  await removeFamilies(batch, expired);
  return ids.size;
}
