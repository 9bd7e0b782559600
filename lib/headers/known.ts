import type { Expression, SqlBool } from 'kysely';
import { anyBytes, anyOf } from '../db/bulk.ts';
import { isOutage } from '../db/outage.ts';
import type { Db } from '../db/schema.ts';
import { idOf } from '../lists.ts';
import { REPOST_SECONDS } from '../releases/draft.ts';
import type { Family } from '../releases/family.ts';
import { lockFamilies, lockRoots } from '../releases/load.ts';
import { readRelease } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';
import type { Stored } from './place.ts';

// A damaged row is left out here, so that it cannot stop its group. The jobs that work on it put it down as a failure.

/** The stored releases under these keys that are near enough in time, locked. */
export async function lockKnown(trx: Db, keys: Buffer[], [from, until]: Span): Promise<Stored[]> {
  // `offset 0` keeps the times from the planner, which could otherwise go by them through another index.
  const underKeys = trx
    .selectFrom('releases')
    .select(['id', 'first_posted', 'last_posted'])
    .where('key', '=', anyBytes(keys))
    .offset(0);
  const near = await trx
    .selectFrom(underKeys.as('known'))
    .select('id')
    .where('first_posted', '<=', until + REPOST_SECONDS)
    .where('last_posted', '>=', from - REPOST_SECONDS)
    .execute();
  if (near.length === 0) return [];
  await lockRoots(trx, near.map(idOf));
  const rows = await trx
    .selectFrom('releases')
    .selectAll()
    // Without `offset 0` the planner reads all of these tables into hashes.
    .select((eb) => {
      const rowIn = (table: 'unsettled' | 'claims'): Expression<SqlBool> =>
        eb.exists(eb.selectFrom(table).select('release_id').whereRef('release_id', '=', 'releases.id').offset(0));
      const members = eb
        .selectFrom('releases as member')
        .select('member.id')
        .whereRef('member.merged_into', '=', 'releases.id');
      return eb
        .and([rowIn('unsettled'), eb.not(rowIn('claims')), eb.not(eb.exists(members.offset(0)))])
        .as('isUntouched');
    })
    .where('id', '=', anyOf(near.map(idOf)))
    .orderBy('id')
    .execute();
  return rows.flatMap(({ isUntouched, ...row }) => {
    try {
      return { release: readRelease(row), isLoose: !!isUntouched && row.merged_into === null };
    } catch {
      return [];
    }
  });
}

/** The families of these releases, locked, but for those that cannot be read. */
export async function lockSound(trx: Db, ids: number[]): Promise<Family[]> {
  try {
    return await lockFamilies(trx, ids);
  } catch (error) {
    if (isOutage(error)) throw error;
    if (ids.length === 1) return [];
    const half = ids.length >> 1;
    const halves = [...(await lockSound(trx, ids.slice(0, half))), ...(await lockSound(trx, ids.slice(half)))];
    return [...new Map(halves.map((family) => [family.id, family])).values()];
  }
}
