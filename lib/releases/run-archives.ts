// Under random subjects, one counter may run over several uploads. The start of each archive shows whether it does.
import { isArchive } from '../formats/listing.ts';
import { distinct, groupBy, sumOf } from '../lists.ts';
import { roleOf } from '../names/files.ts';
import { ownTitleOf } from '../names/own-title.ts';
import { baseName } from '../names/paths.ts';
import { packTitle } from '../names/shared-title.ts';
import { counterOf, isSameSize, largestAlike } from './archives.ts';
import { exactSize, type Family, type KnownFile } from './family.ts';
import { setsIn } from './folded.ts';
import { bytesOf } from './own-par2.ts';
import { startOf, type Target } from './target.ts';

/** Up to this share of a run is taken for recovery volumes and extras, without a look. */
const SPARE_SHARE = 1 / 5;
/** A run whose first archives, this many, do not show it to be several uploads is a collection. */
const MAX_ARCHIVES = 16;

const inCounterOrder = (files: KnownFile[]): KnownFile[] => files.toSorted((a, b) => counterOf(a) - counterOf(b));

/** Whether a probe has shown a file to be an archive's first or only volume. */
export const startsArchive = ({ role, start }: KnownFile): boolean => role === 'archive' && isArchive(start?.kind);

/** The size of the archive that a file starts, as far as it states one. */
export function statedSize(file: KnownFile): number {
  const listing = file.start?.listing;
  return Math.max(exactSize(file) ?? file.size, listing?.archiveSize ?? listing?.payloadBytes ?? 0);
}

/** How many volumes of this one's size it takes to hold that. */
const statedVolumes = (first: KnownFile): number => Math.ceil(statedSize(first) / (exactSize(first) ?? first.size));

/** Whether a par2 set describes about all of these files, and so says that they are one upload. */
export function haveOneSet(files: KnownFile[], inspections: Family['inspections']): boolean {
  const least = (1 - SPARE_SHARE) * bytesOf(files);
  return setsIn(inspections).some(({ payloadBytes }) => payloadBytes >= least);
}

const probedBytes = (files: KnownFile[]): number => sumOf(files, ({ start }) => start?.yenc_size ?? 0);

/** The file that a rar's volume says it has a piece of. */
const entryOf = ({ start }: KnownFile): string | undefined =>
  start?.listing?.volume && JSON.stringify(start.listing.largest[0]);

/**
 * For each of these probed files that starts an archive, its volumes. A rar's all list the same file. A 7z's follow
 * each other in the counter, and add up to the size that it states.
 */
export function provenArchives(unsorted: KnownFile[]): KnownFile[][] {
  const files = inCounterOrder(unsorted);
  const byEntry = groupBy(files, entryOf);
  return files.flatMap((first, at) => {
    if (!startsArchive(first)) return [];
    if (entryOf(first)) return [byEntry.get(entryOf(first))!];
    const pieces = files.slice(at, at + statedVolumes(first));
    return probedBytes(pieces) === first.start!.listing?.archiveSize ? [pieces] : [];
  });
}

/** Whether probes of all these files show them to be one archive, from its start to its end. */
export function areWholeArchive(files: KnownFile[]): boolean {
  if (!provenArchives(files).some(({ length }) => length === files.length)) return false;
  const first = files.find(startsArchive)!;
  return probedBytes(files) >= statedSize(first) && files.some(({ start }) => !start?.listing?.continues);
}

/** A first volume, the files of its size that follow it, and a shorter last one unless those hold all that it states. */
function likelyVolumes(first: KnownFile, files: KnownFile[]): KnownFile[] {
  const onward = files.slice(files.indexOf(first));
  const full = onward.findIndex((file) => !isSameSize(first, file));
  if (full < 0) return onward;
  const endsShort = full !== statedVolumes(first) && onward[full]!.size < first.size;
  return onward.slice(0, full + Number(endsShort));
}

/** The film, book or season of the largest file that a volume lists. */
export function workIn({ start }: KnownFile): string | null {
  const title = ownTitleOf(baseName(start?.listing?.largest[0]?.name ?? ''));
  return title && (packTitle(title) ?? title);
}

/** Whether the volumes probed so far list a work that leaves room for another, and no two episodes of one season. */
function leaveRoom(files: KnownFile[]): boolean {
  const listing = files.filter((file) => workIn(file) !== null);
  const sizes = distinct(listing.map(({ start }) => start!.listing!.largest[0]!.size));
  const isSeason = sizes.length > distinct(listing.map(workIn)).length;
  return sizes.length > 0 && !isSeason && Math.max(...sizes) < (1 - SPARE_SHARE) * bytesOf(files);
}

/** Once a run is known to hold an archive, the start of each one, until little of the run is left over. */
export function* furtherArchives({ members, payload, inspections }: Family): Iterable<Target> {
  if (!members.some(({ merged_via }) => merged_via === 'counter')) return;
  const hidden = inCounterOrder(payload.filter(({ posted }) => roleOf(posted.about.fileName) === 'unknown'));
  const holdsOpenArchive = hidden.some(({ start }) => isArchive(start?.kind) && start!.encrypted !== 'headers');
  if (!holdsOpenArchive || haveOneSet(hidden, inspections)) return;
  let rest = hidden;
  for (let count = 0; count < MAX_ARCHIVES && bytesOf(rest) > SPARE_SHARE * bytesOf(hidden); count++) {
    const first = rest.find(startsArchive) ?? largestAlike(rest)[0]!;
    yield* startOf('archive', first);
    if (!startsArchive(first)) {
      // Volumes that come out of order give no hint of where another archive starts.
      if (first.role === 'volume' && leaveRoom(hidden)) for (const file of hidden) yield* startOf('archive', file);
      return;
    }
    const volumes = new Set(likelyVolumes(first, rest));
    rest = rest.filter((file) => !volumes.has(file));
  }
}
