// The releases that adding or removing a block may change, as pages of ids.
import { sql } from 'kysely';
import { catalogPages } from '../catalog/pages.ts';
import { among } from '../db/bulk.ts';
import type { Context } from '../jobs/job.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import type { Block } from '../releases/blocks.ts';
import { mayContain } from '../releases/sieve.ts';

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
export async function* suspects(context: Context, { kind, pattern }: Omit<Block, 'id'>): AsyncGenerator<number[]> {
  if (kind === 'release') return yield [Number(pattern)];
  const sieve = mayContain(kind === 'poster' ? 'poster' : 'files', pattern);
  for await (const page of countedPages(context)) {
    const ids = page.map(releaseIdOf);
    const { rows } = await sql<{ id: number }>`
      select id from releases where ${among('id', ids)} and ${sieve}
      union select merged_into from releases where ${among('merged_into', ids)} and ${sieve}`.execute(context.db);
    yield rows.map(idOf);
  }
}

/** The releases that are stored as blocked, in the catalog and then among the pending. */
export async function* blockedReleases(context: Context): AsyncGenerator<number[]> {
  for await (const page of countedPages(context)) {
    yield page.filter(({ hidden }) => hidden === 'blocked').map(releaseIdOf);
  }
  // The time travels as text, since a Date would lose its microseconds.
  for (let after = { time: '-infinity', id: 0 }; ;) {
    const time = sql`${after.time}::text::timestamptz`;
    const { rows } = await sql<typeof after>`
      select since::text as time, release_id as id from pending_releases
      where state = 'blocked' and since >= ${time} and (since > ${time} or release_id > ${after.id})
      order by since, release_id limit ${PAGE_SIZE}`.execute(context.db);
    if (rows.length === 0) return;
    yield rows.map(idOf);
    after = rows.at(-1)!;
  }
}
