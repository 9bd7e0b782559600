import { groupBy, maxBy, sumOf } from '../lists.ts';
import { roleOf } from '../names/files.ts';
import type { Absent } from './absent-files.ts';
import { exactSize, type Family, type KnownFile, YENC_OVERHEAD } from './family.ts';
import { bytesOf, type Protection, protectionOf, stemOfFile } from './own-par2.ts';
import { joinSpans, lengthOf, sizeOf, type Span, spansOf, without } from './spans.ts';

// Whether par2 can make up for what a release lacks. Par2 cuts each file into slices, and one recovery slice mends any one.

export interface Repair {
  /** How many slices the payload has. */
  slices: number;
  /** Those that missing articles touch. */
  damaged: number;
  /** The recovery slices that are there to mend them. */
  recovery: number;
}

export type PartsByFile = Map<KnownFile, number[]>;

type RecoverySet = Pick<Protection, 'payload' | 'par2'>;

/** How much larger an article is than its data, and the share by which that figure may be off. */
interface Overhead {
  factor: number;
  error: number;
}

const USUAL_OVERHEAD: Overhead = { factor: YENC_OVERHEAD, error: 0.003 };
const MEASURED_ERROR = 0.001;
/** No posting of yEnc has a factor outside these. */
const FACTORS = [0.99, 1.2] as const;
/** `.vol07+08.par2` holds 8 slices, and so does `.vol07-15.par2`. */
const VOLUME_NAME = /\.vol(\d+)([+-])(\d+)\.par2$/i;
/** Posting programs cut files at a multiple of this: 384,000, 716,800 or 768,000 bytes. */
const ARTICLE_UNIT = 25_600;
/** What par2cmdline cuts a set into, unless it is told otherwise. */
const USUAL_SLICES = 2000;
/** Of a recovery volume's size, the file lists that it repeats may take this share. */
const LIST_SHARE = 0.1;
/** What a par2 file spends on a recovery slice's header, and in a file list on each slice and each file. */
const PAR2_BYTES = { header: 68, perSlice: 20, perFile: 300 };

export const isRepairable = ({ damaged, recovery }: Repair): boolean => damaged <= recovery;

const hasLastPart = ({ posted }: KnownFile): boolean => (posted.seen.at(-1)?.[1] ?? 0) >= posted.parts;

/** The posted size of one of a file's full articles. */
function articleBytes({ posted: { samples, parts, bytes, seen } }: KnownFile): number {
  const [first] = samples;
  return Math.max(1, first && first.part < parts && first.bytes > 0 ? first.bytes : bytes / Math.max(1, sizeOf(seen)));
}

/** The posted size that a file would have with all its articles. */
function wholeBytes(file: KnownFile): number {
  const { bytes, parts, seen } = file.posted;
  return bytes + (parts - sizeOf(seen, parts)) * articleBytes(file);
}

/** Measured where the true size is known of a file that was probed, or of the whole payload. */
function overheadOf({ payload, mainSet }: Protection): Overhead {
  const probed = maxBy(payload.filter(hasLastPart), (file) => exactSize(file) ?? 0);
  const isListed = mainSet?.payloadFiles === payload.length && payload.every(hasLastPart);
  const factor = [
    isListed ? sumOf(payload, wholeBytes) / mainSet.payloadBytes : 0,
    probed && probed.posted.parts > 1 ? wholeBytes(probed) / (exactSize(probed) ?? Infinity) : 0,
  ].find((measured) => measured >= FACTORS[0] && measured <= FACTORS[1]);
  return factor ? { factor, error: MEASURED_ERROR } : USUAL_OVERHEAD;
}

export const gapsIn = (seen: Span[], parts: number): Span[] => without([1, parts], seen);

function missingParts(file: KnownFile, lost: PartsByFile): Span[] {
  return joinSpans([...gapsIn(file.seen, file.posted.parts), ...spansOf(lost.get(file) ?? [])]);
}

/** `isStated` says that the slice size is the set's own. */
function slicesTouched(
  file: KnownFile,
  missing: Span[],
  slice: number,
  isStated: boolean,
  { factor, error }: Overhead,
): number {
  const estimate = articleBytes(file) / factor / slice;
  // An article's place is sure where its size is a round one, or a slice is a whole number of articles or the reverse.
  const round = (Math.round((estimate * slice) / ARTICLE_UNIT) * ARTICLE_UNIT) / slice;
  const aligned = estimate < 1 ? 1 / Math.round(1 / estimate) : Math.round(estimate);
  const sure = (isStated ? [round, aligned] : [aligned]).find((each) => Math.abs(each / estimate - 1) < 3 * error);
  const slicesPerArticle = sure ?? estimate;
  const fileEnd = (exactSize(file) ?? wholeBytes(file) / factor) / slice;
  const touched = missing.map(([from, to]): Span => {
    const [start, end] = [(from - 1) * slicesPerArticle, to * slicesPerArticle];
    // Where the place is sure, the margin only keeps rounding from reaching the next slice.
    const margin = sure ? -1e-9 : Math.min(error * end, slicesPerArticle / 2, 1 / 2);
    const first = Math.floor(Math.max(0, start - margin));
    return [first, Math.max(first, Math.ceil(Math.min(end + margin, fileEnd)) - 1)];
  });
  return sizeOf(joinSpans(touched));
}

function namedSlices({ name }: KnownFile): number | null {
  const [, first, sign, second] = VOLUME_NAME.exec(name ?? '') ?? [];
  return sign ? Math.max(0, Number(second) - (sign === '-' ? Number(first) : 0)) : null;
}

function statedSlice({ par2 }: RecoverySet): number | undefined {
  return par2.flatMap(({ inspections }) => inspections.flatMap(({ listing }) => listing?.sliceSize ?? []))[0];
}

/** By the volume whose name counts the most slices, else the usual size. */
function estimatedSlice({ payload, par2 }: RecoverySet): number {
  const fullest = maxBy(par2, (file) => namedSlices(file) ?? 0);
  const slices = fullest && namedSlices(fullest);
  if (slices) return Math.max(1, ((1 - LIST_SHARE) * fullest.size) / slices);
  return Math.max(bytesOf(payload) / USUAL_SLICES, articleBytes(maxBy(payload, articleBytes)!) / YENC_OVERHEAD);
}

/** The slices that a par2 file of this size has room for. It repeats the file list once more each time that they double. */
function roomFor(size: number, slice: number, payload: KnownFile[]): number {
  const list = (PAR2_BYTES.perSlice * bytesOf(payload)) / slice + PAR2_BYTES.perFile * payload.length;
  const lists = 1 + Math.floor(Math.log2(Math.max(1, size / slice)));
  return Math.round((size - lists * list) / (slice + PAR2_BYTES.header));
}

function repairOfSet(set: RecoverySet, absent: Absent, lost: PartsByFile, overhead: Overhead): Repair {
  const { payload, par2 } = set;
  const stated = statedSlice(set);
  const slice = stated ?? estimatedSlice(set);
  const usableIn = (file: KnownFile): number => {
    const size = exactSize(file) ?? ((1 - overhead.error) * wholeBytes(file)) / overhead.factor;
    const isIndex = !stated && roleOf(file.name) === 'par2-index';
    const held = namedSlices(file) ?? (isIndex ? 0 : roomFor(size, slice, payload));
    // Recovery slices have headers between them, so a run of articles is never aligned with them.
    const spoilt = (run: Span): number => Math.ceil((lengthOf(run) * articleBytes(file)) / overhead.factor / slice) + 1;
    return Math.max(0, held - sumOf(missingParts(file, lost), spoilt));
  };
  const { payloadFiles, payloadBytes } = absent;
  const ofAbsent = payloadFiles && payloadFiles * Math.max(1, Math.ceil(payloadBytes / payloadFiles / slice));
  return {
    slices: ofAbsent + sumOf(payload, ({ size }) => Math.ceil(size / slice)),
    damaged:
      ofAbsent + sumOf(payload, (file) => slicesTouched(file, missingParts(file, lost), slice, !!stated, overhead)),
    recovery: sumOf(par2, usableIn),
  };
}

/** Where each episode of a batch has a set of its own, one's recovery slices cannot mend another. */
function recoverySets({ payload, par2 }: Protection): RecoverySet[] {
  const stems = new Set(par2.filter((file) => namedSlices(file) !== null).map(stemOfFile));
  if (stems.size < 2 || !payload.some((file) => stems.has(stemOfFile(file)))) return [{ payload, par2 }];
  const par2Of = groupBy(par2, stemOfFile);
  return [...groupBy(payload, stemOfFile)].map(([stem, own]) => ({ payload: own, par2: par2Of.get(stem) ?? [] }));
}

/** How the set that is worst off stands. With no par2 every payload article must be there. No provider has `lost`. */
export function repairOf(family: Family, absent: Absent, lost: PartsByFile = new Map()): Repair {
  if (family.payload.length === 0) return { slices: 0, damaged: 0, recovery: 0 };
  const protection = protectionOf(family);
  const overhead = overheadOf(protection);
  const repairs = recoverySets(protection).map((set) => repairOfSet(set, absent, lost, overhead));
  return maxBy(repairs, ({ damaged, recovery }) => (damaged > 0 ? damaged - recovery : -Infinity))!;
}
