import type { Contents, ListedFile } from '../formats/listing.ts';
import { sumOf } from '../lists.ts';
import { isSidecar } from '../names/files.ts';
import { largestFirst, sharedStem } from '../names/usable.ts';
import type { Listing } from '../releases/family.ts';
import type { Par2Set } from '../releases/sets.ts';

/** Only the largest entry can name a release. The next few are kept for `show`, and for name rules to come. */
const KEPT_ENTRIES = 3;

function gist(files: ListedFile[], complete: boolean): Listing {
  const payload = files.filter(({ name, size }) => !isSidecar(name, size));
  return {
    largest: largestFirst(payload.length > 0 ? payload : files).slice(0, KEPT_ENTRIES),
    complete,
    payloadFiles: payload.length,
    payloadBytes: sumOf(payload, ({ size }) => size),
  };
}

/** A par2 set's list can come in pieces, so this takes all that is known of it. */
function setListing({ files, fileCount }: Par2Set): Listing {
  const listing = gist(files, fileCount !== null && files.length >= fileCount);
  const shared = listing.largest.length > 1 ? sharedStem(files.map(({ name }) => name)) : null;
  return shared ? { ...listing, shared } : listing;
}

function archiveListing({ files, complete, continues, laterVolume, archiveSize }: Contents): Listing {
  const ifFirst = continues ? 'first' : undefined;
  return { ...gist(files, complete), volume: laterVolume ? 'later' : ifFirst, archiveSize };
}

/** What a probe's contents list, if they are a par2's or an archive's. `sets` has the set of any par2 among them. */
export function listingOf(contents: Contents | undefined, sets: Map<string, Par2Set>): Listing | null {
  if (contents?.par2) return setListing(sets.get(contents.par2.setId.toString('hex'))!);
  return contents && contents.kind !== 'other' && contents.kind !== 'par2' ? archiveListing(contents) : null;
}
