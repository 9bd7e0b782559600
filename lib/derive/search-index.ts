import { insertRows, KEEP_EXISTING, rowsOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { hiddenTerm } from '../titles/search-terms.ts';
import type { Entry, EntryChange } from './entries.ts';

function rowsFor(entry: Entry | undefined): Row<'search_terms'>[] {
  if (!entry) return [];
  const { release_id, feed_at: since, hidden, terms } = entry;
  return terms.map((term) => ({ release_id, since, term: hidden ? hiddenTerm(term) : term }));
}

/** The rows that `entry` has and `other` lacks. */
function rowsBeyond(entry: Entry | undefined, other: Entry | undefined): Row<'search_terms'>[] {
  const isInPlace = entry?.feed_at.getTime() === other?.feed_at.getTime();
  const shared = new Set(isInPlace ? rowsFor(other).map(({ term }) => term) : []);
  return rowsFor(entry).filter(({ term }) => !shared.has(term));
}

/** An entry lists its own terms, so its rows can be found whatever rules they were made by. */
export async function updateSearchIndex(trx: Db, changes: EntryChange[]): Promise<void> {
  const gone = changes.flatMap(({ before, after }) => rowsBeyond(before, after));
  if (gone.length > 0) {
    await trx
      .deleteFrom('search_terms as old')
      .using(rowsOf('search_terms', gone).as('gone'))
      .whereRef('old.term', '=', 'gone.term')
      .whereRef('old.since', '=', 'gone.since')
      .whereRef('old.release_id', '=', 'gone.release_id')
      .execute();
  }
  const added = changes.flatMap(({ before, after }) => rowsBeyond(after, before));
  await insertRows(trx, 'search_terms', added, KEEP_EXISTING);
}
