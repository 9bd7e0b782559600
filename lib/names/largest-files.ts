import type { ListedFile } from '../formats/listing.ts';
import { sumOf } from '../lists.ts';
import { BOOKS, extensionOf, IMAGES, VIDEO } from './extensions.ts';
import { roleOf, stemOf, volumeNumber } from './files.ts';
import { isExtra, isOneOfASet } from './own-title.ts';
import { baseName, isTrack, titleInPath } from './paths.ts';
import { episodeIn } from './tags.ts';

/** A file that is this large beside the largest is not "a smaller file". */
export const ABOUT_LARGEST = 0.5;

export const isVolume = (name: string): boolean => ['archive', 'volume'].includes(roleOf(name));

/** Files by size, where the volumes of one set count as one file under the first volume's name. */
export function largestFirst<File extends ListedFile>(files: File[]): File[] {
  const sets = new Map<string, File>();
  for (const file of files) {
    const key = isVolume(file.name) ? `set ${stemOf(file.name)}` : `file ${file.name}`;
    const set = sets.get(key);
    const isEarlier = !set || (volumeNumber(file.name) ?? 0) < (volumeNumber(set.name) ?? 0);
    sets.set(key, { ...(isEarlier ? file : set), size: file.size + (set?.size ?? 0) });
  }
  // Ties go by name, so that the order of a listing does not matter.
  return [...sets.values()].sort((a, b) => b.size - a.size || (a.name < b.name ? -1 : 1));
}

export function fileKindOf(name: string): string {
  const extension = extensionOf(name);
  return [VIDEO.has(extension) && 'video', isVolume(name) && 'volume'].find(Boolean) || extension;
}

/**
 * The largest of `entries` (which are largest first) and its peers: files of its kind and about its size, or of any
 * size if they are tracks or episodes. A sample is no peer, nor is a file without a name beside one that has a title.
 */
export function peersOfLargest<File extends ListedFile>(entries: File[]): File[] {
  const [largest, ...others] = entries;
  if (!largest) return [];
  // A booklet, a scan or a clip may be larger than each of an album's tracks.
  const mayBeBonus = [BOOKS, IMAGES, VIDEO].some((kind) => kind.has(extensionOf(largest.name)));
  const tracks = entries.filter(({ name: path }) => isTrack(path));
  if (mayBeBonus && sumOf(tracks, ({ size }) => size) > largest.size) return peersOfLargest(tracks);
  const name = baseName(largest.name);
  const isNumbered = isOneOfASet(name) || episodeIn(name) !== undefined;
  const hasTitle = !isOneOfASet(name) && titleInPath(name) !== null;
  const isPeer = ({ name: path, size }: File): boolean => {
    if (fileKindOf(path) !== fileKindOf(name) || (isExtra(path) && !isExtra(largest.name) && !isOneOfASet(name)))
      return false;
    if (hasTitle && titleInPath(path) === null) return false;
    const isSibling = isNumbered && (isOneOfASet(baseName(path)) || episodeIn(baseName(path)) !== undefined);
    return isSibling || size >= ABOUT_LARGEST * largest.size;
  };
  return [largest, ...others.filter(isPeer)];
}
