// The releases that wait to settle, with the post times by which `settle` finds those that have gone quiet.
import { sql } from 'kysely';
import { anyOf, insertRows, lookUp } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import { firstGroupOf, type Release } from './release.ts';

export function addUnsettled(trx: Db, releases: Release[]): Promise<void> {
  const rows = releases.map((release) => {
    const { id, first_posted, last_posted } = release;
    return { release_id: id, group_id: firstGroupOf(release), first_posted, last_posted };
  });
  return insertRows(trx, 'unsettled', rows);
}

export async function unsettledAmong(db: Db, ids: number[]): Promise<Set<number>> {
  if (ids.length === 0) return new Set();
  const rows = await db.selectFrom('unsettled').select('release_id').where('release_id', '=', anyOf(ids)).execute();
  return new Set(rows.map(releaseIdOf));
}

/** Notes the times of releases that have grown. Returns the ids of those that are still unsettled. */
export async function moveUnsettled(trx: Db, releases: Release[]): Promise<Set<number>> {
  if (releases.length === 0) return new Set();
  const times = (column: 'first_posted' | 'last_posted'): Record<number, number> =>
    Object.fromEntries(releases.map((release) => [release.id, release[column]]));
  const moved = await trx
    .updateTable('unsettled')
    .set({
      first_posted: sql`${lookUp(times('first_posted'), 'release_id')}::bigint`,
      last_posted: sql`${lookUp(times('last_posted'), 'release_id')}::bigint`,
    })
    .where('release_id', '=', anyOf(releases.map(idOf)))
    .returning('release_id')
    .execute();
  return new Set(moved.map(releaseIdOf));
}
