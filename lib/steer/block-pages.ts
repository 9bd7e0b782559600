// The releases that adding or removing a block may change, as pages of ids.
import { sql } from 'kysely';
import { among } from '../db/bulk.ts';
import type { Row } from '../db/schema.ts';
import type { Context } from '../jobs/job.ts';
import type { Block } from '../releases/blocks.ts';
import { mayContain } from '../releases/sieve.ts';

/** Each page is one transaction, which holds its releases' locks. */
const PAGE_SIZE = 500;

async function* catalogPages({
  db,
  progress,
}: Context): AsyncGenerator<Pick<Row<'catalog'>, 'release_id' | 'hidden'>[]> {
  for (let after = 0, read = 0; ;) {
    const query = db.selectFrom('catalog').select(['release_id', 'hidden']).where('release_id', '>', after);
    const page = await query.orderBy('release_id').limit(PAGE_SIZE).execute();
    if (page.length === 0) return;
    yield page;
    after = page.at(-1)!.release_id;
    progress('rules:block: releases', (read += page.length), null);
  }
}

/** The catalog releases that a rule may match. Pending ones meet the rule when they are claimed. */
export async function* suspects(context: Context, { kind, pattern }: Omit<Block, 'id'>): AsyncGenerator<number[]> {
  if (kind === 'release') return yield [Number(pattern)];
  const sieve = mayContain(kind === 'poster' ? 'poster' : 'files', pattern);
  for await (const page of catalogPages(context)) {
    const ids = page.map(({ release_id }) => release_id);
    const { rows } = await sql<{ id: number }>`
      select id from releases where ${among('id', ids)} and ${sieve}
      union select merged_into from releases where ${among('merged_into', ids)} and ${sieve}`.execute(context.db);
    yield rows.map(({ id }) => id);
  }
}

/** The releases that are stored as blocked, in the catalog and then among the pending. */
export async function* blockedReleases(context: Context): AsyncGenerator<number[]> {
  for await (const page of catalogPages(context)) {
    yield page.filter(({ hidden }) => hidden === 'blocked').map(({ release_id }) => release_id);
  }
  // The time travels as text, since a Date would lose its microseconds.
  for (let after = { time: '-infinity', id: 0 }; ;) {
    const time = sql`${after.time}::text::timestamptz`;
    const { rows } = await sql<typeof after>`
      select since::text as time, release_id as id from pending_releases
      where state = 'blocked' and since >= ${time} and (since > ${time} or release_id > ${after.id})
      order by since, release_id limit ${PAGE_SIZE}`.execute(context.db);
    if (rows.length === 0) return;
    yield rows.map(({ id }) => id);
    after = rows.at(-1)!;
  }
}
