import { sql } from 'kysely';
import { insertRows, KEEP_EXISTING, rowsOf } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { distinct } from '../lists.ts';
import { hiddenTerm, reasonTerm } from '../titles/search-terms.ts';
import type { Entry, EntryChange } from './entries.ts';

/** An entry that is hidden for one of these is most often listed a moment later. Till then it is indexed by that alone. */
export const WAITING_REASONS: Hidden[] = ['unread', 'unopened', 'unchecked'];

const isWaiting = ({ hidden }: Pick<Entry, 'hidden'>): boolean => hidden !== null && WAITING_REASONS.includes(hidden);

/** A term is new until this many entries have it. Most never get further, and their pairs would fill the index. */
export const NEW_UNTIL = 4;

/** How many entries are indexed by each of these terms that is still new. */
async function countNew(trx: Db, terms: string[]): Promise<Map<string, number>> {
  if (terms.length === 0) return new Map();
  const { rows } = await sql<{ given: string; count: number }>`
    select given, count from unnest(${terms}::text[]) as given, lateral (
      select count(*) from (
        select from search_terms where term in (given, ${hiddenTerm('')} || given) limit ${NEW_UNTIL}
      ) as holders
    ) as counted
    where count < ${NEW_UNTIL}`.execute(trx);
  return new Map(rows.map(({ given, count }) => [given, count]));
}

/** Gives each entry its `new_terms`. One that it had before stays as it was. */
export async function withNewTerms(
  trx: Db,
  changes: { before: Entry | undefined; after: Omit<Entry, 'new_terms'> }[],
): Promise<Entry[]> {
  const wasIndexed = (entry: Entry | undefined, term: string): boolean =>
    !!entry?.new_terms && entry.terms.includes(term);
  const added = changes.flatMap(({ before, after }) =>
    isWaiting(after) ? [] : after.terms.filter((term) => !wasIndexed(before, term)),
  );
  const counts = await countNew(trx, distinct(added));
  function countIn(term: string): boolean {
    const count = counts.get(term) ?? NEW_UNTIL;
    counts.set(term, count + 1);
    return count < NEW_UNTIL;
  }
  return changes.map(({ before, after }) => {
    const isNew = (term: string): boolean =>
      wasIndexed(before, term) ? before!.new_terms!.includes(term) : countIn(term);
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
