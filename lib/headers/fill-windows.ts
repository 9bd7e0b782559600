import type { Group } from '../db/groups.ts';
import { enterSection } from '../db/transaction.ts';
import type { Job } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { PAUSE_SECONDS } from '../merge/rule.ts';
import { hashKey, type Release } from '../releases/release.ts';
import { hullOf, joinSpans, lengthOf, sizeOf, type Span } from '../releases/spans.ts';
import { sift, sortShreds } from '../shreds/sort.ts';
import { MINUTE } from '../units.ts';
import { type FurtherGroup, widened } from './further.ts';
import { gather, type Posting } from './gather.ts';
import { ingest } from './ingest.ts';
import { piecesOf } from './overviews.ts';

/** In a busy group, only this much is read on each side of the files that have holes. */
const NARROW_MARGIN = MINUTE;

/** Where in a provider's own numbering a release's missing articles would be. */
function windowOf(further: FurtherGroup, { first_posted, last_posted, files }: Release): Promise<Span> {
  const holed = files.filter(({ seen, parts }) => sizeOf(seen) < parts);
  const times = (holed.length > 0 ? holed : files).map(({ postedAt, lastAt }): Span => [postedAt, lastAt]);
  return further.windowOf(widened([first_posted, last_posted], PAUSE_SECONDS), widened(hullOf(times), NARROW_MARGIN));
}

/**
 * Tells the postings that may be of these releases. Each file of a scattered upload has a key of its own, so any unnamed
 * file of its poster and total may be one more. That is for the merge rules to prove.
 */
function mayBeOf(releases: Release[]): (posting: Posting) => boolean {
  const keys = new Set(releases.map(({ key }) => key.toString('hex')));
  const scattered = releases.filter(({ merged_into }) => merged_into !== null);
  const counters = new Set(scattered.map(({ file_total, poster }) => `${file_total} ${poster}`));
  return ({ key, about, poster }) =>
    keys.has(hashKey(key).toString('hex')) ||
    (about.name === null && counters.has(`${about.fileTotal ?? 0} ${poster}`));
}

/**
 * Reads a further provider's headers from the times of these releases, and adds what the releases lack. Returns the
 * releases that it got to before the time or the allowance ran out.
 */
export async function fillFrom(job: Job, further: FurtherGroup, group: Group, releases: Release[]): Promise<Release[]> {
  const windows = await Promise.all(releases.map((release) => windowOf(further, release)));
  const isWanted = mayBeOf(releases);

  const spans = joinSpans(windows.filter((span) => lengthOf(span) > 0));
  const firstEnd = Math.min(...windows.map(([, to]) => to));
  for (const span of spans.flatMap((each) => [...piecesOf(each)])) {
    // One release is finished whatever the time, so that a large one cannot be put off for ever.
    const isLate = span[0] > firstEnd && job.secondsLeft <= 0;
    const headers = isLate ? null : await further.read(span);
    if (!headers) return releases.filter((_, index) => windows[index]![1] < span[0]);
    const own = gather(sortShreds(sift(headers)).ordinary).postings.filter(isWanted);
    const arrivals = own.map((posting) => ({ posting, group }));
    await inBatch(job, async (batch) => {
      await enterSection(batch.trx, 'ingest');
      await ingest(batch, arrivals, { further: true });
    });
  }
  return releases;
}
