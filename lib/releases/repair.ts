import { groupBy, maxBy, smallestOf, sumOf } from '../lists.ts';
import { isPar2, roleOf, stemOf } from '../names/files.ts';
import type { Absent } from './absent-files.ts';
import { type Family, type KnownFile, YENC_OVERHEAD } from './family.ts';
import { joinSpans, sizeOf, type Span, spansOf } from './spans.ts';

// Whether par2 can make up for what a release lacks. Par2 cuts each file into slices, and one recovery slice mends any one.

export interface Repair {
  /** The payload's slices that missing articles touch. */
  damaged: number;
  /** The recovery slices that are there to mend them. */
  recovery: number;
}

/** Parts that the overview lists but no provider has, by file. */
export type LostParts = Map<KnownFile, number[]>;

/** `.vol07+08.par2` holds 8 slices, and so does `.vol07-15.par2`. */
const VOLUME_NAME = /\.vol(\d+)([+-])(\d+)\.par2$/i;
/** What par2cmdline cuts a set into, unless it is told otherwise. */
const USUAL_SLICES = 2000;
/** An article's size is known to this share, so its place in the file drifts by as much. */
const DRIFT = 0.003;
/** Of a recovery volume's size, the file lists that it repeats may take this share. */
const LIST_SHARE = 0.1;

export const isRepairable = ({ damaged, recovery }: Repair): boolean => damaged <= recovery;

function namedSlices({ name }: KnownFile): number | null {
  const [, first, sign, second] = VOLUME_NAME.exec(name ?? '') ?? [];
  return sign ? Math.max(0, Number(second) - (sign === '-' ? Number(first) : 0)) : null;
}

function articleBytes({
  posted: {
    samples: [first],
    parts,
  },
  size,
}: KnownFile): number {
  return first && first.part < parts && first.bytes > 0 ? first.bytes / YENC_OVERHEAD : size / parts;
}

function missingParts(file: KnownFile, lost: LostParts): Span[] {
  return joinSpans([...gapsIn(file.seen, file.posted.parts), ...spansOf(lost.get(file) ?? [])]);
}

export function gapsIn(seen: Span[], parts: number): Span[] {
  return [0, ...seen.map(([, to]) => to)]
    .map((end, index): Span => [end + 1, Math.min(parts, (seen[index]?.[0] ?? Infinity) - 1)])
    .filter(([from, to]) => from <= to);
}

function slicesTouched(file: KnownFile, missing: Span[], slice: number): number {
  const estimate = Math.max(1, articleBytes(file));
  // Posters often make a slice a whole number of articles, and then nothing drifts.
  const perSlice = Math.max(1, Math.round(slice / estimate));
  const isAligned = Math.abs(slice / perSlice / estimate - 1) < 3 * DRIFT;
  const article = isAligned ? slice / perSlice : estimate;
  const touched = missing.map(([from, to]): Span => {
    const margin = isAligned ? 0 : Math.min(DRIFT * to * article, article / 2);
    const end = to === file.posted.parts ? Math.max(file.size, (to - 1) * article + 1) : to * article;
    return [
      Math.floor(Math.max(0, (from - 1) * article - margin) / slice + 1e-9),
      Math.ceil((Math.min(end, to * article) + margin) / slice - 1e-9) - 1,
    ];
  });
  return sizeOf(joinSpans(touched));
}

/** The set's own slice size, else that of the volume whose name counts the most slices, else the usual one. */
function sliceSize(payload: KnownFile[], par2: KnownFile[]): number {
  const stated = par2.flatMap(({ inspections }) => inspections).find(({ listing }) => listing?.sliceSize)
    ?.listing?.sliceSize;
  if (stated) return stated;
  const fullest = maxBy(par2, (file) => namedSlices(file) ?? 0);
  const slices = fullest && namedSlices(fullest);
  if (slices) return Math.max(1, ((1 - LIST_SHARE) * fullest.size) / slices);
  return Math.max(1, sumOf(payload, ({ size }) => size) / USUAL_SLICES, ...payload.map(articleBytes));
}

function recoverySlices(par2: KnownFile[], slice: number, lost: LostParts): number {
  const listBytes = par2.length > 1 ? smallestOf(par2)!.size : 0;
  return sumOf(par2, (file) => {
    const isIndex = roleOf(file.name) === 'par2-index';
    // The smallest file is the index, unless it holds a slice itself.
    const room = file.size - (listBytes < slice ? listBytes : 0);
    const held =
      namedSlices(file) ??
      (isIndex && par2.length > 1 ? 0 : Math.floor((room * (1 + DRIFT)) / slice - (file.size > 10 * slice ? 1 : 0)));
    const spoilt = sumOf(
      missingParts(file, lost),
      ([from, to]) => Math.ceil(((to - from + 1) * articleBytes(file)) / slice) + 1,
    );
    return Math.max(0, held - spoilt);
  });
}

/** Where each episode of a batch has a set of its own, one's recovery slices cannot mend another. */
function bySet({ files, payload }: Family): { payload: KnownFile[]; par2: KnownFile[] }[] {
  const stem = ({ name }: KnownFile): string => stemOf(name ?? '');
  const par2 = files.filter(({ role }) => isPar2(role));
  const sets = groupBy(
    par2.filter((file) => namedSlices(file) !== null),
    stem,
  );
  if (sets.size < 2 || !payload.some((file) => sets.has(stem(file)))) return [{ payload, par2 }];
  return [...groupBy(payload, stem)].map(([own, ofSet]) => ({
    payload: ofSet,
    par2: par2.filter((file) => stem(file) === own),
  }));
}

/** How the set that is worst off stands. With no par2 every payload article must be there. */
export function repairOf(family: Family, absent: Absent, lost: LostParts = new Map()): Repair {
  const repairs = bySet(family).map(({ payload, par2 }): Repair => {
    const slice = sliceSize(payload, par2);
    const ofAbsent =
      absent.payloadFiles > 0 ? absent.payloadFiles * Math.ceil(absent.payloadBytes / absent.payloadFiles / slice) : 0;
    return {
      damaged: ofAbsent + sumOf(payload, (file) => slicesTouched(file, missingParts(file, lost), slice)),
      recovery: recoverySlices(par2, slice, lost),
    };
  });
  return (
    maxBy(repairs, ({ damaged, recovery }) => (damaged > 0 ? damaged - recovery : -Infinity)) ?? {
      damaged: 0,
      recovery: 0,
    }
  );
}
