import { type Contents, isArchive } from '../formats/listing.ts';
import { largestOf, sumOf } from '../lists.ts';
import { isSidecar, mayNameSet, MIN_GALLERY, roleOf } from '../names/files.ts';
import { largestFirst, peersOfLargest } from '../names/largest-files.ts';
import { MAX_SIDECARS, sharedStem } from '../names/usable.ts';
import { type Listing, LISTING_VERSION, type ListingEntry, shortHashOf, sumByExtension } from '../releases/listing.ts';
import type { Par2Set } from '../releases/sets.ts';

/** Enough to tell a set from a film with its extras. Names are worked out from these whenever a release is judged. */
const KEPT_ENTRIES = 8;

function gist(files: ListingEntry[], complete: boolean): Listing {
  const works = files.filter(({ name, size }) => !isSidecar(name, size));
  const images = files.filter(({ name }) => roleOf(name) === 'image');
  const payload = works.length === 0 && complete && images.length >= MIN_GALLERY ? images : works;
  const entries = largestFirst(payload.length > 0 ? payload : files);
  const sidecars = files.map(({ name }) => name).filter(mayNameSet);
  const isCut = entries.length > KEPT_ENTRIES;
  return {
    version: LISTING_VERSION,
    largest: entries.slice(0, KEPT_ENTRIES),
    complete,
    payloadFiles: payload.length,
    payloadBytes: sumOf(payload, ({ size }) => size),
    shared: (isCut && sharedStem(peersOfLargest(entries).map(({ name }) => name))) || undefined,
    sidecars: sidecars.length > 0 ? sidecars.sort().slice(0, MAX_SIDECARS) : undefined,
    extensions: isCut ? sumByExtension(payload) : undefined,
  };
}

/** A par2 set's list can come in pieces, so this takes all that is known of it. */
function setListing({ files, fileCount }: Par2Set, sliceSize: number | null): Listing {
  const entries = files.map(({ name, size, hash }) => ({ name, size, hash: shortHashOf(hash) }));
  return { ...gist(entries, fileCount !== null && files.length >= fileCount), sliceSize: sliceSize ?? undefined };
}

function startOfLargest({ kind, files, laterVolume, storedBytes = 0 }: Contents): number | undefined {
  const entry = largestOf(files);
  if (!entry || laterVolume || (kind === 'rar' && storedBytes < entry.size)) return undefined;
  return sumOf(files.slice(0, files.indexOf(entry)), ({ size }) => size);
}

function archiveListing(contents: Contents): Listing {
  const { files, complete, continues, laterVolume, archiveSize, looksEncrypted, videoTitle, inner } = contents;
  const ifFirst = continues ? 'first' : undefined;
  const volume = laterVolume ? 'later' : ifFirst;
  return {
    ...gist(files, complete),
    volume,
    continues,
    archiveSize,
    storedBytes: contents.storedBytes,
    largestAt: startOfLargest(contents),
    ...(looksEncrypted && { looksEncrypted, hasCipherLengths: contents.hasCipherLengths }),
    videoTitle,
    inner: inner && archiveListing(inner.contents),
  };
}

/** What a probe's contents list: a par2's files, an archive's, or a video's Title. `sets` has the set of any par2. */
export function listingOf(contents: Contents | undefined, sets: Map<string, Par2Set>): Listing | null {
  if (!contents) return null;
  const { kind, par2, videoTitle, isProgram, isNzb } = contents;
  if (par2) return setListing(sets.get(par2.setId.toString('hex'))!, par2.sliceSize);
  if (isArchive(kind)) return archiveListing(contents);
  return videoTitle || isProgram || isNzb ? { ...gist([], false), videoTitle, isProgram, isNzb } : null;
}
