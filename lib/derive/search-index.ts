import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import { insertRows, KEEP_EXISTING, rowsOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { hiddenTerm, termsOf } from '../titles/search-terms.ts';
import type { Entry, EntryChange } from './entries.ts';

/** All that an entry's rows in the index depend on. */
function indexed(entry: Entry | undefined): unknown {
  return entry && [entry.name, entry.category, entry.listed_at];
}

function rowsFor(entry: Entry | undefined): Row<'search_terms'>[] {
  if (!entry) return [];
  const { release_id, name, category, hidden, listed_at, stored_at } = entry;
  return termsOf(name ?? '', category).map((term) => ({
    release_id,
    since: listed_at ?? stored_at,
    term: hidden ? hiddenTerm(term) : term,
  }));
}

/** Old rows are found by working their terms out again, which spares the table a second index. */
export async function updateSearchIndex(trx: Db, changes: EntryChange[]): Promise<void> {
  const changed = changes.filter(({ before, after }) => !isDeepStrictEqual(indexed(before), indexed(after)));
  const gone = changed.flatMap(({ before }) => rowsFor(before));
  if (gone.length > 0) {
    await sql`
      delete from search_terms as old using ${rowsOf('search_terms', gone)} as gone
      where (old.term, old.since, old.release_id) = (gone.term, gone.since, gone.release_id)`.execute(trx);
  }
  const added = changed.flatMap(({ after }) => rowsFor(after));
  await insertRows(trx, 'search_terms', added, KEEP_EXISTING);
}
