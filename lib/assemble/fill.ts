// What a further provider has of the files that were walked with gaps, or left out.
import type { Group } from '../db/groups.ts';
import type { Header } from '../formats/overview.ts';
import { type FurtherGroup, inFurtherGroup, widened } from '../headers/further.ts';
import { piecesOf } from '../headers/overviews.ts';
import type { Provider } from '../provider/provider.ts';
import { gapBetween, hullOf, type Span } from '../releases/spans.ts';
import type { WalkedFile } from '../shreds/answers.ts';
import { burstsOf, QUIET_SECONDS } from '../shreds/bursts.ts';
import type { Shred } from '../shreds/shred.ts';
import { sift, sortShreds } from '../shreds/sort.ts';
import { BACKDATED_SECONDS } from '../shreds/stamps.ts';
import { inStream } from './read.ts';

type ByArticle = Map<string, WalkedFile>;

const idsOf = ({ parts }: WalkedFile): string[] => parts.map(({ shred }) => shred.header.messageId);
const byArticle = (files: WalkedFile[]): ByArticle =>
  new Map(files.flatMap((file) => idsOf(file).map((id) => [id, file])));
const sameAmong = (others: ByArticle, file: WalkedFile): WalkedFile | undefined =>
  idsOf(file)
    .map((id) => others.get(id))
    .find(Boolean);
const hasGaps = ({ parts, answer }: WalkedFile): boolean => parts.length < answer.total;

/** The provider's shreds of the same stream and time. */
async function shredsBeside(further: FurtherGroup, own: Shred[]): Promise<Shred[]> {
  const times = hullOf(own.map(({ time }): Span => [time, time]));
  const narrow = widened(times, QUIET_SECONDS);
  // In a quiet group, dates that are set back can mislead the search.
  const isBackdated = own.some(({ header, time }) => header.time < time - QUIET_SECONDS);
  const wide = isBackdated ? widened(times, BACKDATED_SECONDS) : narrow;
  const pieces: Header[][] = [];
  for (const span of piecesOf(await further.windowOf(wide, narrow))) {
    const headers = await further.read(span);
    if (!headers) break;
    pieces.push(inStream(headers, own[0]!.stream).map(({ header }) => header));
  }
  const bursts = burstsOf(sortShreds(sift(pieces.flat())).shreds);
  return bursts.filter(({ from, until }) => gapBetween([from, until], narrow) === 0).flatMap(({ shreds }) => shreds);
}

/** Stamps put two providers' shreds in one order, as article numbers cannot. */
function withStamped(theirs: Shred[], own: Shred[]): Shred[] {
  const known = new Set(theirs.map(({ header }) => header.messageId));
  return theirs.concat(own.filter(({ stamp, header }) => stamp !== null && !known.has(header.messageId)));
}

/** Two walks of one file as one. Only counters give both the same numbers, so with stamps the fuller one holds. */
function unite(one: WalkedFile, other: WalkedFile): WalkedFile {
  const [fuller, { parts: rest }] = other.parts.length > one.parts.length ? [other, one] : [one, other];
  const taken = new Set(fuller.parts.map(({ part }) => part));
  const parts = fuller.parts.concat(rest.filter(({ part, shred }) => shred.stamp === null && !taken.has(part)));
  return { answer: fuller.answer, parts: parts.sort((a, b) => a.part - b.part) };
}

/**
 * The `files` that were proven among `shreds`, with what a walk of the provider's headers adds: articles, and whole
 * files. A provider that fails adds nothing.
 */
export async function fillGaps(
  provider: Provider,
  { group, shreds }: { group: Group; shreds: Shred[] },
  files: WalkedFile[],
  walk: (shreds: Shred[]) => Promise<WalkedFile[]>,
): Promise<WalkedFile[]> {
  const done = byArticle(files.filter((file) => !hasGaps(file)));
  const own = shreds.filter(({ header }) => !done.has(header.messageId));
  if (own.length === 0) return files;
  const beside = await inFurtherGroup(provider, group, (further) => shredsBeside(further, own));
  if (typeof beside === 'string' || beside.length === 0) return files;
  const walked = await walk(withStamped(beside, own));
  const [ours, theirs] = [byArticle(files), byArticle(walked)];
  const filled = files.map((file) => {
    const same = hasGaps(file) && sameAmong(theirs, file);
    return same ? unite(file, same) : file;
  });
  return filled.concat(walked.filter((file) => !hasGaps(file) && !sameAmong(ours, file)));
}
