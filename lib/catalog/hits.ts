import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct } from '../lists.ts';
import { rootIds } from '../releases/load.ts';
import { numbersIn } from '../titles/search-terms.ts';
import { currentId } from './current-id.ts';
import type { Hit } from './filter.ts';
import { groupNamer } from './group-names.ts';
import { atOneMoment } from './snapshot.ts';

/** The catalog's entries with these ids, in that order. */
export async function loadHits(db: Db, ids: number[]): Promise<Hit[]> {
  if (ids.length === 0) return [];
  const rows = await db.selectFrom('catalog').selectAll().where('release_id', '=', anyOf(ids)).execute();
  const byId = new Map(rows.map((row) => [row.release_id, row]));
  const entries = ids.flatMap((id) => byId.get(id) ?? []);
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
    const hits = await loadHits(trx, await rootIds(trx, [await currentId(trx, id)]));
    return hits.find(({ hidden }) => hidden === null);
  });
}
