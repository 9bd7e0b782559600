import { anyOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { distinct } from '../lists.ts';
import { rootIds } from '../releases/load.ts';
import { numbersIn } from '../titles/search-terms.ts';
import { currentId } from './current-id.ts';
import type { Hit } from './filter.ts';
import { groupNamer } from './group-names.ts';
import { atOneMoment } from './snapshot.ts';

export async function hitsOf(db: Db, entries: Row<'catalog'>[]): Promise<Hit[]> {
  if (entries.length === 0) return [];
  const namesOf = await groupNamer(
    db,
    entries.flatMap(({ terms }) => numbersIn(terms, '&')),
  );
  return entries.map((entry) => ({
    id: entry.release_id,
    name: entry.name,
    alias: entry.inner_name === entry.name ? null : entry.inner_name,
    categories: distinct([entry.category, ...numbersIn(entry.terms, '#')]),
    poster: entry.poster,
    groups: namesOf(numbersIn(entry.terms, '&')),
    bytes: entry.bytes,
    files: entry.files,
    postedAt: entry.posted_at,
    listedAt: entry.listed_at,
    needsPassword: entry.needs_password,
    hidden: entry.hidden,
  }));
}

/** The listed release that has this id, or that it was merged into. */
export function findListed(db: Db, id: number): Promise<Hit | undefined> {
  return atOneMoment(db, async (trx) => {
    const entry = trx
      .selectFrom('catalog')
      .selectAll()
      .where('release_id', '=', anyOf(await rootIds(trx, [await currentId(trx, id)])));
    return (await hitsOf(trx, await entry.where('hidden', 'is', null).execute()))[0];
  });
}
