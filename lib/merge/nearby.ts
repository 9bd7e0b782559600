import { type RawBuilder, sql } from 'kysely';
import type { Db, Row } from '../db/schema.ts';
import { readRelease, type Release, shareGroup } from '../releases/release.ts';

/** However busy a poster, no more of their releases than this are looked at on each side. */
const MAX_LOOKED_AT = 10_000;

export interface Reach {
  /** How far back and ahead a release may start, from the start of the given one. */
  before: number;
  after: number;
  /** The most to load on each side. */
  limit: number;
  where: RawBuilder<unknown>;
}

/** The nearest releases of the same poster in the same group, in order of time. It is among them if it meets `where`. */
export async function nearby(db: Db, release: Release, { before, after, limit, where }: Reach): Promise<Release[]> {
  const start = release.first_posted;
  const side = (from: number, to: number, order: RawBuilder<unknown>): RawBuilder<unknown> => sql`(
    select * from (
      select * from releases where poster_hash = ${release.poster_hash} and first_posted between ${from} and ${to}
      order by first_posted ${order} limit ${MAX_LOOKED_AT}) as releases
    where poster = ${release.poster} and ${where} limit ${limit})`;
  const { rows } = await sql<Row<'releases'>>`
    ${side(start - before, start - 1, sql`desc`)} union all ${side(start, start + after, sql`asc`)}`.execute(db);
  return rows
    .map(readRelease)
    .filter((other) => shareGroup(other, release))
    .sort((a, b) => a.first_posted - b.first_posted);
}
