// The two ways to a search's matches. Each gives the first `enough` of them, with their places in the feed.
import {
  type AliasableExpression,
  type Expression,
  expressionBuilder,
  type RawBuilder,
  sql,
  type SqlBool,
} from 'kysely';
import { inSeconds, recordsOf } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import { hiddenTerm } from '../titles/search-terms.ts';
import { MINUTE } from '../units.ts';
import type { Condition, Conditions } from './conditions.ts';
import type { Filter } from './filter.ts';

export type Matches = AliasableExpression<{ release_id: number; place: Date }>;

/** As in the index `catalog_by_terms`: an entry that is hidden, or has more terms than this, has no keys for their pairs. */
const MAX_PAIRED_TERMS = 48;
/** Each way to meet the conditions is a look-up of its own. */
const MAX_WAYS = 12;
/** More terms than this narrow a look-up no further, and their pairs are many. */
const MAX_LOOKED_UP = 6;
/** A place beyond this was given by a wrong clock or a forged date. */
const PRESENT = inSeconds(MINUTE);

const entry = expressionBuilder<Schema, 'catalog'>();
const textArray = (terms: string[]): RawBuilder<string[]> => sql`${terms}::text[]`;

/** Until its time comes, an entry with a place in the future stands where it was posted, or first stored. */
const PLACE = entry
  .case()
  .when('feed_at', '<=', PRESENT)
  .then(entry.ref('feed_at'))
  .else(entry.fn<Date>('least', [entry.fn('to_timestamp', ['posted_at']), 'stored_at']))
  .end();

/** The rows of `search_terms` that stand for a term. */
export function indexTerms(term: string, { hidden }: Filter): string[] {
  return hidden === undefined ? [term] : hidden === 'also' ? [term, hiddenTerm(term)] : [hiddenTerm(term)];
}

export function passes(
  { wanted, excluded }: Conditions,
  { postedSince, minBytes, maxBytes, hidden }: Filter,
): Expression<SqlBool> {
  return entry.and([
    ...wanted.map((terms) => entry('terms', '&&', textArray(terms))),
    ...excluded.map((terms) => entry.not(entry('terms', '@>', textArray(terms)))),
    ...(hidden === undefined ? [entry('hidden', 'is', null)] : []),
    ...(postedSince === undefined ? [] : [entry('posted_at', '>=', postedSince)]),
    ...(minBytes === undefined ? [] : [entry('bytes', '>=', minBytes)]),
    ...(maxBytes === undefined ? [] : [entry('bytes', '<=', maxBytes)]),
  ]);
}

/** Walks the releases that have any of `terms`, newest first, and checks each. Quick where many of them match. */
export function walked(db: Db, terms: string[], conditions: Conditions, filter: Filter, enough: number): Matches {
  const walks = terms
    .flatMap((term) => indexTerms(term, filter))
    .flatMap((term) => [false, true].map((ahead) => ({ term, ahead })));
  // Nothing stands in the feed before it was posted, so a walk can end there.
  const earliest = sql<Date>`to_timestamp(${filter.postedSince ?? 0}::float8)`;
  return db
    .selectFrom(recordsOf('walk', { term: 'text', ahead: 'boolean' }, walks))
    .crossJoinLateral((walk) =>
      walk
        .selectFrom('search_terms')
        .crossJoinLateral((row) =>
          row
            .selectFrom('catalog')
            .select(PLACE.as('place'))
            .whereRef('catalog.release_id', '=', 'search_terms.release_id')
            .where(passes(conditions, filter))
            .limit(sql.lit(1))
            .as('entry'),
        )
        .select(['search_terms.release_id', 'entry.place'])
        .whereRef('term', '=', 'walk.term')
        .where('since', '>=', (eb) => eb.case().when('walk.ahead', '=', true).then(PRESENT).else(earliest).end())
        .where('since', '<', (eb) =>
          eb
            .case()
            .when('walk.ahead', '=', true)
            .then(sql<Date>`'infinity'`)
            .else(PRESENT)
            .end(),
        )
        .orderBy('since', 'desc')
        .orderBy('search_terms.release_id', 'desc')
        .limit(enough)
        .as('found'),
    )
    .select(['found.release_id', 'found.place'])
    .distinct()
    .orderBy('found.place', 'desc')
    .orderBy('found.release_id', 'desc')
    .limit(enough);
}

/** The ways to meet as many of the conditions as are worth looking up. A poster's words have no keys. */
export function waysToMeet(wanted: Condition[]): string[][] {
  let ways: string[][] = [[]];
  for (const terms of wanted.filter(([term]) => !term!.startsWith('@'))) {
    if (ways.length * terms.length > MAX_WAYS || ways[0]!.length === MAX_LOOKED_UP) continue;
    ways = ways.flatMap((way) => terms.map((term) => [...way, term]));
  }
  return ways;
}

/** Looks up the releases that have all the terms of a way, by the keys of their pairs, or by size. Quick where few match. */
export function lookedUp(db: Db, ways: string[][], conditions: Conditions, filter: Filter, enough: number): Matches {
  const isShort = entry(entry.fn<number>('cardinality', ['terms']), '<=', sql.lit(MAX_PAIRED_TERMS));
  const isPaired = entry.and([isShort, entry('hidden', 'is', null)]);
  const keys = entry.fn<number[]>('term_keys', ['terms', isPaired]);
  const lookUps = ways.flatMap((way) =>
    [true, false].map((paired) =>
      entry(keys, '@>', entry.fn<number[]>('term_keys', [textArray(way), sql.lit(paired)])),
    ),
  );
  return db
    .selectFrom('catalog')
    .select(['release_id', PLACE.as('place')])
    .$if(ways[0]!.length > 0, (query) => query.where(entry.or(lookUps)))
    .where(passes(conditions, filter))
    .orderBy('place', 'desc')
    .orderBy('release_id', 'desc')
    .limit(enough);
}
