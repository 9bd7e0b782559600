import type { Group } from '../db/groups.ts';
import { enterSection } from '../db/transaction.ts';
import type { Job } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import type { Provider } from '../provider/provider.ts';
import { hashKey, type Release } from '../releases/release.ts';
import { hullOf, joinSpans, lengthOf, sizeOf, type Span } from '../releases/spans.ts';
import { MINUTE } from '../units.ts';
import { gather, PAUSE_SECONDS } from './gather.ts';
import { ingest } from './ingest.ts';
import { type Locator, locatorOf } from './locate.ts';
import { readAround } from './narrow.ts';
import { headersIn, LINE_BYTES, piecesOf } from './overviews.ts';
import { NO_EDGES } from './times.ts';

/** No release is worth more headers than this at one try. */
const MAX_ARTICLES = 200_000;
/** In a busy group, only this much is read on each side of the files that have holes. */
const NARROW_MARGIN = MINUTE;

const widened = ([from, until]: Span, seconds: number): Span => [from - seconds, until + seconds];

/** Where in a provider's own numbering a release's missing articles would be. */
async function windowOf(locator: Locator, { first_posted, last_posted, files }: Release): Promise<Span> {
  let span = await locator.between(widened([first_posted, last_posted], PAUSE_SECONDS));
  if (lengthOf(span) > MAX_ARTICLES) {
    const holed = files.filter(({ seen, parts }) => sizeOf(seen) < parts);
    const times = (holed.length > 0 ? holed : files).map(({ postedAt, lastAt }): Span => [postedAt, lastAt]);
    span = await locator.between(widened(hullOf(times), NARROW_MARGIN));
  }
  return [span[0], Math.min(span[1], span[0] + MAX_ARTICLES - 1)];
}

/**
 * Reads a further provider's headers from the times of these releases, and adds what the releases lack. Its article
 * numbers are never stored. Returns the releases that it got to before the time or the allowance ran out.
 */
export async function fillFrom(job: Job, provider: Provider, group: Group, releases: Release[]): Promise<Release[]> {
  const { allowance } = provider;
  // The search for the windows is small, but not free.
  if ((await allowance.grant('finishing', 1, LINE_BYTES)) === 0) return [];
  allowance.arrived('finishing', LINE_BYTES);
  const locator = await locatorOf(await provider.client(), group.name);
  if (!locator || lengthOf(locator.marks) <= 0) return releases;
  const windows = await Promise.all(releases.map((release) => windowOf(locator, release)));
  const keys = new Set(releases.map(({ key }) => key.toString('hex')));

  const spans = joinSpans(windows.filter((span) => lengthOf(span) > 0));
  const firstEnd = Math.min(...windows.map(([, to]) => to));
  for (const span of spans.flatMap((each) => [...piecesOf(each)])) {
    // One release is finished whatever the time, so that a large one cannot be put off for ever.
    const wanted = span[0] > firstEnd && job.secondsLeft <= 0 ? 0 : lengthOf(span);
    const granted = wanted && (await allowance.grant('finishing', wanted, LINE_BYTES));
    allowance.arrived('finishing', granted * LINE_BYTES);
    if (granted < lengthOf(span)) return releases.filter((_, index) => windows[index]![1] < span[0]);
    const { lines } = await readAround(locator.fetch, span, locator.marks);
    const { headers } = headersIn(lines, span);
    await locator.repairTimes(headers, span, NO_EDGES);
    const own = gather(headers).postings.filter(({ key }) => keys.has(hashKey(key).toString('hex')));
    const arrivals = own.map((posting) => ({ posting, group }));
    await inBatch(job, async (batch) => {
      await enterSection(batch.trx, 'ingest');
      await ingest(batch, arrivals, { fillOnly: true });
    });
  }
  return releases;
}
