import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { Db, Schema } from '../db/schema.ts';
import { readRelease, type Release, shareGroup } from '../releases/release.ts';

/** However busy a poster, no more of their releases than this are looked at on each side. */
const MAX_LOOKED_AT = 10_000;

export interface Reach {
  /** How far back and ahead a release may start, from the start of the given one. */
  before: number;
  after: number;
  /** The most to load on each side. */
  limit: number;
  where: (eb: ExpressionBuilder<Schema, 'releases'>) => Expression<SqlBool>;
}

/** The nearest releases of the same poster in the same group, in order of time. It is among them if it meets `where`. */
export async function loadNeighbours(
  db: Db,
  release: Release,
  { before, after, limit, where }: Reach,
): Promise<Release[]> {
  const start = release.first_posted;
  const side = (from: number, until: number, order: 'asc' | 'desc') => {
    const nearest = db
      .selectFrom('releases')
      .selectAll()
      .where('poster_hash', '=', release.poster_hash)
      .where((eb) => eb.between('first_posted', from, until))
      .orderBy('first_posted', order)
      .limit(MAX_LOOKED_AT);
    return db
      .selectFrom(nearest.as('releases'))
      .selectAll()
      .where('poster', '=', release.poster)
      .where(where)
      .limit(limit);
  };
  const rows = await db
    .selectFrom(side(start - before, start - 1, 'desc').as('earlier'))
    .selectAll()
    .unionAll(db.selectFrom(side(start, start + after, 'asc').as('later')).selectAll())
    .execute();
  return rows
    .map(readRelease)
    .filter((other) => shareGroup(other, release))
    .sort((a, b) => a.first_posted - b.first_posted);
}
