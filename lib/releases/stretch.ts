import type { Stretch } from '../db/tables/releases.ts';
import { roleOf } from '../names/files.ts';
import { readsAsVideoTitle } from '../names/judge-title.ts';
import { nameOfWhole, usableName } from '../names/usable.ts';
import { titleInVideo } from '../names/video-title.ts';
import type { Extent } from '../shreds/bursts.ts';
import type { Family, Inspection } from './family.ts';
import type { Release } from './release.ts';
import type { Target } from './target.ts';

export type StretchRelease = Release & { stretch: Stretch };

/** So small an article is nearly always a par2 index, and costs little. */
const SURE_INDEX_BYTES = 48_000;
/** Of the larger ones, the smallest few are tried, and one more for this many articles of the stretch. */
const INDEXES_TRIED = 2;
const ARTICLES_PER_INDEX = 2500;

/** A stretch of shreds is a pending release that is only looked at. It is never named, catalogued, merged or folded. */
export const isStretch = (release: Release): release is StretchRelease => release.stretch !== null;

export function extentOfStretch({ stretch, ranges, first_posted, last_posted }: StretchRelease): Extent {
  const [low, high] = ranges[0]![2][0]!;
  return { stream: stretch.stream, low, high, from: first_posted, until: last_posted };
}

const isLocked = (encrypted: Inspection['encrypted']): boolean => encrypted === 'data' || encrypted === 'headers';

/** The start of a 7z shows neither a name nor whether it is locked. */
export const isSevenZipStart = ({ kind, encrypted }: Inspection): boolean => kind === '7z' && encrypted === 'none';

/** Nor does a later piece of a split file, but its yEnc name says that there is a set to look into. */
const isLaterPiece = ({ kind, yenc_name }: Inspection): boolean => kind === 'other' && roleOf(yenc_name) === 'volume';

export function showsNameOrOpenArchive({ kind, encrypted, listing, yenc_name, yenc_size }: Inspection): boolean {
  if (isLocked(encrypted)) return false;
  if (kind === 'rar' || kind === 'zip') return true;
  const own = yenc_name?.includes('.') ? [{ name: yenc_name, size: yenc_size ?? 1 }] : [];
  const listed = listing?.largest[0] && nameOfWhole({ entries: listing.largest, sidecars: listing.sidecars ?? [] });
  return Boolean(listed ?? usableName(own)) || readsAsVideoTitle(titleInVideo(listing?.videoTitle ?? '') ?? '');
}

/** Whether it is a stretch that is worth assembling, or was. For its climb, that is as good as a name. */
export const isPromising = ({ root, inspections }: Family): boolean =>
  isStretch(root) &&
  root.stretch.files !== 0 &&
  inspections.some((found) => showsNameOrOpenArchive(found) || isSevenZipStart(found) || isLaterPiece(found));

export const awaitsAssembly = (family: Family): boolean => family.root.stretch?.files === null && isPromising(family);

/** A stretch's ladder. One locked upload does not end it, since the next target may be another upload's. */
export function nextStretchTarget({ root, files, inspections }: Family): Target | null {
  if (!isStretch(root) || inspections.some(showsNameOrOpenArchive)) return null;
  const { targets, articles } = root.stretch;
  const started = new Set(targets.filter((_, at) => files[at]!.start?.hash).map(({ order }) => order));
  const indexes = targets.filter(({ role }) => role === 'index').sort((a, b) => a.bytes - b.bytes);
  const likeliest = indexes.slice(0, INDEXES_TRIED + articles / ARTICLES_PER_INDEX);
  const position = targets.findIndex((target, at) => {
    if (files[at]!.inspections.length > 0) return false;
    // An upload without an index has its file list in its recovery volumes.
    if (target.role === 'short' && inspections.some(({ kind, encrypted }) => kind === 'par2' || isLocked(encrypted)))
      return false;
    if (target.role !== 'index') return !started.has(target.order);
    return target.bytes < SURE_INDEX_BYTES || likeliest.includes(target);
  });
  const file = files[position];
  if (!file) return null;
  const kind = targets[position]!.role === 'index' ? 'par2' : 'archive';
  return { kind, file, article: file.posted.samples[0]!, before: [] };
}
