import { sql } from 'kysely';
import { insertRows, inSeconds, KEEP_EXISTING, NOW } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { GapCause } from '../db/tables/groups.ts';
import type { Header } from '../formats/overview.ts';
import { cleanText } from '../formats/text.ts';
import type { Numbered } from '../releases/draft.ts';
import { gapBetween, hullOf, lengthOf, sizeOf, type Span, spansOf, tighten, without } from '../releases/spans.ts';
import { DAY, HOUR, MINUTE } from '../units.ts';

/** Numbers behind a group's cursors that are still to be read. */
export type Gap = Row<'overview_gaps'>;
export type NewGap = Omit<Gap, 'found_at' | 'due_at' | 'attempts'>;

/** How long after it was found a gap is given up. */
const LIFE_SECONDS: Record<GapCause, number> = { late: HOUR, vanished: 7 * DAY, refused: Infinity };
/** This many runs in a row ask for a gap, unless that means reading more than a few rows that are known. */
const EAGER_ATTEMPTS = 4;
const FEW_ROWS = 200;
/** After that, the wait is twice the gap's age, within these limits. */
const [SHORTEST_WAIT, LONGEST_WAIT] = [10 * MINUTE, DAY];
/** Holes this close together are asked for as one, and those of a batch with this many requests at most. */
const NEAR_HOLES = 20;
const MAX_GAPS = 16;
const MAX_ERROR_LENGTH = 300;

export const holesOf = ({ holes }: Gap): Span[] =>
  Array.from({ length: holes.length / 2 }, (_, n) => [holes[2 * n]!, holes[2 * n + 1]!]);

/** The numbers in these spans for which there is no header. */
export function missingIn(spans: Span[], headers: Header[]): Span[] {
  const present = spansOf(headers.map(({ number }) => number));
  return spans.flatMap((span) => without(span, present));
}

export function gapsOf(
  group: Numbered,
  cause: GapCause,
  holes: Span[],
  time: number,
  error: string | null = null,
): NewGap[] {
  return tighten(holes, NEAR_HOLES, MAX_GAPS).map((span) => ({
    group_id: group.id,
    numbering: group.numbering,
    first_article: span[0],
    last_article: span[1],
    posted_at: time,
    cause,
    holes: holes.filter((hole) => gapBetween(hole, span) === 0).flat(),
    error: error && cleanText(error).slice(0, MAX_ERROR_LENGTH),
  }));
}

export const saveGaps = (trx: Db, gaps: NewGap[]): Promise<void> =>
  insertRows(trx, 'overview_gaps', gaps, KEEP_EXISTING);

export type DueGap = Gap & { age: number };

export function dueGaps(db: Db, limit: number): Promise<DueGap[]> {
  return db
    .selectFrom('overview_gaps')
    .selectAll('overview_gaps')
    .select((eb) => sql<number>`extract(epoch from now() - ${eb.ref('found_at')})::float8`.as('age'))
    .where('due_at', '<=', NOW)
    .where('group_id', 'in', db.selectFrom('newsgroups').select('id').where('active', '=', true))
    .orderBy('due_at')
    .limit(limit)
    .execute();
}

/** Leaves the `rest` of a gap's holes for another try, if it gets one. */
export async function shrinkGap(trx: Db, { age, ...gap }: DueGap, rest: Span[]): Promise<void> {
  const { group_id, numbering, first_article, last_article, cause } = gap;
  await trx
    .deleteFrom('overview_gaps')
    .where((eb) => eb.and({ group_id, numbering, first_article, last_article, cause }))
    .execute();
  if (rest.length === 0 || age > LIFE_SECONDS[cause]) return;
  const span = hullOf(rest);
  const attempts = gap.attempts + 1;
  const isEager = attempts < EAGER_ATTEMPTS && cause !== 'refused' && lengthOf(span) - sizeOf(rest) <= FEW_ROWS;
  const due_at = inSeconds(isEager ? 0 : Math.min(LONGEST_WAIT, Math.max(SHORTEST_WAIT, 2 * age)));
  await trx
    .insertInto('overview_gaps')
    .values({ ...gap, first_article: span[0], last_article: span[1], holes: rest.flat(), attempts, due_at })
    .onConflict(KEEP_EXISTING)
    .execute();
}

/** What the server refuses in one group. */
export interface RefusedRanges {
  group: string;
  ranges: number;
  from: number;
  to: number;
  since: Date;
  retryAt: Date;
  error: string | null;
}

/** For `status`. */
export function refusedRanges(db: Db): Promise<RefusedRanges[]> {
  return db
    .selectFrom('overview_gaps')
    .innerJoin('newsgroups', 'newsgroups.id', 'group_id')
    .select(({ fn }) => [
      'name as group',
      fn.countAll<number>().as('ranges'),
      fn.min('first_article').as('from'),
      fn.max('last_article').as('to'),
      fn.min('found_at').as('since'),
      fn.min('due_at').as('retryAt'),
      fn.max('error').as('error'),
    ])
    .where('cause', '=', sql.lit('refused'))
    .where('active', '=', true)
    .groupBy('name')
    .orderBy('name')
    .execute();
}

/** Has the next scan ask for every gap. Returns how many were waiting. */
export async function retryGaps(db: Db): Promise<number> {
  const { numUpdatedRows } = await db
    .updateTable('overview_gaps')
    .set({ due_at: NOW })
    .where('due_at', '>', NOW)
    .executeTakeFirstOrThrow();
  return Number(numUpdatedRows);
}
