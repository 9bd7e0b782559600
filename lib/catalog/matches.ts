// Which way a search goes to its matches.
import { NOW, recordsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { WAITING_REASONS } from '../derive/search-index.ts';
import { distinct, sumOf } from '../lists.ts';
import { CATEGORIES } from '../titles/categories.ts';
import { categoryTerm, hiddenTerm, reasonTerm } from '../titles/search-terms.ts';
import { lookUp, type Match, type Question, walk } from './candidates.ts';
import type { Condition } from './conditions.ts';

export interface Matches {
  /** In the order of the feed, and past the page if there are as many. */
  ids: number[];
  /** There may be more. */
  capped: boolean;
}

/** How far a search goes: it must get past its page, and counts on to `counted` while that is cheap. */
export interface Reach {
  pageEnd: number;
  counted: number;
}

interface Part {
  matches: Match[];
  isAll: boolean;
}

/** A term's newest so many entries show how common it is, and how many of them match. */
const SAMPLE_SIZE = 100;
/** Where fewer than this share match, a walk is mostly in vain. */
const WORTH_A_WALK = 0.05;
/** A walk goes on by at most this many times what it has seen, since the older entries may match less often. */
const MAX_GROWTH = 5;
/** Once its page is full, a walk counts on only through this many entries. */
const MAX_COUNTED_THROUGH = 3000;
/** Of the entries that wait for a job, a search looks through this many. */
const MAX_WAITING = 5000;
/** Every entry has one of these. */
const ANY_ENTRY: Condition = CATEGORIES.map(({ id }) => categoryTerm(id));

/** The terms of `search_terms` that stand for a condition's. */
function indexed(terms: Condition, { hidden }: Question): string[] {
  return [...(!hidden || hidden === 'also' ? terms : []), ...(hidden ? terms.map(hiddenTerm) : [])];
}

/** How many entries a second each term has had of late. One that nothing has is left out. */
async function ratesOf(db: Db, terms: string[]): Promise<Map<string, number>> {
  const records = distinct(terms).map((term) => ({ term }));
  const samples = await db
    .selectFrom(recordsOf('wanted', { term: 'text' }, records))
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('search_terms')
        .select('since')
        .whereRef('term', '=', 'wanted.term')
        .orderBy('since', 'desc')
        .limit(SAMPLE_SIZE)
        .as('sample'),
    )
    .select(({ fn }) => ['wanted.term', fn.countAll<number>().as('found'), fn.min('since').as('oldest'), NOW.as('now')])
    .groupBy('wanted.term')
    .execute();
  return new Map(
    samples.map(({ term, found, oldest, now }) => {
      // A sample that is not full is all that there has ever been.
      const milliseconds = +now - (found < SAMPLE_SIZE ? 0 : +oldest);
      return [term, (1000 * found) / Math.max(1, milliseconds)];
    }),
  );
}

/** The wanted conditions, the rarest first, without the terms that nothing has. */
async function rarestFirst(db: Db, question: Question): Promise<Condition[]> {
  if (question.wanted.length < 2) return question.wanted;
  const rates = await ratesOf(db, indexed(question.wanted.flat(), question));
  const rateOf = (terms: Condition): number => sumOf(indexed(terms, question), (term) => rates.get(term) ?? 0);
  return question.wanted
    .map((terms) => terms.filter((term) => rateOf([term]) > 0))
    .sort((a, b) => rateOf(a) - rateOf(b));
}

/**
 * Walks along the rarest condition while enough of it matches. Once too little does, it looks the matches up, unless
 * they prove so many that walking on is quicker.
 */
async function findIndexed(db: Db, asked: Question, { pageEnd, counted }: Reach): Promise<Part> {
  const question = { ...asked, wanted: await rarestFirst(db, asked) };
  const { wanted, minBytes, maxBytes } = question;
  const terms = indexed(wanted[0] ?? ANY_ENTRY, question);
  if (terms.length === 0) return { matches: [], isAll: true };
  let mayLookUp = wanted.length > 1 || (minBytes ?? maxBytes) !== undefined;
  let [matches, seen, found] = [[] as Match[], 0, 0];

  for (let count = mayLookUp ? SAMPLE_SIZE : counted; count > 0;) {
    const step = await walk(db, question, terms, seen, count);
    matches = matches.concat(step.matches);
    if (step.count < count) return { matches, isAll: true };
    seen += count;
    found += step.matches.length - step.ahead;
    if (mayLookUp && found <= pageEnd && step.near < WORTH_A_WALK * count) {
      const restOfWalk = Math.ceil(((pageEnd + 1) * count) / step.near);
      const most = Math.min(counted + restOfWalk, Number.MAX_SAFE_INTEGER);
      const all = await lookUp(db, question, most);
      if (all.count < most) return { matches: all.matches, isAll: true };
      mayLookUp = false;
    }
    const toReach = (goal: number): number =>
      found < goal ? SAMPLE_SIZE + Math.ceil(((goal - found) * seen) / found) : 0;
    const toCount = Math.min(toReach(counted), MAX_COUNTED_THROUGH - seen);
    count = Math.min(MAX_GROWTH * seen, Math.max(toReach(pageEnd + 1), toCount));
  }
  return { matches, isAll: false };
}

/** Hidden entries that wait for a job are indexed only by their reason. */
async function findWaiting(db: Db, question: Question, { counted }: Reach): Promise<Part> {
  const { hidden } = question;
  const reasons = WAITING_REASONS.filter((reason) => hidden === 'also' || hidden === 'only' || hidden === reason);
  if (reasons.length === 0) return { matches: [], isAll: true };
  const most = Math.max(MAX_WAITING, counted);
  const { matches, count } = await walk(db, question, reasons.map(reasonTerm).map(hiddenTerm), 0, most);
  return { matches, isAll: count < most };
}

export async function findMatches(db: Db, question: Question, reach: Reach): Promise<Matches> {
  const parts = [await findIndexed(db, question, reach), await findWaiting(db, question, reach)];
  const inOrder = parts
    .flatMap(({ matches }) => matches)
    .sort(([a, placeOfA], [b, placeOfB]) => placeOfB - placeOfA || b - a);
  const ids = distinct(inOrder.map(([id]) => id)).slice(0, reach.counted);
  return { ids, capped: ids.length === reach.counted || parts.some(({ isAll }) => !isAll) };
}
