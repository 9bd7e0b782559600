import { distinct, largestOf, maxBy, sumOf } from '../lists.ts';
import { stemOf, volumeNumber } from '../names/files.ts';
import { type Family, type KnownFile, SIZE_TOLERANCE, YENC_OVERHEAD } from './family.ts';
import { sizeOf } from './spans.ts';

export interface Completeness {
  /** Distinct parts seen. */
  parts: number;
  /** With the parts of absent files estimated. */
  expected: number;
  /** The size that the payload has, or would have if it were all there. */
  payloadBytes: number;
}

const partsOf = ({ posted }: KnownFile): number => posted.parts;
const meanParts = (files: KnownFile[]): number => (files.length > 0 ? sumOf(files, partsOf) / files.length : 1);

/** How many of the numbers that the file counter promises have not turned up. */
function absentByCounter({ files }: Family): number {
  const counted = files.filter(({ posted }) => !posted.echoes);
  const total = maxBy(counted, ({ sidecar, size }) => (sidecar ? 0 : size))?.posted.about.fileTotal;
  if (!total) return 0;
  const indexes = new Set(
    counted.flatMap(({ posted: { about } }) => (about.fileTotal === total ? [about.fileIndex] : [])),
  );
  // File 0 is an extra, unless the counter runs from 0 to one short of its total.
  if (indexes.has(total)) indexes.delete(0);
  return Math.max(0, total - indexes.size);
}

/** How many volumes of the payload's archive are missing before the last one seen, or after a first that is alone. */
function absentVolumes({ payload }: Family): number {
  const [only] = payload;
  if (payload.length === 1 && only!.start?.listing?.volume) return 1;
  const largest = largestOf(payload);
  const stem = largest?.name ? stemOf(largest.name) : null;
  const numbers = distinct(payload.map(({ name }) => (name && stemOf(name) === stem ? volumeNumber(name) : null)));
  // Plain numbers are no guide: a set can start at `.10`.
  if (numbers.includes(null) || !/\.(?:rar|r\d\d|7z\.\d+)$/i.test(largest?.name ?? '')) return 0;
  return Math.max(0, numbers.reduce((last: number, number) => Math.max(last, number!), 0) - payload.length);
}

/** The payload's size by a par2 set or a 7z header, where that shows files to be absent; else 0. */
function promisedBytes({ inspections, payload }: Family, present: number): number {
  return inspections.reduce((most, { kind, listing }) => {
    if (kind === 'par2' && listing && listing.payloadFiles > payload.length)
      return Math.max(most, listing.payloadBytes);
    const archiveSize = listing?.archiveSize ?? 0;
    return archiveSize > present * (1 + SIZE_TOLERANCE) ? Math.max(most, archiveSize) : most;
  }, 0);
}

export function completenessOf(family: Family): Completeness {
  const { files, payload, inspections } = family;
  const present = sumOf(payload, ({ size }) => size);
  const payloadBytes = Math.max(present, promisedBytes(family, present));
  const largest = largestOf(payload.length > 0 ? payload : files)!;
  const bytesPerPart = Math.max(1 / YENC_OVERHEAD, largest.size / partsOf(largest));

  // Where a par2 set vouches for the payload, whatever the counter misses must be sidecars.
  const isVouchedFor =
    payloadBytes === present &&
    inspections.some(
      ({ kind, listing }) => kind === 'par2' && listing?.complete && listing.payloadFiles === payload.length,
    );
  const absentParts = Math.max(
    absentByCounter(family) * meanParts(isVouchedFor ? files.filter(({ sidecar }) => sidecar) : files),
    isVouchedFor ? 0 : absentVolumes(family) * partsOf(largest),
    (payloadBytes - present) / bytesPerPart,
  );
  return {
    parts: sumOf(files, ({ posted }) => sizeOf(posted.seen, posted.parts)),
    expected: sumOf(files, partsOf) + Math.ceil(absentParts),
    payloadBytes,
  };
}
