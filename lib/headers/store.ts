import type { DailyCounter } from '../db/counters.ts';
import type { Group } from '../db/groups.ts';
import { takeShreds } from '../derive/stretches.ts';
import type { Header } from '../formats/overview.ts';
import { isSpotGroup, takeSpots } from '../intake/spots.ts';
import type { Batch } from '../learning/batch.ts';
import { partition, sumOf } from '../lists.ts';
import { readShred } from '../shreds/shred.ts';
import { gather, type Gathered, type Posting } from './gather.ts';
import { ingest } from './ingest.ts';
import type { Arrival } from './place.ts';

/** Headers of one group that are ready to be stored. */
export interface Prepared {
  group: Group;
  count: number;
  /** Gathered already, unless it takes the store to tell which of them are ordinary. */
  content: Header[] | Gathered;
}

/** Whether a subject has a shred's form does not hang on its part number. */
const mayHoldShreds = (headers: Header[]): boolean =>
  headers.some(
    (header, index) =>
      !(index > 0 && header.series && header.series === headers[index - 1]!.series) && readShred(header),
  );

/** Does all that can be done before a transaction begins. */
export function prepare(group: Group, headers: Header[]): Prepared {
  const isOrdinary = !isSpotGroup(group) && !mayHoldShreds(headers);
  return { group, count: headers.length, content: isOrdinary ? gather(headers) : headers };
}

const articlesIn = (postings: Posting[]): number => sumOf(postings, ({ articles }) => articles.length);

/**
 * The one way in which headers reach the store: as spots, as stretches of shreds, or as releases. Returns counts for
 * the job's report. Headers that are read `again` are not counted for the day, and revive what was discarded.
 */
export async function storeHeaders(
  batch: Batch,
  all: Prepared[],
  { again = false } = {},
): Promise<Record<string, number>> {
  const counts = { skipped: 0, spots: 0, shreds: 0 };
  const arrivals: Arrival[] = [];
  for (const { group, count, content } of all) {
    const daily = (name: DailyCounter, value: number): void => batch.counters.daily(name, again ? 0 : value, group.id);
    daily('headers', count);
    const headers = Array.isArray(content) ? content : [];
    if (isSpotGroup(group)) {
      counts.spots += (await takeSpots(batch, group, headers, { again })).taken;
      continue;
    }
    const { ordinary, shredded, hopeless } = await takeShreds(batch, group, headers, { revive: again });
    const { postings, skipped } = Array.isArray(content) ? gather(ordinary) : content;

    const [plain, hidden] = partition(postings, ({ about }) => about.name !== null);
    daily('plain-articles', articlesIn(plain));
    daily('obfuscated-articles', articlesIn(hidden));
    daily('shredded-articles', shredded);
    daily('hopeless-articles', hopeless);
    daily('skipped', skipped);
    counts.skipped += skipped;
    counts.shreds += shredded + hopeless;
    for (const posting of postings) arrivals.push({ posting, group });
  }
  return { ...(await ingest(batch, arrivals, { revive: again })), ...counts };
}
