// The two ways to the entries that may match a search: a walk and a look-up. Each is one query, which also tests them.
import { type Expression, expressionBuilder, type RawBuilder, sql, type SqlBool } from 'kysely';
import { inSeconds } from '../db/bulk.ts';
import type { Db, Schema } from '../db/schema.ts';
import { MINUTE } from '../units.ts';
import type { Condition, Conditions } from './conditions.ts';
import type { Filter } from './filter.ts';

export type Question = Conditions & Pick<Filter, 'postedSince' | 'minBytes' | 'maxBytes' | 'hidden'>;

/** `place` is the time at which it stands in the feed, in seconds. */
export type Match = [id: number, place: number];

export interface Tested {
  count: number;
  /** How many have the wanted terms and size, which is all that a look-up goes by. */
  near: number;
  matches: Match[];
  /** How many of the matches are indexed under a time that is yet to come. They stand further down in the feed. */
  ahead: number;
}

/** More conditions than this narrow a look-up no further, and their pairs are many. */
const MAX_PAIRED = 5;

const entry = expressionBuilder<Schema, 'catalog'>();
const textArray = (terms: string[]): RawBuilder<string[]> => sql`${terms}::text[]`;

/** Such a place was given by a wrong clock or a forged date. */
const IS_AHEAD = entry('feed_at', '>', inSeconds(MINUTE));
/** Until that time comes, the entry stands where it was posted, or first stored. */
const PLACE = sql<number>`case when ${IS_AHEAD} then least(posted_at, date_part('epoch', stored_at))
  else date_part('epoch', feed_at) end`;

function isNear({ wanted, minBytes, maxBytes }: Question): Expression<SqlBool> {
  return entry.and([
    ...(minBytes === undefined ? [] : [entry('bytes', '>=', minBytes)]),
    ...(maxBytes === undefined ? [] : [entry('bytes', '<=', maxBytes)]),
    ...wanted.map((terms) => entry('terms', '&&', textArray(terms))),
  ]);
}

function passesTheRest({ excluded, postedSince, hidden }: Question): Expression<SqlBool> {
  return entry.and([
    ...excluded.map((terms) => entry.not(entry('terms', '@>', textArray(terms)))),
    ...(hidden === undefined ? [entry('hidden', 'is', null)] : []),
    ...(postedSince === undefined ? [] : [entry('posted_at', '>=', postedSince)]),
  ]);
}

/** `candidates` is a query for rows of the catalog. */
async function test(db: Db, question: Question, candidates: RawBuilder<unknown>, most: number): Promise<Tested> {
  const { rows } = await sql<Tested>`
    select count(*), count(*) filter (where is_near) as near,
      coalesce(json_agg(array[release_id, place]) filter (where is_near and passes), '[]') as matches,
      count(*) filter (where is_near and passes and is_ahead) as ahead
    from (
      select release_id, ${PLACE} as place, ${IS_AHEAD} as is_ahead, ${isNear(question)} as is_near,
        ${passesTheRest(question)} as passes
      from (${candidates}) as catalog limit ${most}
    ) as tested`.execute(db);
  return rows[0]!;
}

/** Of the entries that are indexed by any of `terms`, newest first, `count` from `offset` on. Quick where many match. */
export function walk(db: Db, question: Question, terms: string[], offset: number, count: number): Promise<Tested> {
  // Nothing stands in the feed before it was posted, so a walk can end there.
  const earliest = sql<Date>`to_timestamp(${question.postedSince ?? 0}::float8)`;
  const newestFirst = sql`order by since desc, release_id desc`;
  // Each term's rows are in that order, so they are merged, and read only as far as they are needed.
  const lists = terms.map(
    (term) => sql`(
      select since, release_id from search_terms where term = ${term} and since >= ${earliest}
      ${newestFirst} limit ${offset + count})`,
  );
  // `limit 1` makes the planner fetch each entry by its id, also where it takes the catalog for empty.
  const candidates = sql`
    select entry.* from (
      select distinct since, release_id from (${sql.join(lists, sql` union all `)}) as lists
      ${newestFirst} offset ${offset} limit ${count}
    ) as walked, lateral (select * from catalog where release_id = walked.release_id limit 1) as entry`;
  return test(db, question, candidates, count);
}

type Pair = [string, string];

/** `term_keys` pairs some of an entry's terms with nothing. */
const alone = (terms: string[]): Pair[] => terms.map((term) => [term, '']);

/** Lists of pairs of terms. An entry that meets the conditions is indexed by one from each. */
function pairsFor(conditions: Condition[]): Pair[][] {
  if (conditions.length === 1)
    return conditions.map((terms) => [...terms.map((term): Pair => [term, term]), ...alone(terms)]);
  // The rarest come first, since a later list is read only where those before it have an entry.
  return conditions.flatMap((ones, index) =>
    conditions
      .slice(0, index)
      .map((others) => [
        ...ones.flatMap((one) => others.map((other): Pair => [one, other])),
        ...alone([...ones, ...others]),
      ]),
  );
}

function hasAnyOf(pairs: Pair[]): RawBuilder<SqlBool> {
  const [ones, others] = [pairs.map(([one]) => one), pairs.map(([, other]) => other)];
  return sql`term_keys(terms, new_terms) && array(
    select pair_key(one, other) from unnest(${textArray(ones)}, ${textArray(others)}) as pairs (one, other))`;
}

/** Up to `most` of the entries that have the wanted terms and size, in no order. Quick where there are few. */
export async function lookUp(db: Db, question: Question, most: number): Promise<Tested> {
  const pairs = pairsFor(question.wanted.slice(0, MAX_PAIRED));
  const candidates = sql`select * from catalog where ${entry.and([isNear(question), ...pairs.map(hasAnyOf)])}`;
  // The index of pairs can be read in no other way.
  await sql`set local enable_bitmapscan = on`.execute(db);
  return test(db, question, candidates, most);
}
