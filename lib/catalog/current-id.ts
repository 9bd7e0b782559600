import type { Db } from '../db/schema.ts';

/** For an id that comes from outside. Where its release has given way to one with the same articles, that one's id. */
export async function currentId(db: Db, id: number): Promise<number> {
  const former = await db.selectFrom('former_ids').select('release_id').where('id', '=', id).executeTakeFirst();
  return former?.release_id ?? id;
}
