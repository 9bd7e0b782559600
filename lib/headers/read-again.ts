import type { Group } from '../db/groups.ts';
import { keepable } from '../formats/overview.ts';
import type { Job } from '../jobs/job.ts';
import { distinct, getOrSet, groupBy } from '../lists.ts';
import { recycle } from '../nntp/blocks.ts';
import { Draft } from '../releases/draft.ts';
import { areOwnArticles } from '../releases/posted-file.ts';
import type { Release } from '../releases/release.ts';
import { covers, gapBetween, joinSpans, lengthOf, sizeOf, type Span, within } from '../releases/spans.ts';
import { gapsOf, missingIn, type NewGap } from './gaps.ts';
import { fileIdOf, gather, type Post, type Posting } from './gather.ts';
import { UnknownGroup } from './open-group.ts';
import { BATCH_ARTICLES, type Overviews, piecesOf, readHeaders } from './overviews.ts';
import { gapTo } from './place.ts';
import { readAhead } from './read-ahead.ts';

/** Ranges this close together are fetched as one. */
const NEIGHBOUR_GAP = 300;
/** Ranges are mostly short, so it takes many at once to cover the round trips. */
const READ_AHEAD = 24;
const ARTICLES_AHEAD = 3 * BATCH_ARTICLES;

/** A pending release, and its articles as they are read a second time. */
export class Reading {
  readonly release: Release;
  /** The release with chunks. From here on, completeness is what those hold. */
  readonly draft: Draft;
  /** The numbers in its ranges that had no row. */
  readonly gaps: NewGap[] = [];
  /** Postings that are its own only if nothing better turns up: their dates may be forged, or they may be a repost. */
  private readonly doubtful: { posting: Posting; position: number; gap: number }[] = [];

  constructor(release: Release) {
    this.release = release;
    const files = release.files.map((file) => ({ ...file, seen: [], bytes: 0 }));
    this.draft = new Draft({ ...release, files, chunked: true });
    this.draft.isChanged = true;
  }

  get isEmpty(): boolean {
    return this.draft.release.files.every(({ seen }) => seen.length === 0);
  }

  /** It found fewer articles than the scan did. */
  get isShort(): boolean {
    return this.draft.release.files.some(
      ({ seen }, position) => sizeOf(seen) < sizeOf(this.release.files[position]!.seen),
    );
  }

  offer(posting: Posting, position: number): void {
    const file = this.release.files[position]!;
    const [isOwn, gap] = [areOwnArticles(file, posting.articles), gapTo(file, posting)];
    if (isOwn === null && !file.about.anyPoster && posting.poster !== this.release.poster) return;
    if (isOwn ?? gap === 0) this.take(posting, position, posting.articles);
    else if (isOwn === null)
      this.doubtful.push({ posting: { ...posting, articles: posting.articles.map(keepable) }, position, gap });
  }

  finish(): void {
    for (const { posting, position } of this.doubtful.sort((a, b) => a.gap - b.gap)) {
      const { seen } = this.release.files[position]!;
      this.take(
        posting,
        position,
        posting.articles.filter(({ part }) => covers(seen, part)),
      );
    }
  }

  private take(posting: Posting, position: number, articles: Post[]): void {
    // The scan saw more of their surroundings, so its times stand.
    for (const article of articles) article.time = this.release.files[position]!.postedAt;
    this.draft.take({ ...posting, articles }, position);
  }
}

/** Where a release is to be looked for. */
interface Sought {
  reading: Reading;
  group: Group;
  spans: Span[];
}

/** One request, and the releases that have articles in it. */
interface Fetching {
  group: Group;
  span: Span;
  wanted: Sought[];
}

/** Keys are left out, so that releases stored under older rules are still found. */
const soughtAs = (file: Pick<Posting, 'about' | 'parts'>): string => `${file.about.key}\t${fileIdOf(file)}`;

function collect({ group, span, wanted }: Fetching, lines: Buffer): void {
  const { headers } = readHeaders(lines, span);
  const sought = joinSpans(wanted.flatMap(({ spans }) => within(spans, span)));
  const byFile = groupBy(gather(headers.filter(({ number }) => covers(sought, number))).postings, soughtAs);
  const missing = missingIn([span], headers);
  for (const { reading, spans } of wanted) {
    reading.release.files.forEach((file, position) => {
      for (const posting of byFile.get(soughtAs(file)) ?? []) {
        if (posting.articles.some(({ number }) => covers(spans, number))) reading.offer(posting, position);
      }
    });
    reading.draft.pack();
    const holes = spans.flatMap((own) => within(missing, own));
    reading.gaps.push(...gapsOf(group, 'vanished', holes, reading.release.first_posted));
  }
}

async function locate(overviews: Overviews, groups: Map<number, Group>, reading: Reading): Promise<Sought[]> {
  const { ranges, first_posted, last_posted } = reading.release;
  const found: Sought[] = [];
  for (const [groupId, numbering, spans] of ranges.filter(([, , some]) => some.length > 0)) {
    const place = await overviews
      .relocate(groups.get(groupId)!, numbering, spans, [first_posted, last_posted])
      .catch((error: unknown) => {
        // One group that the server has dropped must not hold up the others' releases.
        throw error instanceof UnknownGroup ? new Error(error.message) : error;
      });
    found.push({ reading, ...place });
  }
  return found;
}

/** The requests for these ranges, neighbouring ones as one, so ordered that releases are finished one after another. */
function requestsFor(all: Sought[]): Fetching[] {
  const byReading = new Map(all.map(({ reading }): [Reading, Fetching[]] => [reading, []]));
  for (const inGroup of groupBy(all, ({ group }) => `${group.id} ${group.numbering}`).values()) {
    const joined = joinSpans(
      inGroup.flatMap(({ spans }) => spans),
      NEIGHBOUR_GAP,
    );
    for (const span of joined.flatMap((each) => [...piecesOf(each)])) {
      const wanted = inGroup.filter(({ spans }) => spans.some((own) => gapBetween(own, span) === 0));
      const request = { group: inGroup[0]!.group, span, wanted };
      for (const { reading } of wanted) getOrSet(byReading, reading, []).push(request);
    }
  }
  return distinct([...byReading.values()].flat());
}

/**
 * Reads the ranges of pending releases, and returns the readings that it finished before the time or the allowance ran
 * out. The first is finished whatever the time, so that a large release cannot be put off for ever.
 */
export async function readAgain(
  job: Job,
  overviews: Overviews,
  groups: Map<number, Group>,
  releases: Release[],
): Promise<Reading[]> {
  const readings: Reading[] = [];
  const places: Sought[] = [];
  for (const release of releases) {
    if (readings.length > 0 && job.secondsLeft <= 0) break;
    readings.push(new Reading(release));
    places.push(...(await locate(overviews, groups, readings.at(-1)!)));
  }

  const requests = requestsFor(places);
  const unread = new Set(requests);
  let [underWay, isSpent] = [0, false];
  await readAhead(
    READ_AHEAD,
    () => {
      const isLate = job.secondsLeft <= 0 && requests[0]?.wanted[0]?.reading !== readings[0];
      const request = isSpent || isLate || underWay >= ARTICLES_AHEAD ? undefined : requests.shift();
      if (request) underWay += lengthOf(request.span);
      return Promise.resolve(request ?? null);
    },
    ({ group, span }) => overviews.reread('finishing', group, span),
    (request, lines) => {
      underWay -= lengthOf(request.span);
      isSpent ||= !lines;
      if (!lines) return;
      unread.delete(request);
      collect(request, lines);
      recycle(lines);
    },
  );
  const unfinished = new Set([...unread].flatMap(({ wanted }) => wanted.map(({ reading }) => reading)));
  const finished = readings.filter((reading) => !unfinished.has(reading));
  for (const reading of finished) reading.finish();
  return finished;
}
