import { type Group, loadGroups } from '../db/groups.ts';
import type { Job } from '../jobs/job.ts';
import { groupBy } from '../lists.ts';
import { type ArticlesByFile, type Chunk, packChunk } from '../releases/chunks.ts';
import { FileList } from '../releases/file-list.ts';
import { inPartOrder, markSeen, type PostedFile } from '../releases/posted-file.ts';
import { keyText, type Release } from '../releases/release.ts';
import { covers, joinSpans, type Span } from '../releases/spans.ts';
import { gather, type Posting } from './gather.ts';
import { UnknownGroup } from './open-group.ts';
import { type Overviews, piecesOf, readHeaders } from './overviews.ts';
import { readAhead } from './read-ahead.ts';

/** A pending release's articles, read a second time. */
export interface Reading {
  release: Release;
  /** For each of its files, what was there. */
  found: Pick<PostedFile, 'seen' | 'bytes' | 'postedAt'>[];
  chunks: Chunk[];
}

interface Wanted {
  reading: Reading;
  list: FileList<PostedFile>;
  group: Group;
  spans: Span[];
}

/** Ranges this close together are fetched as one. */
const NEIGHBOUR_GAP = 300;
/** Ranges are mostly short, so it takes many at once to cover the round trips. */
const READ_AHEAD = 24;

/** Takes a release's own articles out of a posting under its key. Its ranges tell it from a repost. */
function collect({ reading, list, spans }: Wanted, posting: Posting): void {
  if (posting.list.files.some((file) => list.clashesWith(file))) return;
  const files: ArticlesByFile = new Map();
  for (const file of posting.list.files) {
    const position = list.positionOf(file);
    if (position === undefined) continue;
    const own = [...file.posts.values()].filter(({ number }) => covers(spans, number));
    const kept = markSeen(reading.found[position]!, own);
    if (kept.length > 0) files.set(position, [...(files.get(position) ?? []), ...kept].sort(inPartOrder));
  }
  if (files.size > 0) reading.chunks.push({ releaseId: reading.release.id, data: packChunk(files) });
}

async function locate(job: Job, overviews: Overviews, readings: Reading[]): Promise<Wanted[]> {
  const groups = new Map((await loadGroups(job.db)).map((group) => [group.id, group]));
  const wanted: Wanted[] = [];
  for (const reading of readings) {
    const { ranges, files, first_posted, last_posted } = reading.release;
    for (const [groupId, numbering, spans] of ranges.filter(([, , some]) => some.length > 0)) {
      const place = await overviews
        .relocate(groups.get(groupId)!, numbering, spans, [first_posted, last_posted])
        .catch((error: unknown) => {
          // One group that the server has dropped must not hold up the others' releases.
          throw error instanceof UnknownGroup ? new Error(error.message) : error;
        });
      wanted.push({ reading, list: new FileList(files), ...place });
    }
  }
  return wanted;
}

/** Reads the ranges of pending releases, neighbouring ones once. Null if today's allowance ran out first. */
export async function readAgain(job: Job, overviews: Overviews, releases: Release[]): Promise<Reading[] | null> {
  const readings = releases.map((release) => ({
    release,
    found: release.files.map(() => ({ seen: [], bytes: 0, postedAt: Infinity })),
    chunks: [],
  }));
  const byGroup = groupBy(await locate(job, overviews, readings), ({ group }) => `${group.id} ${group.numbering}`);
  const requests = [...byGroup.values()].flatMap((inGroup) => {
    // The key is made afresh, so that releases stored under older name rules are still found.
    const byKey = groupBy(inGroup, ({ reading: { release } }) => keyText(release.files[0]!.about, release.poster));
    const wanted = inGroup.flatMap(({ spans }) => spans);
    const pieces = joinSpans(wanted, NEIGHBOUR_GAP).flatMap((span) => [...piecesOf(span)]);
    return pieces.map((span) => ({ group: inGroup[0]!.group, span, byKey }));
  });

  let isCut = false;
  await readAhead(
    READ_AHEAD,
    () => Promise.resolve(isCut ? null : (requests.shift() ?? null)),
    ({ group, span }) => overviews.reread('finishing', group, span),
    ({ span, byKey }, lines) => {
      isCut ||= !lines;
      for (const posting of lines ? gather(readHeaders(lines, span, null).headers).postings : []) {
        for (const wanted of byKey.get(posting.key) ?? []) collect(wanted, posting);
      }
    },
  );
  return isCut ? null : readings;
}
