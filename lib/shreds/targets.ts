import { inOrder, medianBytes, orderOf, type Shred } from './shred.ts';

/** An article of a stretch that may show whether the stretch is worth assembling. */
export interface ShredTarget {
  /**
   * The stretch's `first` article, a likely par2 `index`, the `start` of a long file that may begin another upload, or
   * an end of the `short`est file, which may be a recovery volume.
   */
  role: 'first' | 'index' | 'start' | 'short';
  order: number;
  /** The lowest of each role are kept. */
  rank: number;
  bytes: number;
  messageId: string;
}

/** The most that are kept of each role. Several can be first, when they are stamped alike. */
const MOST = { first: 3, index: 24, start: 6, short: 3 };
/** A par2 index is smaller than this. A file's last article is as likely to have any other size. */
const MAX_INDEX_BYTES = 250_000;
/** An article that is this much smaller than most ends a file. */
const SHORT = 0.97;
/** Fewer articles do not show what size is full. */
const MIN_ARTICLES = 24;
/** A file of this many articles, and this many times as long as the one before, is likely to begin a payload. */
const LONG_FILE = 12;
const LONGER = 1.9;

const beginsPayload = (parts: number, before = Infinity): boolean => parts >= LONG_FILE && parts > LONGER * before;

function targetOf(role: ShredTarget['role'], shred: Shred, rank = orderOf(shred)): ShredTarget {
  const { bytes, messageId } = shred.header;
  return { role, order: orderOf(shred), rank, bytes, messageId };
}

/** A file as the headers suggest it. */
interface Guess {
  parts: number;
  /** One of these is its first article. */
  heads: Shred[];
  last: Shred | undefined;
}

function guessByCounters(shreds: Shred[], heads: Shred[]): Guess[] {
  const lasts = new Map(shreds.filter(({ part, total }) => part === total).map((last) => [last.total, last]));
  return heads.map((head) => ({ parts: head.total, heads: [head], last: lasts.get(head.total) }));
}

/** Where subjects do not count parts, each short article is taken to end a file. */
function guessBySizes(shreds: Shred[], isShort: (shred: Shred) => boolean): Guess[] {
  const ends = [...shreds.keys()].filter((at) => isShort(shreds[at]!)).map((at) => at + 1);
  return [0, ...ends].flatMap((start, index) => {
    const end = ends[index] ?? shreds.length;
    if (start === end) return [];
    // What is stamped like the end of the file before sorts ahead of that, and may yet be this one's.
    const before = shreds.slice(Math.max(ends[index - 2] ?? 0, start - MOST.first), start);
    const early = before.slice(0, -1).filter(({ stamp }) => stamp === before.at(-1)!.stamp);
    const own = shreds.slice(start, Math.min(end, start + MOST.first));
    const heads = [...early, ...own.filter(({ stamp }) => stamp === own[0]!.stamp)];
    return { parts: end - start, heads, last: shreds[end - 1] };
  });
}

/** The best of each role. Picking from the picks of two halves gives the first and the indexes of the whole. */
export function bestTargets(targets: ShredTarget[]): ShredTarget[] {
  const withRole = (wanted: ShredTarget['role']): ShredTarget[] =>
    [...new Map(targets.filter(({ role }) => role === wanted).map((each) => [each.messageId, each])).values()]
      .sort((a, b) => a.rank - b.rank || a.bytes - b.bytes || (a.messageId < b.messageId ? -1 : 1))
      .slice(0, MOST[wanted]);
  const lowest = (some: ShredTarget[]): ShredTarget[] => some.filter(({ rank }) => rank === some[0]!.rank);
  const best = [...withRole('index'), ...lowest(withRole('first')), ...withRole('start'), ...lowest(withRole('short'))];
  return best.filter(({ messageId }, at) => best.findIndex((other) => other.messageId === messageId) === at);
}

/** The targets among some shreds of one stream. Where subjects count parts, they say which articles start a file. */
export function targetsAmong(unsorted: Shred[]): ShredTarget[] {
  const shreds = unsorted.toSorted(inOrder);
  const isCounted = shreds.some(({ part }) => part > 1);

  const median = medianBytes(shreds);
  const isShort = ({ header }: Shred): boolean =>
    header.bytes < (shreds.length < MIN_ARTICLES ? MAX_INDEX_BYTES : SHORT * median);
  const heads = shreds.filter(({ part }) => part <= 1);
  const indexes = shreds.filter((shred) => shred.total <= 1 && shred.header.bytes < MAX_INDEX_BYTES && isShort(shred));
  const files = isCounted ? guessByCounters(shreds, heads) : guessBySizes(shreds, isShort);
  // The volumes of one archive all show the same, so only the first is wanted.
  const long = files.filter(({ parts }, at) => beginsPayload(parts, files[at - 1]?.parts));
  // Where the headers begin, a file may only seem short.
  const short = files.slice(isCounted ? 0 : 1).filter(({ parts, last }) => parts > 1 || !indexes.includes(last!));
  return bestTargets([
    ...heads.slice(0, MOST.first).map((shred) => targetOf('first', shred)),
    ...indexes.map((shred) => targetOf('index', shred, shred.header.bytes)),
    ...long.flatMap((file) => file.heads.map((shred) => targetOf('start', shred))),
    // Some tools put a volume's file list first, and others behind its first slice.
    ...short.flatMap((file) => file.heads.concat(file.last ?? []).map((end) => targetOf('short', end, file.parts))),
  ]);
}
