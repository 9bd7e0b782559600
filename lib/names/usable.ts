import type { ListedFile } from '../formats/listing.ts';
import { distinct, maxBy, sumOf } from '../lists.ts';
import { AUDIO, extensionOf, VIDEO } from './extensions.ts';
import { hasExtension, isPar2, mayNameSet, roleOf, stemOf, titleOf, volumeNumber } from './files.ts';
import { lastCharacters, MAX_FILE_NAME_LENGTH } from './limits.ts';
import {
  isAbbreviation,
  isExtra,
  isOneOfASet,
  namesAWork,
  namesItsMaker,
  readsAsTitle,
  SAYS,
  weigh,
} from './release-title.ts';
import { bookTitle, packTitle, sharedTitle } from './shared-stem.ts';
import { episodeIn, hasVideoMark } from './tags.ts';
import { sharesAWord, titleInFileName, titleInFolderName } from './title.ts';
import { wordCount } from './words.ts';

/** Folders that sort an upload's files without naming it. */
const GENERIC_FOLDER =
  /^(?:(?:extras?|bonus|featurettes?|specials?|subtitles|season|series|staffel|downloads|movies|films|videos|music|tv|shows|home|users?|mnt|documents|desktop|uploads|usenet|incoming|completed|folder|new)[ ._-]*|\d[ ._-]*)+$/i;
const SEASON_FOLDER = /^(?:season|series|staffel|s)[ ._]?(\d{1,2})$/i;
/** A file that is this large beside the largest is not "a smaller file". */
export const ABOUT_LARGEST = 0.5;
/** A set has an nfo, an sfv and a playlist. With more, they are its members' own. */
export const MAX_SIDECARS = 3;
/** The scene numbers an album's nfo, sfv and playlist as track 0. */
const TRACK_ZERO = /^0{2,3}[ ._-]+/;

const foldersAndName = (path: string): string[] =>
  path
    .split(/[/\\]/)
    .filter((piece) => piece !== '' && piece !== '.')
    .map((piece) => lastCharacters(piece, MAX_FILE_NAME_LENGTH));
export const baseName = (path: string): string => foldersAndName(path).at(-1) ?? '';
const isCompanion = (name: string): boolean => roleOf(name) === 'sidecar' || isPar2(roleOf(name));
const isTrack = (name: string): boolean => AUDIO.has(extensionOf(name));
const isVolume = (name: string): boolean => ['archive', 'volume'].includes(roleOf(name));

/** `.mkv`, an episode, a resolution or a codec, written backwards. */
const BACKWARDS = /^vkm\.|(?<![a-zA-Z\d])(?:\d\d[eE]\d\d[sS]|p(?:027|0801|0612)|[45]62[xX])(?![a-zA-Z\d])/;

const reversed = (text: string): string => Array.from(text).reverse().join('');

/** Some posters hide a name by writing it backwards, with its extension (`vkm.10E10S.eltiT`) or without. */
function readableTitle(path: string): string | null {
  const fileName = baseName(path);
  if (!BACKWARDS.test(fileName) || hasVideoMark(fileName)) return titleInFileName(fileName);
  const whole = reversed(fileName);
  return titleInFileName(hasExtension(whole) || !hasExtension(fileName) ? whole : reversed(titleOf(fileName)));
}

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

function kindOf(name: string): string {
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
  // A booklet may be larger than each of an album's tracks.
  const tracks = entries.filter(({ name: path }) => isTrack(path));
  if (!isTrack(largest.name) && sumOf(tracks, ({ size }) => size) > largest.size) return peersOfLargest(tracks);
  const name = baseName(largest.name);
  const isNumbered = isOneOfASet(name) || episodeIn(name) !== undefined;
  const hasTitle = !isOneOfASet(name) && readableTitle(name) !== null;
  const isPeer = ({ name: path, size }: File): boolean => {
    if (kindOf(path) !== kindOf(name) || (isExtra(path) && !isExtra(largest.name) && !isOneOfASet(name))) return false;
    if (hasTitle && readableTitle(path) === null) return false;
    const isSibling = isNumbered && (isOneOfASet(baseName(path)) || episodeIn(baseName(path)) !== undefined);
    return isSibling || size >= ABOUT_LARGEST * largest.size;
  };
  return [largest, ...others.filter(isPeer)];
}

/** The readable title that files have in common, quality and group included. */
export function sharedStem(paths: string[]): string | null {
  const titles = distinct(paths.map((path) => readableTitle(path) ?? titleOf(baseName(path))));
  return titles.length <= 1 ? readableTitle(paths[0] ?? '') : sharedTitle(titles);
}

/** The title in the folders around all these files: the outermost that reads as one, else the top folder. */
function folderTitle(paths: string[]): string | null {
  const [first = [], ...others] = paths.map((path) => foldersAndName(path).slice(0, -1));
  const folders = first.filter((folder, depth) => others.every((other) => other[depth] === folder));
  const titles = folders.map((folder) => (GENERIC_FOLDER.test(folder) ? null : titleInFolderName(folder)));
  const [artist, album] = [titles.findLastIndex(Boolean) - 1, titles.findLastIndex(Boolean)].map((at) => titles[at]);
  if (album && paths.every(isTrack) && !/\p{L}.*-.*\p{L}/u.test(album) && artist && !readsAsTitle(artist)) {
    return `${artist} - ${album}`;
  }
  const title =
    titles.find((each) => each !== null && readsAsTitle(each)) ??
    titles.find((each) => each !== null && namesItsMaker(each)) ??
    titles[0];
  if (!title) return null;
  const below = folders[titles.indexOf(title) + 1] ?? '';
  const season = packTitle(title) === null && !hasVideoMark(title) ? SEASON_FOLDER.exec(below)?.[1] : undefined;
  return season ? `${title} S${season.padStart(2, '0')}` : title;
}

/** The title of a set's nfo, sfv or playlist. An nfo may be an advert, or one member's own. */
export function sidecarTitle(sidecars: string[], members: string[]): string | null {
  const own = new Set(members.map(readableTitle));
  const titles = sidecars
    .slice(0, MAX_SIDECARS)
    .map(baseName)
    .flatMap((name) => {
      const title = titleInFileName(name.replace(TRACK_ZERO, ''));
      if (title === null || own.has(title) || episodeIn(title)) return [];
      const isOfSet = extensionOf(name) !== 'nfo' || TRACK_ZERO.test(name) || namesItsMaker(title);
      return isOfSet || members.some((member) => sharesAWord(title, member)) ? [title] : [];
    });
  return mostTelling(titles);
}

/** What a list of files shows. */
export interface ListedNames {
  /** The payload, as `largestFirst` gives it; the sidecars if there is nothing else. */
  entries: ListedFile[];
  sidecars: string[];
  /** What the peers have in common, where `entries` lacks some of them. */
  shared?: string | null;
}

/** The first of the names that say most. Among mere words, `Artist - Album` says more than `All Songs`. */
export function mostTelling(names: (string | null | undefined)[]): string | null {
  const worth = (name: string): number => weigh(name) || (namesItsMaker(name) ? SAYS.title / 2 : SAYS.words);
  return (
    maxBy(
      names.flatMap((name) => name ?? []),
      worth,
    ) ?? null
  );
}

/** Several files of about one size are named by their folder, their nfo or what they share; never by one of them. */
function nameOfSet(paths: string[], sidecars: string[], shared: string | null): string | null {
  const folder = folderTitle(paths);
  return folder !== null && readsAsTitle(folder)
    ? folder
    : mostTelling([folder, sidecarTitle(sidecars, paths), shared]);
}

/** A folder that reads as a title comes before its file, unless the file says more: its quality, or which episode. */
function nameOfFile(path: string): string | null {
  const [folder, title] = [folderTitle([path]), readableTitle(path)];
  if (folder === null || title === null) return title ?? folder;
  if (isAbbreviation(title) && wordCount(folder) > 1) return folder;
  const saysMore = weigh(title) > weigh(folder) || (episodeIn(title) !== undefined && packTitle(folder) === null);
  return weigh(folder) === SAYS.words || (saysMore && /\p{Lu}/u.test(title)) ? title : folder;
}

/** The title that a list gives an upload which it covers. A smaller file never serves, nor does a par2 or a lone nfo. */
export function nameOfWhole({ entries, sidecars, shared }: ListedNames): string | null {
  const paths = peersOfLargest(entries).map(({ name }) => name);
  if (paths.length <= 1) return paths[0] === undefined ? null : nameOfFile(paths[0]);
  return nameOfSet(paths, sidecars, shared === undefined ? sharedStem(paths) : shared);
}

/**
 * The title that a list gives an upload of which it shows only a part, if that part is episodes or tracks.
 * Undefined if it is something else.
 */
export function nameFromMembers({ entries, sidecars }: ListedNames): string | null | undefined {
  const paths = peersOfLargest(entries).map(({ name }) => name);
  const [path = ''] = paths;
  const title = readableTitle(path) ?? '';
  const pack = kindOf(path) === 'video' || isVolume(path) ? packTitle(title) : null;
  const isNumbered = isTrack(path) || (isOneOfASet(baseName(path)) && kindOf(path) === 'video');
  if (!isNumbered && (pack === null || isExtra(baseName(path)))) return undefined;
  return nameOfSet(paths, sidecars, paths.length > 1 ? sharedStem(paths) : (pack ?? bookTitle(title)));
}

/** The title that a list gives when all that it shows is small, such as a sample: that of a release's folder. */
export function nameFromFolder({ entries }: ListedNames): string | null {
  const folder = folderTitle(entries.map(({ name }) => name));
  if (folder === null || hasVideoMark(folder)) return folder;
  // A readme may stand in a folder of adverts.
  const isOnlyText = entries.every(({ name }) => isCompanion(name) && !mayNameSet(name));
  return !isOnlyText && namesAWork(folder) ? folder : null;
}

/** The title that a whole list of files, or a lone yEnc name, gives an upload. */
export function usableName(files: ListedFile[]): string | null {
  const payload = files.filter(({ name }) => !isCompanion(name));
  const sidecars = files.map(({ name }) => name).filter(mayNameSet);
  return nameOfWhole({ entries: largestFirst(payload.length > 0 ? payload : files), sidecars });
}
