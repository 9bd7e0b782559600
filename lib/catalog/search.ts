import { type Expression, sql, type SqlBool } from 'kysely';
import { anyOf, NOW, recordsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, sumOf } from '../lists.ts';
import { type Condition, type Conditions, conditionsOf } from './conditions.ts';
import { checkFilter, type Filter, type Found } from './filter.ts';
import { hitsOf } from './hits.ts';
import { indexTerms, lookedUp, type Matches, passes, walked, waysToMeet } from './matches.ts';
import { atOneMoment } from './snapshot.ts';
import { searchUnnamed } from './unnamed.ts';

/** Counting every match would take longer as the catalog grows. Sonarr reads no more than this many. */
const MAX_COUNTED = 1000;
/** A term's newest so many releases show how common it is. */
const SAMPLE_SIZE = 100;
/** Where fewer of a sample than this match, a walk would be mostly in vain. */
const WORTH_A_WALK = 0.05;
const NOTHING: Found = { hits: [], total: 0, capped: false };

/** The newest releases of each of these terms, as rows of `term`, `since` and `release_id`. */
function samples(db: Db, terms: string[]) {
  return db
    .selectFrom(
      recordsOf(
        'wanted',
        { term: 'text' },
        terms.map((term) => ({ term })),
      ),
    )
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('search_terms')
        .select(['since', 'release_id'])
        .whereRef('term', '=', 'wanted.term')
        .orderBy('since', 'desc')
        .limit(SAMPLE_SIZE)
        .as('sample'),
    );
}

/**
 * How common each term is: the size of its sample, and for a full sample more the more recent it is. One that nothing
 * has is left out.
 */
async function weigh(db: Db, terms: string[]): Promise<Map<string, number>> {
  const rows = await samples(db, terms)
    .select(({ fn }) => ['wanted.term', fn.countAll<number>().as('found'), fn.min('since').as('oldest'), NOW.as('now')])
    .groupBy('wanted.term')
    .execute();
  const recency = (oldest: Date, now: Date): number => 1000 / Math.max(1000, +now - +oldest);
  return new Map(
    rows.map(({ term, found, oldest, now }) => [term, found + (found < SAMPLE_SIZE ? 0 : recency(oldest, now))]),
  );
}

async function shareThatMatches(db: Db, terms: string[], test: Expression<SqlBool>): Promise<number> {
  const { found, matching } = await samples(db, terms)
    .select((eb) => {
      const match = eb
        .selectFrom('catalog')
        .select('release_id')
        .whereRef('catalog.release_id', '=', 'sample.release_id');
      return [eb.fn.countAll<number>().as('found'), eb.fn.count<number>(match.where(test)).as('matching')];
    })
    .executeTakeFirstOrThrow();
  return matching / found;
}

/** Chooses the quicker way to the matches. Null if there can be none. */
async function planMatches(db: Db, conditions: Conditions, filter: Filter, enough: number): Promise<Matches | null> {
  const isSized = (filter.minBytes ?? filter.maxBytes) !== undefined;
  if (conditions.wanted.length === 1 && !isSized) return walked(db, conditions.wanted[0]!, conditions, filter, enough);
  const rowsFor = (terms: string[]): string[] => distinct(terms).flatMap((term) => indexTerms(term, filter));
  const weights = await weigh(db, rowsFor(conditions.wanted.flat()));
  const weightOf = (terms: Condition): number => sumOf(rowsFor(terms), (term) => weights.get(term) ?? 0);
  const wanted = conditions.wanted
    .map((terms) => terms.filter((term) => weightOf([term]) > 0))
    .sort((a, b) => weightOf(a) - weightOf(b));
  const [rarest, narrowed] = [wanted[0]!, { ...conditions, wanted }];
  if (rarest.length === 0) return null;
  const ways = waysToMeet(wanted);
  const isShort = rowsFor(rarest).every((term) => (weights.get(term) ?? 0) < SAMPLE_SIZE);
  const canLookUp = ways[0]!.length > 1 || isSized;
  // A look-up is not narrowed by the date or by excluded words, so they are no reason to choose one.
  const test = passes({ wanted, excluded: [] }, { ...filter, postedSince: undefined });
  if (isShort || !canLookUp || (await shareThatMatches(db, rowsFor(rarest), test)) >= WORTH_A_WALK)
    return walked(db, rarest, narrowed, filter, enough);
  // The index of pairs can be read in no other way.
  await sql`set local enable_bitmapscan = on`.execute(db);
  return lookedUp(db, ways, narrowed, filter, enough);
}

async function searchCatalog(db: Db, filter: Filter, counted: number): Promise<Found> {
  const { offset = 0, limit } = filter;
  const enough = Math.max(counted, offset + limit + 1);
  const matches = await planMatches(db, await conditionsOf(db, filter), filter, enough);
  if (!matches) return NOTHING;
  const { ids } = await db
    .selectFrom(matches.as('matches'))
    .select(({ fn }) => fn.jsonAgg('release_id').orderBy('place', 'desc').orderBy('release_id', 'desc').as('ids'))
    .executeTakeFirstOrThrow();
  if (!ids) return NOTHING;
  const page = ids.slice(offset, offset + limit);
  const entries = await db.selectFrom('catalog').selectAll().where('release_id', '=', anyOf(page)).execute();
  const byId = new Map(entries.map((entry) => [entry.release_id, entry]));
  const hits = await hitsOf(
    db,
    page.map((id) => byId.get(id)!),
  );
  return { hits, total: ids.length, capped: ids.length === enough };
}

/** A page of the releases that pass a filter, in the order of the feed. Matches are `counted` only so far. */
export async function search(db: Db, filter: Filter, counted = MAX_COUNTED): Promise<Found> {
  checkFilter(filter);
  return atOneMoment(db, (trx) =>
    filter.hidden === 'unnamed' ? searchUnnamed(trx, filter) : searchCatalog(trx, filter, counted),
  );
}
