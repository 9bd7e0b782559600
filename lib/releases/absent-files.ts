import { largestOf, sumOf } from '../lists.ts';
import { AUDIO, extensionOf } from '../names/extensions.ts';
import { isPar2, roleOf } from '../names/files.ts';
import { isOneOfASet } from '../names/own-title.ts';
import { episodeIn, hasVideoMark } from '../names/tags.ts';
import { isPacked, numberOf, setNamer, VOLUME_TOLERANCE } from './archives.ts';
import { areConsecutive, type CounterHole, holesOf } from './counter-holes.ts';
import { exactSize, type Family, type Inspection, isAboutSize, type KnownFile, SIZE_TOLERANCE } from './family.ts';
import { bytesOf, type Protection, protectionOf, stemOfFile } from './own-par2.ts';
import { areWholeArchive } from './run-archives.ts';

// Which of a release's files never turned up. A par2 set's list decides; failing that, volume numbers and the counter.

interface AbsentPayload {
  payloadFiles: number;
  payloadBytes: number;
}

export interface Absent extends AbsentPayload {
  /** All that the counter misses, sidecars or not. */
  files: number;
}

const NOTHING: AbsentPayload = { payloadFiles: 0, payloadBytes: 0 };
/** An upload has no more recovery volumes and notes than this. A counter that misses more counts other sets too. */
const MAX_SIDECARS = 40;
/** A stem that says that its file is one of several. */
const PIECE = /(?<![a-z])(?:sample|(?:cd|dis[ck]|dvd|part|pt)[ ._-]?\d\d?)(?![a-z\d])|[ ._-]\d{1,3}$/i;
const FIRST_TRACK = /^0{0,2}1[ ._-]+\D/;

/** The volumes of the payload's archive, where their names number them from 1. */
interface Volumes {
  files: KnownFile[];
  first: KnownFile;
  last: KnownFile;
  /** How many are missing before the last. */
  gaps: number;
}

function volumesOf(payload: KnownFile[]): Volumes | null {
  const main = largestOf(payload)!;
  // Plain numbers are no guide: a set can start at `.10`.
  if (!/\.(?:rar|r\d\d|7z\.\d+)$/i.test(main.name ?? '')) return null;
  const numbered = payload.filter((file) => numberOf(file) > 0);
  const setOf = setNamer(numbered.map(({ name }) => name!));
  const set = setOf(main.name!);
  const files = numbered
    .filter(({ name }) => setOf(name!) === set)
    .sort((a, b) => numberOf(a) - numberOf(b) || b.size - a.size);
  const [first, last] = [files[0], files.at(-1)];
  if (!first || !last) return null;
  // Under random subjects, only the volumes that were probed show their numbers.
  const unnumbered = payload.filter(({ name }) => roleOf(name) === 'unknown').length;
  return { files, first, last, gaps: Math.max(0, numberOf(last) - files.length - unnumbered) };
}

const endsShort = ({ first, last }: Volumes): boolean => last.size < (1 - VOLUME_TOLERANCE) * first.size;

/** Whether a probe shows that a volume is missing beyond those seen. */
function lacksVolume(payload: KnownFile[], volumes: Volumes | null): boolean {
  const lone = volumes?.files ?? payload;
  if (payload.length > 1 && payload.some(({ name }) => roleOf(name) === 'unknown')) return false;
  if (lone.length === 1) return !!lone[0]!.start?.listing?.volume && !volumes?.gaps;
  if (!volumes) return false;
  const { files, first, last, gaps } = volumes;
  if (last.start?.listing?.continues) return true;
  // A last volume of full size would be a rare chance, unless the volumes already hold all that is listed.
  const room = (1 + SIZE_TOLERANCE) * (files.length + gaps) * first.size;
  return !endsShort(volumes) && first.start?.listing?.volume === 'first' && first.start.listing.payloadBytes > room;
}

/** A sample, a disc, a track, or an episode under its season's title. */
function isPiece(file: KnownFile): boolean {
  const [stem, title] = [stemOfFile(file), file.posted.about.name];
  const isEpisodeOfPack = !!title && episodeIn(stem) !== undefined && episodeIn(title) === undefined;
  const isNumbered = PIECE.test(stem) || isOneOfASet(file.name ?? '');
  return (isNumbered && !hasVideoMark(stem)) || /sample/i.test(file.name ?? '') || isEpisodeOfPack;
}

function showsItsEnd(volumes: Volumes): boolean {
  const listing = volumes.first.start?.listing;
  const listed = listing?.archiveSize ?? listing?.payloadBytes ?? 0;
  return endsShort(volumes) || Math.abs(listed / bytesOf(volumes.files) - 1) < SIZE_TOLERANCE;
}

/** One film, book or whole archive, with no more beside it than subtitles and the like that are named after it. */
function isOneWork(payload: KnownFile[], main: KnownFile): boolean {
  const goesWithMain = (file: KnownFile): boolean =>
    !isPacked(file.role) && stemOfFile(file).startsWith(stemOfFile(main));
  if (!payload.every((file) => file === main || goesWithMain(file))) return false;
  if (main.role === 'payload') return !isOneOfASet(main.name!);
  // A first article seldom shows an archive's end, but it may list all that the archive has room for.
  const listing = main.start?.listing;
  return !!listing && (listing.complete || (!listing.volume && isAboutSize(main, listing.payloadBytes)));
}

/** Recovery volumes lie between two par2 files of one set, and an nfo or the like before the first track. */
function isAmongSidecars({ before, after }: CounterHole): boolean {
  if (!after) return false;
  if (!before) return AUDIO.has(extensionOf(after.name ?? '')) && FIRST_TRACK.test(after.name!);
  return isPar2(before.role) && isPar2(after.role) && stemOfFile(before) === stemOfFile(after);
}

/** The holes in the counter that payload may be missing from. */
function payloadHoles(
  holes: CounterHole[],
  payload: KnownFile[],
  volumes: Volumes | null,
  goesOn: boolean,
): CounterHole[] {
  const main = largestOf(payload)!;
  const open = holes.filter((hole) => !isAmongSidecars(hole));
  if (areWholeArchive(payload)) return [];
  if (open.length === 0 || isPiece(main)) return open;
  if (!volumes || volumes.files.length < payload.length || payload.length === 1)
    return !goesOn && isOneWork(payload, main) ? [] : open;
  if (!goesOn && showsItsEnd(volumes)) return [];
  // Further volumes would follow the last one, if the counter has them in order.
  const isInOrder = volumes.gaps === 0 && areConsecutive(payload);
  return isInOrder ? open.filter(({ before }) => before && payload.includes(before)) : open;
}

/** What the par2 sets' lists show to be absent. Null where they are not lists of this payload. */
function bySets({ payload, sets, mainSet, unmatched }: Protection, uncounted: number | null): AbsentPayload | null {
  if (!mainSet) return null;
  const payloadFiles = mainSet.payloadFiles - payload.length;
  if (payloadFiles <= 0) {
    const isCovered = payloadFiles === 0 || sumOf(sets, (set) => set.payloadFiles) === payload.length;
    return isCovered && (uncounted ?? 0) < MAX_SIDECARS * sets.length ? NOTHING : null;
  }
  const shortfall = mainSet.payloadBytes - bytesOf(payload);
  const listsUnpacked =
    isPacked(roleOf(largestOf(payload)!.name)) && roleOf(mainSet.largest[0]?.name ?? null) === 'payload';
  // A set may list an extra that was never posted.
  if (listsUnpacked || (uncounted === 0 && shortfall < SIZE_TOLERANCE * mainSet.payloadBytes)) return null;
  const exact = unmatched.length === payloadFiles ? sumOf(unmatched, (size) => size) : null;
  return { payloadFiles, payloadBytes: exact ?? Math.max(payloadFiles, shortfall) };
}

/** A 7z's first and last volumes state the size of them all, and any rar volume that of the files which it stores a piece of. */
function leastSetSize(file: KnownFile): number {
  // An NZB may give false sizes, or none.
  const stated = ({ listing, yenc_size }: Inspection): number =>
    listing?.archiveSize ?? (isAboutSize(file, yenc_size ?? 0) ? (listing?.storedBytes ?? 0) : 0);
  return Math.max(0, ...file.inspections.map(stated));
}

function byNumbers(payload: KnownFile[], holes: CounterHole[], fills: number): AbsentPayload {
  const [volumes, present] = [volumesOf(payload), bytesOf(payload)];
  const goesOn = lacksVolume(payload, volumes);
  const byVolumes = (volumes?.gaps ?? 0) + Number(goesOn);
  const byCounter = sumOf(payloadHoles(holes, payload, volumes, goesOn), ({ files }) => files) - fills;
  const payloadFiles = Math.max(byVolumes, byCounter);
  const volumeSize = Math.max(1, (volumes && exactSize(volumes.first)) ?? largestOf(payload)!.size);

  const shortfall = Math.max(0, ...payload.map(leastSetSize)) - present;
  if (shortfall > SIZE_TOLERANCE * present)
    return { payloadFiles: Math.max(byVolumes, Math.round(shortfall / volumeSize), 1), payloadBytes: shortfall };
  const fileSize = byVolumes > 0 ? volumeSize : present / payload.length;
  return { payloadFiles, payloadBytes: Math.round(payloadFiles * fileSize) };
}

export function absentFiles(family: Family): Absent {
  const counter = holesOf(family);
  const { holes = [], fills = 0 } = counter ?? {};
  const files = Math.max(0, sumOf(holes, (hole) => hole.files) - fills);
  if (family.payload.length === 0) return { files, ...NOTHING };
  const protection = protectionOf(family);
  return { files, ...(bySets(protection, counter && files) ?? byNumbers(protection.payload, holes, fills)) };
}
