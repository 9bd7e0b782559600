import { inOrder, medianBytes, orderOf, type Shred } from './shred.ts';

/** An article of a stretch that may show whether the stretch is worth assembling. */
export interface ShredTarget {
  /** The stretch's first article, a likely par2 index, or the start of a long file that may begin another upload. */
  role: 'first' | 'index' | 'start';
  order: number;
  bytes: number;
  messageId: string;
}

/** The most that are kept of each role. Several can be first, when they are stamped alike. */
const MOST = { first: 3, index: 24, start: 6 };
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

function targetOf(role: ShredTarget['role'], shred: Shred): ShredTarget {
  const { bytes, messageId } = shred.header;
  return { role, order: orderOf(shred), bytes, messageId };
}

/** The first articles of long files that follow much shorter ones. Those of one archive's volumes show the same. */
function startsOf(shreds: Shred[], isShort: (shred: Shred) => boolean): Shred[] {
  const files: Shred[][] = [[]];
  for (const shred of shreds) {
    files.at(-1)!.push(shred);
    if (isShort(shred)) files.push([]);
  }
  return files.flatMap((file, at) => {
    const before = files[at - 1];
    if (!beginsPayload(file.length, before?.length)) return [];
    // What is stamped like the end of the file before sorts ahead of that, and may yet be this one's.
    const early = before!.slice(-MOST.first, -1).filter(({ stamp }) => stamp === before!.at(-1)!.stamp);
    return [...early, ...file.slice(0, MOST.first).filter(({ stamp }) => stamp === file[0]!.stamp)];
  });
}

/** The best of each role. Picking from the picks of two halves gives the first and the indexes of the whole. */
export function bestTargets(targets: ShredTarget[]): ShredTarget[] {
  const withRole = (wanted: ShredTarget['role'], rank: 'order' | 'bytes'): ShredTarget[] =>
    [...new Map(targets.filter(({ role }) => role === wanted).map((each) => [each.messageId, each])).values()]
      .sort((a, b) => a[rank] - b[rank] || (a.messageId < b.messageId ? -1 : 1))
      .slice(0, MOST[wanted]);
  const firsts = withRole('first', 'order').filter(({ order }, _, [first]) => order === first!.order);
  const best = [...withRole('index', 'bytes'), ...firsts, ...withRole('start', 'order')];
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
  const starts = isCounted
    ? heads.filter(({ total }, at) => beginsPayload(total, heads[at - 1]?.total))
    : startsOf(shreds, isShort);
  return bestTargets([
    ...heads.slice(0, MOST.first).map((shred) => targetOf('first', shred)),
    ...indexes.map((shred) => targetOf('index', shred)),
    ...starts.map((shred) => targetOf('start', shred)),
  ]);
}
