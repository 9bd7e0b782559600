import type { Db } from '../db/schema.ts';
import type { Entry } from '../derive/entries.ts';

/** The whole catalog in order of id, `size` rows at a time. */
export async function* catalogPages(db: Db, size: number): AsyncGenerator<Pick<Entry, 'release_id' | 'hidden'>[]> {
  let after = 0;
  for (;;) {
    const query = db.selectFrom('catalog').select(['release_id', 'hidden']).where('release_id', '>', after);
    const page = await query.orderBy('release_id').limit(size).execute();
    if (page.length === 0) return;
    yield page;
    after = page.at(-1)!.release_id;
  }
}
