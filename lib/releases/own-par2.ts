import { maxBy, partition, sumOf } from '../lists.ts';
import { isPar2, stemOf } from '../names/files.ts';
import { exactSize, type Family, isAboutSize, type KnownFile, SIZE_TOLERANCE } from './family.ts';
import { isFolded, speaksForHost } from './folded.ts';
import type { Listing } from './listing.ts';
import { sizeOf } from './spans.ts';

// Which of a release's files are its own par2 files, and which are the payload that they protect.

/** Beside a set's files, more than this share of their size is further payload, and no recovery data. */
const MAX_RECOVERY_SHARE = 0.5;

export interface Protection {
  payload: KnownFile[];
  par2: KnownFile[];
  /** The whole file lists of its par2 sets, each once. */
  sets: Listing[];
  /** The largest of them. */
  mainSet: Listing | undefined;
  /** The sizes in the main set's list that no file has, where that list tells every size. */
  unmatched: number[];
}

export const bytesOf = (files: KnownFile[]): number => sumOf(files, ({ size }) => size);
export const stemOfFile = ({ name }: KnownFile): string => stemOf(name ?? '').toLowerCase();

function ownSets(family: Family): Listing[] {
  const own = family.inspections.filter(
    (found) => found.kind === 'par2' && found.listing?.complete && speaksForHost(family, found),
  );
  return [...new Map(own.map(({ set_id, listing }) => [set_id?.toString('hex'), listing!])).values()];
}

/** A par2 file that came in by a word or a counter may be another upload's, unless its name or a probe ties it to this one. */
function knownPar2(family: Family): KnownFile[] {
  const [own, doubted] = partition(
    family.files.filter(({ role }) => isPar2(role)),
    ({ release, start }) => (start ? speaksForHost(family, start) : !isFolded(family, release)),
  );
  if (doubted.length === 0) return own;
  const stems = new Set([...family.payload, ...own].map(stemOfFile));
  return [...own, ...doubted.filter((file) => stems.has(stemOfFile(file)))];
}

/** The size of each file of a set. A listing keeps few, but volumes have one size, and the last has the rest. */
function listedSizes({ largest, payloadFiles, payloadBytes }: Listing, payload: KnownFile[]): number[] {
  const sizes = largest.map(({ size }) => size);
  if (sizes.length === payloadFiles) return sizes;
  const known = sizes.length === 1 ? payload.flatMap((file) => exactSize(file) ?? []) : sizes;
  if (sizes[0] !== sizes.at(-1)) return [];
  const volume = known.find((size) => Math.ceil(payloadBytes / size) === payloadFiles);
  if (!volume) return [];
  return Array.from({ length: payloadFiles }, (_, index) => Math.min(volume, payloadBytes - index * volume));
}

/** A file that lacks articles has a size that is known only to within one. */
function mayHaveSize(file: KnownFile, size: number): boolean {
  const { parts, seen } = file.posted;
  return isAboutSize(file, size) || (sizeOf(seen, parts) < parts && Math.abs(size - file.size) < file.size / parts);
}

/** Neither its name nor a probe says what it is. */
export const isUnidentified = ({ role, start }: KnownFile): boolean => role === 'unknown' && !start;

/** Pairs files with sizes, one for one, and returns what is left of both. */
function leftOver(files: KnownFile[], sizes: number[]): { extra: KnownFile[]; unmatched: number[] } {
  const unmatched = [...sizes];
  const extra = files
    .toSorted((a, b) => +isUnidentified(a) - +isUnidentified(b))
    .filter((file) => {
      const index = unmatched.findIndex((size) => mayHaveSize(file, size));
      if (index >= 0) unmatched.splice(index, 1);
      return index < 0;
    });
  return { extra, unmatched };
}

/** Under random names, recovery volumes pass for payload. They are the files that the set does not list. */
export function protectionOf(family: Family): Protection {
  const { payload } = family;
  const sets = ownSets(family);
  const mainSet = maxBy(sets, ({ payloadBytes }) => payloadBytes);
  const known = { payload, par2: knownPar2(family), sets, mainSet, unmatched: [] };
  if (!mainSet) return known;
  const isAllThere = bytesOf(payload) >= (1 - SIZE_TOLERANCE) * mainSet.payloadBytes;
  const sizes = payload.length === mainSet.payloadFiles && isAllThere ? [] : listedSizes(mainSet, payload);
  if (sizes.length === 0) return known;

  const { extra, unmatched } = leftOver(payload, sizes);
  const recovery = new Set(extra.filter(isUnidentified));
  if (recovery.size === payload.length || bytesOf([...recovery]) > MAX_RECOVERY_SHARE * mainSet.payloadBytes)
    return known;
  const par2 = [...known.par2, ...recovery];
  return { ...known, payload: payload.filter((file) => !recovery.has(file)), par2, unmatched };
}
