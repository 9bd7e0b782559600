// Whose word counts in a family. What came in by a word or a counter alone may be another upload's.
import { idOf, largestOf, sumOf } from '../lists.ts';
import { roleOf, stemOf } from '../names/files.ts';
import { ABOUT_LARGEST } from '../names/largest-files.ts';
import { baseName } from '../names/paths.ts';
import { exactSize, type Family, type Inspection, type KnownFile, SIZE_TOLERANCE } from './family.ts';
import { holdsAllEntries, type Listing, shortHashOf } from './listing.ts';
import { MOST } from './naming-listings.ts';
import { isSidecarFile, type Release } from './release.ts';

/** Whether a member was folded in, by itself or with another par2 file of its set that it had been merged with. */
export function isFolded({ members, inspections }: Family, { id, merged_via, files }: Release): boolean {
  if (merged_via === 'sidecar') return true;
  if (merged_via === null || !files.every(isSidecarFile)) return false;
  const folded = members.filter((member) => member.merged_via === 'sidecar').map(idOf);
  const setsOf = (ids: number[]): Buffer[] =>
    inspections.flatMap(({ release_id, set_id }) => (set_id && ids.includes(release_id) ? [set_id] : []));
  return setsOf([id]).some((own) => setsOf(folded).some((other) => own.equals(other)));
}

const stemInPath = (path: string): string => stemOf(baseName(path)).toLowerCase();

function listsFile({ largest }: Listing, file: KnownFile): boolean {
  const hash = file.start?.hash && shortHashOf(file.start.hash);
  const stems = [file.posted.about.fileName, file.start?.yenc_name].flatMap((name) => (name ? stemInPath(name) : []));
  return largest.some(
    (entry) =>
      (hash && hash === entry.hash) || entry.size === exactSize(file) || stems.includes(stemInPath(entry.name)),
  );
}

/** A listing keeps few hashes, or none. Where they could not have matched, the number and size of the files decide. */
function hasSameShape(listing: Listing, files: KnownFile[]): boolean {
  const hashed = files.filter(({ start }) => start?.hash);
  const hasAllHashes = holdsAllEntries(listing) && listing.largest.every(({ hash }) => hash);
  const isRefuted = files.length === 1 || (hasAllHashes && hashed.some(({ role }) => role === 'archive'));
  if (hashed.length === 0 || isRefuted || listing.payloadFiles !== files.length) return false;
  return Math.abs(sumOf(files, ({ size }) => size) - listing.payloadBytes) <= SIZE_TOLERANCE * listing.payloadBytes;
}

/** Whether a par2 set's listing describes any of these files. */
export function describes(listing: Listing, files: KnownFile[]): boolean {
  return files.some((file) => listsFile(listing, file)) || hasSameShape(listing, files);
}

/** Whether a first volume, or a file that stands alone, holds none of a set's files either. */
function contradicts({ start }: KnownFile, { largest: described }: Listing): boolean {
  if (start!.kind === 'other') return true;
  const held = start!.listing?.largest ?? [];
  if (held.length === 0) return start!.kind === '7z' && roleOf(described[0]!.name) === 'archive';
  return !held.some(({ name, size }) =>
    described.some((entry) => entry.size === size || stemInPath(entry.name) === stemInPath(name)),
  );
}

/** Whether probes show that a par2 set is not of a payload's main files, and it is too large to be of the others. */
export function isStrangersSet(set: Listing, payload: KnownFile[]): boolean {
  const hashes = set.largest.map(({ hash }) => hash);
  if (!set.complete || !holdsAllEntries(set) || !hashes.every(Boolean) || set.payloadFiles === 0) return false;
  if (payload.some(({ start }) => start?.hash && hashes.includes(shortHashOf(start.hash)))) return false;
  const least = ABOUT_LARGEST * (largestOf(payload)?.size ?? 0);
  const main = payload.filter(({ size }) => size >= least);
  // A set's listing has the hash of a first volume only, and a piece of a split file does not say which it is.
  const telling = main.filter(
    ({ start, role }) => start?.hash && (start.kind === 'other' ? main.length === 1 : role === 'archive'),
  );
  if (telling.length === 0 || !telling.every((file) => contradicts(file, set))) return false;
  const bytes = sumOf(payload, ({ size }) => size);
  const known = sumOf(telling, ({ start, size }) => start!.listing?.archiveSize ?? start!.listing?.storedBytes ?? size);
  return set.payloadBytes >= Math.min(MOST * bytes, bytes - known + SIZE_TOLERANCE * bytes);
}

/** The lists of the par2 sets that these inspections show. */
export const setsIn = (inspections: Inspection[]): Listing[] =>
  inspections.flatMap(({ kind, listing }) => (kind === 'par2' && listing) || []);

/**
 * Whether an inspection may name its family and count towards its completeness. What was folded in must be a par2 set
 * that describes the host's files. A set that a counter brought in is believed until a probe contradicts it.
 */
export function speaksForHost(family: Family, { release_id, kind, listing }: Inspection): boolean {
  const set = kind === 'par2' ? listing : null;
  const { members, payload } = family;
  if (!members.some((member) => member.id === release_id && isFolded(family, member)))
    return !set || !members.some(({ merged_via }) => merged_via === 'counter') || !isStrangersSet(set, payload);
  const ofHost = payload.filter(({ release }) => release.merged_via !== 'sidecar');
  return set !== null && describes(set, ofHost);
}
