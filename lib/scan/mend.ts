import type { Db } from '../db/schema.ts';
import { type DueGap, dueGaps, gapsOf, holesOf, missingIn, shrinkGap } from '../headers/gaps.ts';
import type { Overview } from '../headers/narrow.ts';
import type { OpenGroup } from '../headers/open-group.ts';
import { BATCH_ARTICLES, headersIn, type Overviews } from '../headers/overviews.ts';
import { readAhead } from '../headers/read-ahead.ts';
import { prepare } from '../headers/store.ts';
import { NO_EDGES } from '../headers/times.ts';
import type { Job } from '../jobs/job.ts';
import { markMoved } from '../learning/lost-ranges.ts';
import { covers, lengthOf, type Span, within, without } from '../releases/spans.ts';
import type { Writer } from './writer.ts';

const GAPS_A_SCAN = 2000;
const READ_AHEAD = 256;

/** One more try at a gap. A long one is asked for from its start, and its other holes wait. */
interface Retry {
  gap: DueGap;
  open: OpenGroup;
  span: Span;
}

async function harvest(
  overviews: Overviews,
  writer: Writer,
  { gap, open, span }: Retry,
  { lines, refused, error }: Overview,
): Promise<void> {
  const { group, locator } = open;
  const holes = holesOf(gap);
  const all = headersIn(lines, span).headers;
  const headers = all.filter(({ number }) => covers(holes, number));
  if (headers.length > 0) {
    await locator.repairTimes(all, span, NO_EDGES);
    await overviews.corpus?.save(group, span, lines);
  }
  const missing = missingIn(within(holes, span), headers);
  const stillRefused = refused.flatMap((some) => within(missing, some));
  const unasked = holes.flatMap((hole) => without(hole, [span]));
  const isRefusal = gap.cause === 'refused';
  const rest = isRefusal ? stillRefused : missing.flatMap((hole) => without(hole, refused));
  await writer.add({
    ...prepare(group, headers),
    lines,
    unparsable: 0,
    gaps: [
      ...gapsOf(group, 'refused', isRefusal ? [] : stillRefused, gap.posted_at, error),
      ...gapsOf(group, gap.cause, unasked, gap.posted_at, gap.error),
    ],
    progress: (trx: Db) => shrinkGap(trx, gap, rest),
  });
}

/** The gaps to ask for. Those that have expired on the server are dropped, and those of an old numbering go to `sweep`. */
async function retriesFor({ db }: Job, opened: OpenGroup[]): Promise<Retry[]> {
  const byId = new Map(opened.map((open) => [open.group.id, open]));
  const retries: Retry[] = [];
  for (const gap of await dueGaps(db, GAPS_A_SCAN)) {
    const open = byId.get(gap.group_id);
    if (!open?.marks) continue;
    const isMoved = gap.numbering !== open.group.numbering;
    if (isMoved && gap.cause !== 'vanished') await markMoved(db, gap);
    if (isMoved || gap.last_article < open.marks[0]) await shrinkGap(db, gap, []);
    else
      retries.push({
        gap,
        open,
        span: [gap.first_article, Math.min(gap.last_article, gap.first_article + BATCH_ARTICLES - 1)],
      });
  }
  return retries;
}

/** Asks the server, never the corpus, for the gaps that are due. */
export async function mendGaps(job: Job, overviews: Overviews, writer: Writer, opened: OpenGroup[]): Promise<void> {
  const retries = await retriesFor(job, opened);
  let underWay = 0;
  await readAhead(
    READ_AHEAD,
    async () => {
      if (retries.length === 0 || underWay >= BATCH_ARTICLES || job.room(1) === 0) return null;
      const retry = retries.shift()!;
      const afforded = await overviews.afford('headers', lengthOf(retry.span));
      underWay += afforded;
      return afforded > 0 ? { ...retry, span: [retry.span[0], retry.span[0] + afforded - 1] satisfies Span } : null;
    },
    ({ open, span }) => writer.guarded(open.group, () => overviews.fetch('headers', open, span, lengthOf(span))),
    async (retry, overview) => {
      underWay -= lengthOf(retry.span);
      if (overview) await harvest(overviews, writer, retry, overview);
    },
  );
}
