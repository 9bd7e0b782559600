import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import type { Schema } from '../db/schema.ts';
import { maxBy } from '../lists.ts';

/** What JSON, LIKE or a block's pattern would read in a way of its own, and what has a case only in some locales. */
const NOT_LITERAL = /[^ -~]|["\\%_*]/;

/** An ILIKE pattern that everything with `text` in it matches, and little else. */
export function looseLike(text: string): string {
  return `%${maxBy(text.split(NOT_LITERAL), ({ length }) => length)!}%`;
}

/**
 * A cheap test that holds for every release with `text` in this column, in any letter case, and for few others.
 * It spares fetching and decoding the rest; the caller makes the exact test.
 */
export function mayContain(column: 'files' | 'poster', text: string): Expression<SqlBool> {
  return sql`${expressionBuilder<Schema, 'releases'>().ref(column)} collate "C" ilike ${looseLike(text)}`;
}
