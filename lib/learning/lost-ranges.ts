import { type Expression, expressionBuilder, type SqlBool } from 'kysely';
import { insertRows, KEEP_EXISTING, upsertRows } from '../db/bulk.ts';
import type { Group } from '../db/groups.ts';
import type { Db, Row, Schema } from '../db/schema.ts';
import { transact } from '../db/transaction.ts';
import type { Job } from '../jobs/job.ts';
import { idOf } from '../lists.ts';
import { loadBlocks } from '../releases/blocks.ts';
import type { Span } from '../releases/spans.ts';
import { nowSeconds } from '../units.ts';
import { droppedAmong, droppedSignatures, loadClasses } from './records.ts';
import { droppedClasses } from './rules.ts';

export type LostRange = Row<'lost_ranges'>;

/** The cause of a range that the operator asked for. It is always due. */
export const REQUEST = 'request';
/** No range is stored under this numbering, so one that is gets found by its times. */
const BY_TIME = 0;

/** Each cause once, by a walk along the index. */
async function causesOf(db: Db): Promise<string[]> {
  const rows = await db
    .withRecursive('causes', (query) =>
      query
        .selectFrom('lost_ranges')
        .select(({ fn }) => fn.min<string | null>('cause').as('name'))
        .unionAll(
          query
            .selectFrom('causes')
            .select((eb) =>
              eb
                .selectFrom('lost_ranges')
                .select(({ fn }) => fn.min<string | null>('cause').as('name'))
                .whereRef('cause', '>', 'causes.name')
                .as('name'),
            )
            .where('name', 'is not', null),
        ),
    )
    .selectFrom('causes')
    .select('name')
    .execute();
  return rows.flatMap(({ name }) => (name as string | null) ?? []);
}

/** The causes that have marked ranges and no longer hold. */
async function liftedCauses(job: Job): Promise<string[]> {
  const { db } = job;
  const causes = await causesOf(db);
  if (causes.length === 0) return [];
  const signatures = causes.flatMap((cause) => /^signature (.*)/.exec(cause)?.[1] ?? []);
  const standing = new Set([
    // What was given up for want of its articles waits for `status --retry`.
    'missing',
    ...(await droppedClasses(db)).map((klass) => `class ${klass}`),
    ...droppedAmong(await loadClasses(db)).map((klass) => `class ${klass}`),
    ...(await droppedSignatures(job, signatures)).map((signature) => `signature ${signature}`),
    ...(await loadBlocks(db)).map(({ id }) => `block ${id}`),
  ]);
  return causes.filter((cause) => !standing.has(cause));
}

export async function dueRanges(job: Job, groups: Group[], limit: number): Promise<LostRange[]> {
  const causes = await liftedCauses(job);
  if (causes.length === 0 || groups.length === 0) return [];
  return job.db
    .selectFrom('lost_ranges')
    .selectAll()
    .where('cause', 'in', causes)
    .where('group_id', 'in', groups.map(idOf))
    .limit(limit)
    .execute();
}

/** Leaves `rest` of a range to be read. One that has been marked again meanwhile stays whole. */
export async function shorten(trx: Db, range: LostRange, numbering: number, [from, to]: Span): Promise<void> {
  const gone = await trx
    .deleteFrom('lost_ranges')
    .where((where) =>
      where.and({
        cause: range.cause,
        group_id: range.group_id,
        numbering: range.numbering,
        stretch: range.stretch,
        version: range.version,
      }),
    )
    .returning('cause')
    .execute();
  if (gone.length === 0 || from > to) return;
  // Under a new numbering it takes a stretch number that no real stretch has.
  const stretch = numbering === range.numbering ? range.stretch : -1 - Math.abs(range.stretch);
  const rest = { ...range, numbering, stretch, first_article: from, last_article: to };
  await upsertRows(trx, 'lost_ranges', ['cause', 'group_id', 'numbering', 'stretch'], [rest]);
}

/** Numbers that were still to be read when their group was renumbered are found again by their time. */
export function markMoved(db: Db, gap: Row<'overview_gaps'>): Promise<void> {
  const { group_id, numbering, first_article, last_article, posted_at } = gap;
  const place = { group_id, numbering, stretch: first_article, first_article, last_article };
  return insertRows(
    db,
    'lost_ranges',
    [{ cause: 'renumbering', ...place, first_posted: posted_at, last_posted: posted_at }],
    KEEP_EXISTING,
  );
}

const isRequestIn = (group_id: number): Expression<SqlBool> =>
  expressionBuilder<Schema, 'lost_ranges'>().and({ cause: REQUEST, group_id });

export interface SweepRequest {
  group: Group;
  since: number;
}

/** The range for a request. Where an unfinished one reaches as far back, it is the rest of that, up to today's end. */
export async function requestedRange(db: Db, { group, since }: SweepRequest): Promise<LostRange> {
  const times = {
    first_posted: Math.max(since, group.low_time ?? since),
    last_posted: group.high_time ?? nowSeconds(),
  };
  const articles = { first_article: group.low ?? 1, last_article: group.high ?? 0 };
  const unfinished = await db.selectFrom('lost_ranges').selectAll().where(isRequestIn(group.id)).execute();
  const wider = unfinished.find(({ first_posted }) => first_posted <= times.first_posted);
  if (wider) return { ...wider, last_article: articles.last_article, last_posted: times.last_posted };
  const numbering = since > (group.low_time ?? 0) ? BY_TIME : group.numbering;
  return {
    cause: REQUEST,
    group_id: group.id,
    numbering,
    stretch: -1,
    ...articles,
    ...times,
    version: 1,
    marked_at: new Date(),
  };
}

/** A group has one request at a time, since the rests of two would be stored under the same key. */
export function saveRequest(db: Db, range: LostRange): Promise<void> {
  return transact(db, async (trx) => {
    await trx.deleteFrom('lost_ranges').where(isRequestIn(range.group_id)).execute();
    await insertRows(trx, 'lost_ranges', [range]);
  });
}
