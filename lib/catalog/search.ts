import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../db/schema.ts';
import { idOf, sumOf } from '../lists.ts';
import { CATEGORIES } from '../titles/categories.ts';
import type { Entry } from '../derive/entries.ts';
import { categoryTerm, episodeTerm, hiddenTerm, withPairs } from '../titles/search-terms.ts';
import { queryWords } from '../titles/search-words.ts';

export interface Search {
  /** A name must have every word of it. Blank, any name will do. */
  text: string;
  season?: number;
  /** With `season`: a number, or a daily show's `03/14`. */
  episode?: string;
  /** Any of these. By default, all. */
  categories?: number[];
  /** A post time. */
  postedSince?: number;
  minBytes?: number;
  maxBytes?: number;
  /** Also what is not listed. */
  hidden?: boolean;
  offset?: number;
  limit: number;
}

export interface Found {
  /** The last to be listed first. */
  entries: Entry[];
  total: number;
  /** Counting stopped at `total`, which is beyond this page. */
  capped: boolean;
}

/** Terms of which a release must have one. */
type Condition = string[];

export const MAX_QUERY_LENGTH = 300;
/** Counting every match would take longer as the catalog grows. Sonarr reads no more than this many. */
const MAX_COUNTED = 1000;
/** A term's newest so many releases show how common it is. */
const SAMPLE_SIZE = 100;
const NOTHING: Found = { entries: [], total: 0, capped: false };

const textArray = (terms: string[]): RawBuilder<unknown> => sql`${terms}::text[]`;

function conditionsOf({ text, season, episode, categories, hidden }: Search): Condition[] {
  const numbering = season === undefined ? [] : [episodeTerm(season, episode)];
  const conditions = withPairs([...queryWords(text), ...numbering]).map((term) => [term]);
  // Every release is in one category, so all of them together are the whole feed.
  if (categories || conditions.length === 0) {
    conditions.push((categories ?? CATEGORIES.map(idOf)).map(categoryTerm));
  }
  return hidden ? conditions.map((terms) => [...terms, ...terms.map(hiddenTerm)]) : conditions;
}

/** A term that fills its sample is as common as the sample is recent. One that does not is rarer than any that does. */
async function rarestFirst(db: Db, conditions: Condition[]): Promise<Condition[]> {
  if (conditions.length === 1) return conditions;
  const { rows } = await sql<{ term: string; found: number; seconds: number }>`
    select wanted.term, sample.* from unnest(${textArray(conditions.flat())}) as wanted (term), lateral (
      select count(*) as found, greatest(1, extract(epoch from now() - min(since)))::float8 as seconds
      from (select since from search_terms where term = wanted.term order by since desc limit ${SAMPLE_SIZE}) newest
    ) sample`.execute(db);
  const weights = new Map(
    rows.map(({ term, found, seconds }) => [term, found + (found < SAMPLE_SIZE ? 0 : 1 / seconds)]),
  );
  const weightOf = (terms: Condition): number => sumOf(terms, (term) => weights.get(term)!);
  return conditions.toSorted((a, b) => weightOf(a) - weightOf(b));
}

/** What the index row `hit` must pass. `offset 0` keeps the planner from making joins of these, in an order of its own. */
function checks(others: Condition[], { postedSince, minBytes, maxBytes }: Search): RawBuilder<unknown>[] {
  const hasTerms = others.map(
    (terms) => sql`exists (
      select from search_terms
      where term = any(${textArray(terms)}) and since = hit.since and release_id = hit.release_id offset 0)`,
  );
  if ((postedSince ?? minBytes ?? maxBytes) === undefined) return hasTerms;
  return [
    ...hasTerms,
    // Nothing is listed before it is posted, so the scan can end there.
    sql`hit.since >= to_timestamp(${postedSince ?? 0}::float8)`,
    sql`exists (
      select from catalog where release_id = hit.release_id and posted_at >= ${postedSince ?? 0}
      and bytes between ${minBytes ?? 0} and ${maxBytes ?? Number.MAX_SAFE_INTEGER} offset 0)`,
  ];
}

/** Walks the releases of the rarest condition, newest first, and checks each for the rest, until it has enough. */
export async function search(db: Db, wanted: Search): Promise<Found> {
  const { text, offset = 0, limit } = wanted;
  if (text.trim() !== '' && queryWords(text).length === 0) return NOTHING;
  const [rarest, ...others] = await rarestFirst(db, conditionsOf(wanted));
  const enough = Math.max(MAX_COUNTED, offset + limit + 1);
  const { rows } = await sql<Entry & { total: number }>`
    with matches as (
      select newest.* from unnest(${textArray(rarest!)}) as wanted (term), lateral (
        select since, release_id from search_terms as hit
        where ${sql.join([sql`hit.term = wanted.term`, ...checks(others, wanted)], sql` and `)}
        order by since desc, release_id desc limit ${enough}
      ) newest
      order by since desc, release_id desc limit ${enough}
    ), page as (
      select * from matches order by since desc, release_id desc limit ${limit} offset ${offset}
    )
    select counted.total, catalog.* from (select count(*) as total from matches) counted
    left join page on true
    left join catalog on catalog.release_id = page.release_id and coalesce(listed_at, stored_at) = page.since
    order by page.since desc, page.release_id desc`.execute(db);
  // An empty page still gives one row, for the total.
  const { total } = rows[0]!;
  return { entries: rows.filter(({ release_id }) => release_id !== null), total, capped: total === enough };
}
