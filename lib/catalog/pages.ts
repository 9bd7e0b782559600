import { anyOf, idsAfter } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { Entry } from '../derive/entries.ts';

/** The whole catalog in order of id, `size` rows at a time. */
export async function* catalogPages(db: Db, size: number): AsyncGenerator<Pick<Entry, 'release_id' | 'hidden'>[]> {
  for (let ids = [0]; (ids = await idsAfter(db, 'catalog', 'release_id', ids.at(-1)!, size)).length > 0;) {
    const page = db.selectFrom('catalog').select(['release_id', 'hidden']).where('release_id', '=', anyOf(ids));
    yield await page.orderBy('release_id').execute();
  }
}
