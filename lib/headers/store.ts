import type { DailyCounter } from '../db/counters.ts';
import type { Group } from '../db/groups.ts';
import { enterSection } from '../db/transaction.ts';
import { takeShreds } from '../derive/stretches.ts';
import type { Header } from '../formats/overview.ts';
import { isSpotGroup, takeSpots } from '../intake/spots.ts';
import type { Batch } from '../learning/batch.ts';
import { partition, sumOf } from '../lists.ts';
import { gather, type Gathered, type Posting } from './gather.ts';
import { ingest } from './ingest.ts';
import type { Arrival } from './place.ts';

/** Headers of one group that are ready to be stored. */
export interface Prepared {
  group: Group;
  headers: Header[];
  /** Holds unless some of them turn out to be shreds. */
  gathered: Gathered | null;
}

/** Shreds are of no series. */
const FEW_LONE = 0.1;

/** Does what can be done before a transaction begins, unless it looks as if it would have to be done again. */
export function prepare(group: Group, headers: Header[]): Prepared {
  const seemsOrdinary =
    !isSpotGroup(group) && headers.reduce((lone, { series }) => lone + (series ? 0 : 1), 0) < FEW_LONE * headers.length;
  return { group, headers, gathered: seemsOrdinary ? gather(headers) : null };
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
  // A sweep may be reading the same headers, and two jobs must not both start a release for one upload.
  await enterSection(batch.trx, 'ingest');
  for (const { group, headers, gathered } of all) {
    const daily = (name: DailyCounter, value: number): void => batch.counters.daily(name, again ? 0 : value, group.id);
    daily('headers', headers.length);
    if (isSpotGroup(group)) {
      counts.spots += (await takeSpots(batch, group, headers, { again })).taken;
      continue;
    }
    const { ordinary, shredded, hopeless } = await takeShreds(batch, group, headers, { revive: again });
    const { postings, skipped } = gathered && ordinary.length === headers.length ? gathered : gather(ordinary);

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
