import { idOf, sumOf } from '../lists.ts';
import { stemOf } from '../names/files.ts';
import { baseName } from '../names/paths.ts';
import { exactSize, type Family, type Inspection, type KnownFile, SIZE_TOLERANCE } from './family.ts';
import { holdsAllEntries, type Listing, shortHashOf } from './listing.ts';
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

/**
 * Whether an inspection may name its family and count towards its completeness. That of a member that was folded in may
 * not, since a fold goes by a word or a counter, unless it shows a par2 set that describes the host's files.
 */
export function speaksForHost(family: Family, { release_id, kind, listing }: Inspection): boolean {
  if (!family.members.some((member) => member.id === release_id && isFolded(family, member))) return true;
  const ofHost = family.payload.filter(({ release }) => release.merged_via !== 'sidecar');
  return kind === 'par2' && listing !== null && describes(listing, ofHost);
}
