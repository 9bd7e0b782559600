// The releases that adding or removing a block may change, as pages of ids.
import { sql } from 'kysely';
import { catalogPages } from '../catalog/pages.ts';
import { anyOf } from '../db/bulk.ts';
import type { Context } from '../jobs/job.ts';
import { distinct, idOf, releaseIdOf } from '../lists.ts';
import type { Block } from '../releases/blocks.ts';
import { looseLike, mayContain } from '../releases/sieve.ts';

/** Each page is one transaction, which holds its releases' locks. */
const PAGE_SIZE = 500;

async function* countedPages({ db, progress }: Context): ReturnType<typeof catalogPages> {
  let read = 0;
  for await (const page of catalogPages(db, PAGE_SIZE)) {
    yield page;
    read += page.length;
    progress('rules:block: releases', read, null);
  }
}

/** The catalog releases that a rule may match. Pending ones meet the rule when they are claimed. */
export async function* mayBeBlocked(context: Context, { kind, pattern }: Omit<Block, 'id'>): AsyncGenerator<number[]> {
  if (kind === 'release') return yield [Number(pattern)];
  const sieve = mayContain(kind === 'poster' ? 'poster' : 'files', pattern);
  for await (const page of countedPages(context)) {
    const ids = anyOf(page.map(releaseIdOf));
    const rows = await context.db
      .selectFrom('releases')
      .select(['id', 'merged_into'])
      .where((eb) => eb('id', '=', ids).or('merged_into', '=', ids))
      .where(sieve)
      .execute();
    const named = context.db.selectFrom('catalog').select('release_id').where('release_id', '=', ids);
    const byName = kind === 'subject' ? await named.where('name', 'ilike', looseLike(pattern)).execute() : [];
    yield distinct([...rows.map(({ id, merged_into }) => merged_into ?? id), ...byName.map(releaseIdOf)]);
  }
}

/** The releases that are stored as blocked, in the catalog and then among the pending. */
export async function* blockedReleases(context: Context): AsyncGenerator<number[]> {
  for await (const page of countedPages(context)) {
    yield page.filter(({ hidden }) => hidden === 'blocked').map(releaseIdOf);
  }
  // The time travels as text, since a Date would lose its microseconds.
  for (let after = { time: '-infinity', id: 0 }; ;) {
    const time = sql<Date>`${after.time}::text::timestamptz`;
    const rows = await context.db
      .selectFrom('pending_releases')
      .select((eb) => [eb.cast<string>('since', 'text').as('time'), 'release_id as id'])
      .where('state', '=', 'blocked')
      .where('since', '>=', time)
      .where((eb) => eb('since', '>', time).or('release_id', '>', after.id))
      .orderBy('since')
      .orderBy('release_id')
      .limit(PAGE_SIZE)
      .execute();
    if (rows.length === 0) return;
    yield rows.map(idOf);
    after = rows.at(-1)!;
  }
}
