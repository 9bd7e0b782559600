import { largestOf, maxBy, partition, sumOf } from '../lists.ts';
import { AUDIO, extensionOf } from '../names/extensions.ts';
import { roleOf, stemOf, volumeNumber } from '../names/files.ts';
import { episodeIn, hasVideoMark } from '../names/tags.ts';
import { type Family, type KnownFile, SIZE_TOLERANCE } from './family.ts';
import { speaksForHost } from './folded.ts';
import type { Listing } from './listing.ts';

// Which of a release's files never turned up, going by its counter, its volumes' numbers and what probes have shown.

/** Volumes that differ by less than this share were cut to one size. */
const SAME_SIZE = 0.005;
/** An upload has no more recovery volumes and notes than this. A counter that misses more counts other sets too. */
const MAX_SIDECARS = 40;
/** A stem that says that its file is one of several. */
const PIECE =
  /(?<![a-z])(?:sample|(?:cd|dis[ck]|dvd|part|pt)[ ._-]?\d\d?)(?![a-z\d])|^\d{1,3}[ ._-]+\D|[ ._-]\d{1,3}$/i;

/** How many of the numbers that the file counter promises have not turned up. */
function absentByCounter({ files }: Family): number {
  const counted = files.filter(({ posted }) => !posted.echoes);
  const total = maxBy(counted, ({ sidecar, size }) => (sidecar ? 0 : size))?.posted.about.fileTotal;
  if (!total) return 0;
  const [under, others] = partition(counted, ({ posted }) => posted.about.fileTotal === total);
  const indexes = new Set(under.map(({ posted }) => posted.about.fileIndex));
  // File 0 is an extra, unless the counter runs from 0 to one short of its total.
  if (indexes.has(total)) indexes.delete(0);
  // A fill comes under a counter of its own.
  return Math.max(0, total - indexes.size - others.filter(({ sidecar }) => !sidecar).length);
}

/** The payload in the order of its volumes, if it is one archive whose volumes are numbered from 1. */
function numberedVolumes({ payload }: Family): { file: KnownFile; number: number }[] | null {
  const name = largestOf(payload)?.name ?? '';
  // Plain numbers are no guide: a set can start at `.10`.
  if (!/\.(?:rar|r\d\d|7z\.\d+)$/i.test(name)) return null;
  const stem = stemOf(name);
  const volumes = payload.flatMap((file) => {
    const number = file.name && stemOf(file.name) === stem ? volumeNumber(file.name) : null;
    return number === null ? [] : [{ file, number }];
  });
  return volumes.length > 0 ? volumes.sort((a, b) => a.number - b.number) : null;
}

const isCutShort = (last: KnownFile, first: KnownFile): boolean => last.size < (1 - SAME_SIZE) * first.size;

/** How many volumes of the payload's archive are missing: before the last one seen, and at least one after it. */
function absentVolumes(family: Family): number {
  const volumes = numberedVolumes(family);
  if (!volumes) return Number(family.payload.length === 1 && !!family.payload[0]!.start?.listing?.volume);
  const [first, last] = [volumes[0]!.file, volumes.at(-1)!.file];
  // Under random subjects, only the volumes that were probed show their numbers.
  const unnumbered = family.payload.filter(({ name }) => roleOf(name) === 'unknown').length;
  const gaps = Math.max(0, volumes.at(-1)!.number - volumes.length - unnumbered);
  const listing = first.start?.listing;
  if (unnumbered > 0) return gaps;
  if (first === last) return Math.max(gaps, Number(!!listing?.volume));
  if (last.start?.listing?.continues) return gaps + 1;
  // A last volume of full size would be a rare chance, unless the volumes already hold all that is listed.
  const room = (1 + SIZE_TOLERANCE) * (volumes.length + gaps) * first.size;
  return gaps + Number(!isCutShort(last, first) && listing?.volume === 'first' && listing.payloadBytes > room);
}

/** The payload is one file or one archive that shows its own end, so the counter's other files are not part of it. */
function standsAlone(family: Family): boolean {
  const main = largestOf(family.payload)!;
  const [stem, title] = [stemOf(main.name ?? ''), main.posted.about.name ?? ''];
  const isEpisodeOfPack = episodeIn(stem) !== undefined && episodeIn(title) === undefined && title !== '';
  if ((PIECE.test(stem) && !hasVideoMark(stem)) || /sample/i.test(main.name ?? '') || isEpisodeOfPack) return false;

  const volumes = numberedVolumes(family) ?? [];
  if (volumes.at(-1)?.file.start?.listing?.continues) return false;
  if (volumes.length > 1 && volumes.length === family.payload.length) {
    const [first, last] = [volumes[0]!.file, volumes.at(-1)!.file];
    const listed = first.start?.listing?.archiveSize ?? first.start?.listing?.payloadBytes;
    return (
      isCutShort(last, first) ||
      (!!listed && Math.abs(listed / sumOf(family.payload, ({ size }) => size) - 1) < SIZE_TOLERANCE)
    );
  }
  // Subtitles, and par2 files that cannot be read, count as payload but only go with the file that they are named after.
  const goesWithMain = ({ name, role }: KnownFile): boolean =>
    role !== 'volume' && role !== 'archive' && stemOf(name ?? '').startsWith(stem);
  if (!family.payload.every((file) => file === main || goesWithMain(file))) return false;
  return main.role === 'payload' ? !AUDIO.has(extensionOf(main.name!)) : !!main.start?.listing?.complete;
}

/** The whole lists of the par2 sets that are the release's own, each once. */
function ownSets(family: Family): Listing[] {
  const own = family.inspections.filter(
    (found) => found.kind === 'par2' && found.listing?.complete && speaksForHost(family, found),
  );
  return [...new Map(own.map(({ set_id, listing }) => [set_id?.toString('hex'), listing!])).values()];
}

export interface Absent {
  /** All that the counter misses, sidecars or not. */
  files: number;
  /** Of the payload, as far as can be told. */
  payloadFiles: number;
  payloadBytes: number;
}

export function absentFiles(family: Family): Absent {
  const { payload, inspections } = family;
  const files = absentByCounter(family);
  if (payload.length === 0) return { files, payloadFiles: 0, payloadBytes: 0 };
  const present = sumOf(payload, ({ size }) => size);
  const volumeSize = largestOf(payload)!.size;

  // A par2 set that covers the payload knows best: whatever else the counter misses must be sidecars.
  const sets = ownSets(family);
  const set = maxBy(sets, ({ payloadBytes }) => payloadBytes);
  if (set && set.payloadFiles > payload.length) {
    const payloadFiles = set.payloadFiles - payload.length;
    return { files, payloadFiles, payloadBytes: Math.max(payloadFiles, set.payloadBytes - present) };
  }
  if (
    [set?.payloadFiles, sumOf(sets, ({ payloadFiles }) => payloadFiles)].includes(payload.length) &&
    files < MAX_SIDECARS * sets.length
  )
    return { files, payloadFiles: 0, payloadBytes: 0 };

  const volumes = absentVolumes(family);
  const counted = files > 0 && volumes === 0 && !standsAlone(family) ? files : 0;
  const archiveSize = Math.max(0, ...inspections.map(({ listing }) => listing?.archiveSize ?? 0));
  const promised = archiveSize > present * (1 + SIZE_TOLERANCE) ? archiveSize - present : 0;
  // Volumes that follow the last one seen are known only by the counter.
  const unseen = volumes > 0 && !standsAlone(family) ? Math.max(volumes, files) : volumes;
  return {
    files,
    payloadFiles: Math.max(unseen, counted, Math.ceil(promised / volumeSize)),
    payloadBytes: promised || Math.round(Math.max(unseen * volumeSize, (counted * present) / payload.length)),
  };
}
