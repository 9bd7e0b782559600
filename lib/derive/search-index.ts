import { type RawBuilder, sql } from 'kysely';
import { insertRows, KEEP_EXISTING, rowsOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { distinct } from '../lists.ts';
import { hiddenTerm, reasonTerm } from '../titles/search-terms.ts';
import type { Entry, EntryChange } from './entries.ts';

/** An entry that is hidden for one of these is most often listed a moment later. Till then it is indexed by that alone. */
export const WAITING_REASONS: Hidden[] = ['unread', 'unopened', 'unchecked'];

const isWaiting = ({ hidden }: Pick<Entry, 'hidden'>): boolean => hidden !== null && WAITING_REASONS.includes(hidden);

/** Those of these terms that no entry is indexed by. */
async function unknownAmong(trx: Db, terms: string[]): Promise<Set<string>> {
  if (terms.length === 0) return new Set();
  const firstRow = (term: RawBuilder<string>): RawBuilder<Date> =>
    sql`(select since from search_terms where term = ${term} order by since limit 1)`;
  const { rows } = await sql<{ term: string }>`
    select given as term from unnest(${terms}::text[]) as given
    where ${firstRow(sql`given`)} is null and ${firstRow(sql`${hiddenTerm('')} || given`)} is null`.execute(trx);
  return new Set(rows.map(({ term }) => term));
}

/** Gives each entry its `new_terms`: those that it is the first to have, and that so are worth no pairs. */
export async function withNewTerms(
  trx: Db,
  changes: { before: Entry | undefined; after: Omit<Entry, 'new_terms'> }[],
): Promise<Entry[]> {
  const added = changes.flatMap(({ before, after }) =>
    isWaiting(after) ? [] : after.terms.filter((term) => !(before?.new_terms && before.terms.includes(term))),
  );
  const unknown = await unknownAmong(trx, distinct(added));
  return changes.map(({ before, after }) => {
    const isNew = (term: string): boolean => before?.new_terms?.includes(term) || unknown.delete(term);
    return { ...after, new_terms: isWaiting(after) ? null : after.terms.filter(isNew) };
  });
}

function rowsFor(entry: Entry | undefined): Row<'search_terms'>[] {
  if (!entry) return [];
  const { release_id, feed_at: since, hidden, terms, new_terms } = entry;
  const indexed = new_terms ? terms : [reasonTerm(hidden!)];
  return indexed.map((term) => ({ release_id, since, term: hidden ? hiddenTerm(term) : term }));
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
