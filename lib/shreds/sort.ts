import type { Header } from '../formats/overview.ts';
import { burstsOf, type Extent, touches } from './bursts.ts';
import { MIN_FULL_BYTES, readShred, type Shred } from './shred.ts';
import { provenAmong } from './witnesses.ts';

export interface Sorted {
  ordinary: Header[];
  /** Those whose headers show an order, in order of arrival. */
  shreds: Shred[];
  /** How many others there are. */
  hopeless: number;
}

/** A shorter word over a small article may be the subject of a text. */
const MIN_WORD_LENGTH = 16;

/** A subject that is nothing but a word names no file, so it is no ordinary binary whatever its neighbours are. */
const isBareShred = ({ stamp, word, header }: Shred): boolean =>
  stamp !== null || word.length >= MIN_WORD_LENGTH || header.bytes >= MIN_FULL_BYTES;

const SLOT_BITS = 18;

/** Hashing whole words would be a fifth of the sorting. Few random words agree even in these four characters. */
function slotOf(word: string): number {
  const { length } = word;
  const sample =
    word.charCodeAt(0) |
    (word.charCodeAt(length >> 2) << 8) |
    (word.charCodeAt(length >> 1) << 16) |
    (word.charCodeAt(length - 1) << 24);
  return Math.imul(sample, 0x9e3779b1) >>> (32 - SLOT_BITS);
}

function recurringWords(shreds: Shred[]): Set<string> {
  const slots = new Uint8Array(2 ** SLOT_BITS);
  const taken = shreds.map(({ word }) => slotOf(word));
  for (const slot of taken) slots[slot] = slots[slot] ? 2 : 1;
  const [seen, recurring] = [new Set<string>(), new Set<string>()];
  shreds.forEach(({ word }, at) => {
    if (slots[taken[at]!]! > 1 && seen.size === seen.add(word).size) recurring.add(word);
  });
  return recurring;
}

/** Notes which of these subjects with counters are shreds', and whether their bursts show an order. */
function judgeCounted(counted: Shred[], known: Extent[]): void {
  if (counted.length === 0) return;
  const recurring = recurringWords(counted);
  for (const burst of burstsOf(counted)) {
    const before = known.filter((extent) => touches(extent, burst));
    const proven = provenAmong(burst.shreds, recurring, before);
    const showsOrder = before.length > 0 || proven.some(({ part, stamp }) => stamp !== null || part > 1);
    for (const shred of proven) shred.showsOrder = showsOrder;
  }
}

/** Sorts the shreds out of a group's headers. `known` are the stretches that these headers may be going on with. */
export function sortShreds(headers: Header[], known: Extent[] = []): Sorted {
  const sorted: Sorted = { ordinary: [], shreds: [], hopeless: 0 };
  const counted: Shred[] = [];
  // Most are hopeless, and are let go at once.
  const left: (Shred | Header)[] = [];
  headers.forEach((header) => {
    const shred = readShred(header);
    if (shred && shred.total > 0) counted.push(shred);
    if (!shred || (shred.total === 0 && !isBareShred(shred))) left.push(header);
    else if (shred.total === 0 && shred.stamp === null) sorted.hopeless++;
    else left.push(shred);
  });
  judgeCounted(counted, known);
  left.forEach((each) => {
    if (!('header' in each)) sorted.ordinary.push(each);
    else if (each.total === 0 || each.showsOrder) sorted.shreds.push(each);
    else if (each.showsOrder === false) sorted.hopeless++;
    else sorted.ordinary.push(each.header);
  });
  return sorted;
}
