import { sql } from 'kysely';
import { inBatch } from '../batch/batch.ts';
import { droppedAmong, loadClasses, loadSignatures } from '../batch/records.ts';
import { upsertRows } from '../db/bulk.ts';
import { type Group, loadGroups, notScanned } from '../db/groups.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { idOf } from '../lists.ts';
import { ReplyError } from '../nntp/errors.ts';
import { droppedClasses } from '../pending/rules.ts';
import { withProvider } from '../provider/provider.ts';
import { loadBlocks } from '../releases/blocks.ts';
import type { Span } from '../releases/spans.ts';
import { nowSeconds } from '../units.ts';
import { hasDiskRoom } from './disk.ts';
import { gather } from './gather.ts';
import { UnknownGroup } from './groups.ts';
import { ingest } from './ingest.ts';
import { BATCH_ARTICLES, lengthOf, Overviews, readHeaders } from './overviews.ts';

type LostRange = Row<'lost_ranges'>;

/** The cause of a range that the operator asked for. It is always due. */
const REQUEST = 'request';
/** No range is stored under this numbering, so one that is gets found by its times. */
const BY_TIME = 0;
const RANGES_A_ROUND = 100;

function saveRanges(db: Db, ranges: LostRange[]): Promise<void> {
  return upsertRows(db, 'lost_ranges', ['cause', 'group_id', 'numbering', 'stretch'], ranges);
}

/** The causes that have marked ranges and no longer hold. */
async function liftedCauses(db: Db): Promise<string[]> {
  const { rows } = await sql<{ cause: string }>`
    with recursive causes as (
      select min(cause) as cause from lost_ranges
      union all select (select min(cause) from lost_ranges where cause > causes.cause) from causes where cause is not null)
    select cause from causes where cause is not null`.execute(db);
  if (rows.length === 0) return [];
  const causes = rows.map(({ cause }) => cause);
  const signatures = await loadSignatures(
    db,
    causes.flatMap((cause) => /^signature (.*)/.exec(cause)?.[1] ?? []),
  );
  const standing = new Set([
    ...(await droppedClasses(db)).map((klass) => `class ${klass}`),
    ...droppedAmong(await loadClasses(db)).map((klass) => `class ${klass}`),
    ...signatures.filter(({ verdict }) => verdict === 'dropped').map(({ signature }) => `signature ${signature}`),
    ...(await loadBlocks(db)).map(({ id }) => `block ${id}`),
  ]);
  return causes.filter((cause) => !standing.has(cause));
}

async function dueRanges(db: Db, groups: Group[], limit: number): Promise<LostRange[]> {
  const causes = await liftedCauses(db);
  if (causes.length === 0 || groups.length === 0) return [];
  return db
    .selectFrom('lost_ranges')
    .selectAll()
    .where('cause', 'in', causes)
    .where('group_id', 'in', groups.map(idOf))
    .limit(limit)
    .execute();
}

/** Leaves `rest` of a range to be read. One that has been marked again meanwhile stays whole. */
async function shorten(trx: Db, range: LostRange, numbering: number, [from, to]: Span): Promise<void> {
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
  await saveRanges(trx, [{ ...range, numbering, stretch, first_article: from, last_article: to }]);
}

/** Reads the first piece of a range again. */
async function sweepPiece(
  job: Job,
  overviews: Overviews,
  stored: Group,
  range: LostRange,
  size: number,
): Promise<void> {
  const { numbering, first_article, last_article, first_posted, last_posted } = range;
  const { group, spans } = await overviews.relocate(
    stored,
    numbering,
    [[first_article, last_article]],
    [first_posted, last_posted],
  );
  const [from, to] = spans[0] ?? [1, 0];
  const piece: Span = [from, Math.min(to, from + size - 1)];
  const lines = lengthOf(piece) > 0 ? await overviews.reread(group, piece) : Buffer.alloc(0);
  if (!lines) return;
  const { headers } = readHeaders(lines, piece, null);
  const { releases } = await inBatch(job, async (batch) => {
    const ingested = await ingest(batch, group, gather(headers).sittings, { revive: true });
    await shorten(batch.trx, range, group.numbering, [piece[1] + 1, to]);
    return ingested;
  });
  job.count('releases', releases);
  job.advance(headers.length);
}

async function sweepDue(job: Job, overviews: Overviews): Promise<void> {
  const groups = new Map((await loadGroups(job.db)).filter(({ active }) => active).map((group) => [group.id, group]));
  for (;;) {
    const ranges = await dueRanges(job.db, [...groups.values()], RANGES_A_ROUND);
    if (ranges.length === 0) return;
    for (const range of ranges) {
      const [group, size] = [groups.get(range.group_id), job.room(BATCH_ARTICLES)];
      if (size === 0 || !hasDiskRoom(job)) return;
      if (!group) continue;
      await sweepPiece(job, overviews, group, range, size).catch((error: unknown) => {
        if (!(error instanceof ReplyError) && !(error instanceof UnknownGroup)) throw error;
        job.warn(`sweep: ${group.name} is left for later: ${error.message}`);
        groups.delete(group.id);
      });
    }
  }
}

export interface SweepRequest {
  group: string;
  since: number;
}

async function requestedRange(db: Db, { group: name, since }: SweepRequest): Promise<LostRange> {
  const group = (await loadGroups(db)).find((known) => known.name === name && known.active);
  if (!group) throw notScanned(name);
  const times = {
    first_posted: Math.max(since, group.low_time ?? since),
    last_posted: group.high_time ?? nowSeconds(),
  };
  const articles = { first_article: group.low ?? 1, last_article: group.high ?? 0 };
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

/** Reads again the ranges that lost releases to a verdict or block that is now lifted, and any that is requested. */
export function sweep(request?: SweepRequest): Stage {
  return {
    verb: 'sweep',
    unit: 'headers',
    plansDryRun: true,
    async work(job) {
      const requested = request ? [await requestedRange(job.db, request)] : [];
      if (!job.dryRun) {
        await saveRanges(job.db, requested);
        return withProvider(job, 'header-bytes', (provider) => sweepDue(job, new Overviews(job, provider)));
      }
      const groups = (await loadGroups(job.db)).filter(({ active }) => active);
      for (const range of [...requested, ...(await dueRanges(job.db, groups, RANGES_A_ROUND))]) {
        const { cause, group_id, first_article: from, last_article: to } = range;
        const group = groups.find(({ id }) => id === group_id)!.name;
        job.note({
          text: `${group}  within ${from}–${to}  ${cause === REQUEST ? 'on request' : `lost to ${cause}`}`,
          group,
          from,
          to,
          cause,
        });
        job.advance(lengthOf([from, to]));
      }
    },
  };
}
