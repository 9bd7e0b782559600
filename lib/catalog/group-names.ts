import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct } from '../lists.ts';

/** Reads the names of these newsgroups. What it returns gives those of any among them, in order. */
export async function groupNamer(db: Db, ids: number[]): Promise<(some: number[]) => string[]> {
  const rows = await db
    .selectFrom('newsgroups')
    .select(['id', 'name'])
    .where('id', '=', anyOf(distinct(ids)))
    .execute();
  const names = new Map(rows.map(({ id, name }) => [id, name]));
  return (some) =>
    distinct(some)
      .flatMap((id) => names.get(id) ?? [])
      .sort();
}
