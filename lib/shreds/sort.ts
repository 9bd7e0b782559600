import type { Header } from '../formats/overview.ts';
import { burstsOf, type Extent, QUIET_SECONDS, touches } from './bursts.ts';
import { readShred, type Shred } from './shred.ts';
import { provenAmong } from './witnesses.ts';

export interface Sorted {
  ordinary: Header[];
  /** Those whose headers show an order, in order of arrival. */
  shreds: Shred[];
  /** How many others there are. */
  hopeless: number;
}

/** Headers after a first look, which needs nothing but them. */
export interface Sifted {
  /** In order of arrival, without those that are hopeless whatever their neighbours are. */
  left: (Shred | Header)[];
  hopeless: number;
  /** Those of the `left` that have a part counter, and the words that stand in more than one of their subjects. */
  counted: Shred[];
  recurring: Set<string>;
  /** Whether any of the `left` may be a shred. */
  hasCandidates: boolean;
}

/** So many articles under one subject are enough to show their neighbours that such subjects recur. */
const READ_OF_SERIES = 8;

const SLOTS_A_WORD = 32;

/** Hashing whole words would be a fifth of the sorting. Few random words agree even in these four characters. */
function sampleOf(word: string): number {
  const { length } = word;
  const sample =
    word.charCodeAt(0) |
    (word.charCodeAt(length >> 2) << 8) |
    (word.charCodeAt(length >> 1) << 16) |
    (word.charCodeAt(length - 1) << 24);
  return Math.imul(sample, 0x9e3779b1) >>> 2;
}

function recurringWords(shreds: Shred[]): Set<string> {
  if (shreds.length === 0) return new Set();
  const slots = new Uint8Array(SLOTS_A_WORD * shreds.length);
  const taken = shreds.map(({ word }) => sampleOf(word) % slots.length);
  for (const slot of taken) slots[slot] = slots[slot] ? 2 : 1;
  const [seen, recurring] = [new Set<string>(), new Set<string>()];
  shreds.forEach(({ word }, at) => {
    if (slots[taken[at]!]! > 1 && seen.size === seen.add(word).size) recurring.add(word);
  });
  return recurring;
}

/** Notes which of these subjects with counters are shreds', and whether their bursts show an order. */
function judgeCounted({ counted, recurring }: Sifted, known: Extent[], quiet: number): void {
  for (const burst of burstsOf(counted, quiet)) {
    const before = known.filter((extent) => touches(extent, burst, quiet));
    const proven = provenAmong(burst.shreds, recurring, before, quiet);
    const showsOrder = before.length > 0 || proven.some(({ part, stamp }) => stamp !== null || part > 1);
    for (const shred of proven) shred.showsOrder = showsOrder;
  }
}

export function sift(headers: Header[]): Sifted {
  const [left, counted]: [Sifted['left'], Shred[]] = [[], []];
  let [hopeless, stamped] = [0, 0];
  const read = new Map<Header['series'], number>();
  let readEnough: Header['series'];
  function isWorthReading({ series }: Header): boolean {
    if (!series || series === readEnough) return !series;
    const count = read.get(series) ?? 0;
    if (count < READ_OF_SERIES) read.set(series, count + 1);
    else readEnough = series;
    return count < READ_OF_SERIES;
  }

  headers.forEach((header) => {
    const isRead = isWorthReading(header);
    const shred = isRead ? readShred(header) : null;
    if (isRead && !shred && header.series) read.set(header.series, READ_OF_SERIES);
    if (!shred) left.push(header);
    else if (shred === 'hopeless') hopeless++;
    else {
      left.push(shred);
      if (shred.total > 0) counted.push(shred);
      else stamped++;
    }
  });
  const recurring = recurringWords(counted);
  const hasCandidates = stamped > 0 || counted.some(({ word }) => !recurring.has(word));
  return { left, hopeless, counted, recurring, hasCandidates };
}

/** Sorts the shreds out of a group's headers. `known` are the stretches that these headers may be going on with. */
export function sortShreds(sifted: Sifted, known: Extent[] = [], quiet = QUIET_SECONDS): Sorted {
  const sorted: Sorted = { ordinary: [], shreds: [], hopeless: sifted.hopeless };
  if (sifted.hasCandidates) judgeCounted(sifted, known, quiet);
  sifted.left.forEach((each) => {
    if (!('header' in each)) sorted.ordinary.push(each);
    else if (each.total === 0 || each.showsOrder) sorted.shreds.push(each);
    else if (each.showsOrder === false) sorted.hopeless++;
    else sorted.ordinary.push(each.header);
  });
  return sorted;
}
