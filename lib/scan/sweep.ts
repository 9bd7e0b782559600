import { type Group, loadGroups } from '../db/groups.ts';
import { gapsOf, saveGaps } from '../headers/gaps.ts';
import type { Overview } from '../headers/narrow.ts';
import { UnknownGroup } from '../headers/open-group.ts';
import { BATCH_ARTICLES, headersIn, Overviews } from '../headers/overviews.ts';
import { prepare, storeHeaders } from '../headers/store.ts';
import { areInOrder, NO_EDGES } from '../headers/times.ts';
import { hasDiskRoom } from '../jobs/disk.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { inBatch } from '../learning/batch.ts';
import {
  dueRanges,
  type LostRange,
  REQUEST,
  requestedRange,
  saveRequest,
  shorten,
  type SweepRequest,
} from '../learning/lost-ranges.ts';
import { ReplyError } from '../nntp/errors.ts';
import { withProviders } from '../provider/providers.ts';
import { lengthOf, type Span } from '../releases/spans.ts';

const RANGES_A_ROUND = 100;

const NOTHING: Overview = { lines: Buffer.alloc(0), refused: [], error: null };

/** A sweep on request is after rows that the scan did not get, so it goes to the server, and mends the corpus. */
async function read(overviews: Overviews, group: Group, span: Span, cause: string): Promise<Overview | null> {
  const kept = cause === REQUEST ? null : await overviews.corpus?.read(group, span);
  if (kept) return { ...NOTHING, lines: kept };
  const overview = await overviews.refetch('backfill', group, span);
  if (overview && cause === REQUEST) await overviews.corpus?.save(group, span, overview.lines);
  return overview;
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
  const overview = lengthOf(piece) > 0 ? await read(overviews, group, piece, range.cause) : NOTHING;
  if (!overview) return;
  const { headers } = headersIn(overview.lines, piece);
  // Dates that lie where the range was marked need no witnesses, and so no server.
  const previous = Math.min(last_posted, Math.max(first_posted, headers[0]?.time ?? 0));
  if (!areInOrder(headers, { previous, next: null }))
    await (await overviews.open(group)).locator.repairTimes(headers, piece, NO_EDGES);
  const prepared = prepare(group, headers);
  const { releases = 0 } = await inBatch(job, async (batch) => {
    const counts = await storeHeaders(batch, [prepared], { again: true });
    await saveGaps(
      batch.trx,
      gapsOf(group, 'refused', overview.refused, headers[0]?.time ?? first_posted, overview.error),
    );
    await shorten(batch.trx, range, group.numbering, [piece[1] + 1, to]);
    return counts;
  });
  job.count('releases', releases);
  job.advance(headers.length);
}

async function sweepDue(job: Job, overviews: Overviews): Promise<void> {
  const groups = new Map((await loadGroups(job.db)).filter(({ active }) => active).map((group) => [group.id, group]));
  for (;;) {
    const ranges = await dueRanges(job, [...groups.values()], RANGES_A_ROUND);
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

async function describe(job: Job, requested: LostRange[]): Promise<void> {
  const groups = (await loadGroups(job.db)).filter(({ active }) => active);
  const due = await dueRanges(job, groups, RANGES_A_ROUND);
  const kept = due.filter(
    ({ cause, group_id }) => cause !== REQUEST || !requested.some((range) => range.group_id === group_id),
  );
  for (const { cause, group_id, first_article: from, last_article: to } of [...requested, ...kept]) {
    const group = groups.find(({ id }) => id === group_id)!.name;
    const text = `${group}  within ${from}–${to}  ${cause === REQUEST ? 'on request' : `lost to ${cause}`}`;
    job.note({ text, group, from, to, cause });
    job.advance(lengthOf([from, to]));
  }
}

/** Reads again the ranges that lost releases to a verdict or block that is now lifted, and any that are requested. */
export function sweep(requests: SweepRequest[] = []): Stage {
  return {
    verb: 'sweep',
    unit: 'headers',
    plansDryRun: true,
    async work(job) {
      const requested = await Promise.all(requests.map((request) => requestedRange(job.db, request)));
      if (job.dryRun) return describe(job, requested);
      for (const range of requested) await saveRequest(job.db, range);
      await withProviders(job, 'overviews', async (providers) => {
        const overviews = new Overviews(job, providers);
        await sweepDue(job, overviews);
        if (requested.length > 0) await overviews.corpus?.trim(job.settings.corpusBytes);
      });
    },
  };
}
