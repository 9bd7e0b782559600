import type { Header } from '../formats/overview.ts';
import { groupBy, partition } from '../lists.ts';
import { isRandom } from '../names/random.ts';
import { type Burst, burstsOf, type Extent, extentOf, isAtSameTime, touches } from './bursts.ts';
import { domainOf, readShred, type Shred } from './shred.ts';

export interface Sorted {
  ordinary: Header[];
  /** Those whose headers show an order, in order of arrival. */
  shreds: Shred[];
  /** How many others there are. */
  hopeless: number;
}

/** Chance does not give this many ordinary files one total and one article each, side by side. */
const MIN_WITNESSES = 8;
/** Whole files of one article can be of one size, so it takes more of those. */
const MIN_FALSE_SINGLES = 32;
/** No poster cuts files into smaller articles, and no text is as long. */
const MIN_FULL_BYTES = 50_000;
/** Full articles differ by less than this share. */
const SAME_SIZE = 0.01;
/** With many connections, an article arrives up to this many places from its own. */
export const DISORDER = 40;
/** A shorter word over a small article may be the subject of a text. */
const MIN_WORD_LENGTH = 16;
/** Where more than this share of a total's subjects recur, the rest are files of which only one article is here. */
const MAX_RECURRING = 0.1;

const partsOf = (shreds: Shred[]): number[] => [...new Set(shreds.map(({ part }) => part))].sort((a, b) => a - b);

const looksRandom = (shreds: Shred[]): boolean =>
  shreds.slice(0, MIN_WITNESSES).filter(({ word }) => isRandom(word)).length > MIN_WITNESSES / 2;

function areFullSize(shreds: Shred[], least: number): boolean {
  const sizes = shreds.map(({ header }) => header.bytes).sort((a, b) => a - b);
  const median = sizes[sizes.length >> 1]!;
  const alike = sizes.filter((size) => Math.abs(size - median) <= SAME_SIZE * median).length;
  return median >= MIN_FULL_BYTES && alike >= Math.max(least, sizes.length / 2);
}

/** Whether articles that claim one total, each under a subject of its own, can only be shreds. */
function areShreds(shreds: Shred[]): boolean {
  if (shreds.length < MIN_WITNESSES) return false;
  const parts = partsOf(shreds);
  const isRun = parts.length >= MIN_WITNESSES && parts.at(-1)! - parts[0]! < parts.length + DISORDER;
  const least = shreds[0]!.total === 1 ? MIN_FALSE_SINGLES : MIN_WITNESSES;
  return (isRun || (parts.at(-1) === 1 && areFullSize(shreds, least))) && looksRandom(shreds);
}

/** Whether most of a file's articles are there. What is left of an ordinary file in one group or batch is less. */
const isMostOfFile = (shreds: Shred[]): boolean => 2 * shreds.length > shreds[0]!.total;

function countsOf(texts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** What a tool either keeps for all its articles or makes anew for each. */
const TRAITS = [({ header }: Shred): string => header.poster, domainOf];
const isHex = ({ word }: Shred): boolean => /^[\da-f]+$/i.test(word);

/** Those of `others` that have the looks of the same poster's work. */
function likeProven(proven: Shred[], others: Shred[]): Shred[] {
  if (others.length === 0) return others;
  const alike =
    proven.length > 0 ? others.filter((shred) => proven.some((known) => isHex(known) === isHex(shred))) : others;
  return TRAITS.slice(0, proven.length > 0 ? undefined : 1).reduce((left, traitOf) => {
    const [usual, own] = [countsOf(proven.map(traitOf)), countsOf(others.map(traitOf))];
    const isMadeAnew = proven.length === 0 || [...usual.values()].includes(1);
    return left.filter((shred) => usual.has(traitOf(shred)) || (isMadeAnew && own.get(traitOf(shred)) === 1));
  }, alike);
}

/** By total, the articles whose subjects occur once. A total whose subjects mostly recur is an ordinary upload's. */
function loneByTotal(shreds: Shred[], isRecurring: (shred: Shred) => boolean): Shred[][] {
  return [...groupBy(shreds, ({ total }) => total).values()].flatMap((ofTotal) => {
    const [recurring, lone] = partition(ofTotal, isRecurring);
    return recurring.length > MAX_RECURRING * lone.length ? [] : [lone];
  });
}

/**
 * The shreds of a burst in which every subject has a counter. One such header proves nothing: it takes a file's worth
 * of witnesses, here or in a `known` stretch. Small files such as the par2 index go with those, if they were posted
 * at the same time and look the same.
 */
function provenIn({ shreds }: Burst, isRecurring: (shred: Shred) => boolean, known: Extent[]): Shred[] {
  const proven = loneByTotal(shreds, isRecurring).filter(areShreds).flat();
  const times = [...burstsOf(proven), ...known];
  if (times.length === 0) return [];
  const isProven = new Set(proven);
  const beside = shreds.filter(
    (shred) => !isProven.has(shred) && times.some((extent) => isAtSameTime(extent, extentOf(shred))),
  );
  return [...proven, ...loneByTotal(likeProven(proven, beside), isRecurring).filter(isMostOfFile).flat()];
}

/** A subject that is nothing but a word names no file, so it is no ordinary binary whatever its neighbours are. */
const isBareShred = ({ stamp, word, header }: Shred): boolean =>
  stamp !== null || word.length >= MIN_WORD_LENGTH || header.bytes >= MIN_FULL_BYTES;

/** Sorts the shreds out of a group's headers. `known` are the stretches that these headers may be going on with. */
export function sortShreds(headers: Header[], known: Extent[] = []): Sorted {
  const read = headers.map(readShred);
  const counted = read.filter((shred): shred is Shred => shred !== null && shred.total > 0);
  const subjects = countsOf(counted.map(({ word }) => word));
  const isRecurring = ({ word }: Shred): boolean => subjects.get(word)! > 1;

  const isOrdered = new Map<Shred, boolean>();
  for (const burst of burstsOf(counted)) {
    const before = known.filter((extent) => touches(extent, burst));
    const proven = provenIn(burst, isRecurring, before);
    const showsOrder = proven.some(({ part, stamp }) => stamp !== null || part > 1) || before.length > 0;
    for (const shred of proven) isOrdered.set(shred, showsOrder);
  }

  const sorted: Sorted = { ordinary: [], shreds: [], hopeless: 0 };
  read.forEach((shred, index) => {
    const isBare = shred?.total === 0 && isBareShred(shred);
    const hasOrder = isBare ? shred.stamp !== null : isOrdered.get(shred!);
    if (hasOrder === undefined) sorted.ordinary.push(headers[index]!);
    else if (hasOrder) sorted.shreds.push(shred!);
    else sorted.hopeless++;
  });
  return sorted;
}
