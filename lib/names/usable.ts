import { hasExtension, roleOf, stemOf, titleOf, volumeNumber } from './files.ts';
import { lastCharacters, MAX_FILE_NAME_LENGTH } from './limits.ts';
import { isReadable } from './readable.ts';
import { hasVideoMark } from './tags.ts';
import { tidy } from './tidy.ts';
import { titleInFileName } from './title.ts';

/** Folders that sort an upload's files without naming it. */
const GENERIC_FOLDER =
  /^(?:(?:extras?|bonus|featurettes?|specials?|subtitles|season|series|staffel|downloads|movies|films|videos|music|tv|shows|home|users?|mnt|documents|desktop|uploads|usenet|incoming|completed|folder|new)[ ._-]*|\d[ ._-]*)+$/i;
/** A shorter common start is a coincidence: `The`, `01 -`. */
const MIN_SHARED_LENGTH = 4;

const foldersAndName = (path: string): string[] =>
  path
    .split(/[/\\]/)
    .filter((piece) => piece !== '' && piece !== '.')
    .map((piece) => lastCharacters(piece, MAX_FILE_NAME_LENGTH));
const baseName = (path: string): string => foldersAndName(path).at(-1) ?? '';
const isCompanion = (name: string): boolean => ['par2-index', 'par2-volume', 'sidecar'].includes(roleOf(name));

/** `.mkv`, an episode, a resolution or a codec, written backwards. */
const BACKWARDS = /^vkm\.|(?<![a-zA-Z\d])(?:\d\d[eE]\d\d[sS]|p(?:027|0801|0612)|[45]62[xX])(?![a-zA-Z\d])/;

const reversed = (text: string): string => Array.from(text).reverse().join('');

/** Some posters hide a name by writing it backwards, with its extension (`vkm.10E10S.eltiT`) or without. */
function readableTitle(fileName: string): string | null {
  if (!BACKWARDS.test(fileName) || hasVideoMark(fileName)) return titleInFileName(fileName);
  const whole = reversed(fileName);
  return titleInFileName(hasExtension(whole) || !hasExtension(fileName) ? whole : reversed(titleOf(fileName)));
}

/** Files by size, where the volumes of one set count as one file under the first volume's name. */
export function largestFirst<File extends { name: string; size: number }>(files: File[]): File[] {
  const sets = new Map<string, File>();
  for (const file of files) {
    const isVolume = ['archive', 'volume'].includes(roleOf(file.name));
    const key = isVolume ? `set ${stemOf(file.name)}` : `file ${file.name}`;
    const set = sets.get(key);
    const isEarlier = !set || (volumeNumber(file.name) ?? 0) < (volumeNumber(set.name) ?? 0);
    sets.set(key, { ...(isEarlier ? file : set), size: file.size + (set?.size ?? 0) });
  }
  // Ties go by name, so that the order of a listing does not matter.
  return [...sets.values()].sort((a, b) => b.size - a.size || (a.name < b.name ? -1 : 1));
}

/**
 * The title that a par2 set, a listing or a lone yEnc name gives an upload: that of its largest file or, where that is
 * packaging or random, of the folder at its top. A smaller file never serves, nor does a par2 or an nfo.
 */
export function usableName(files: { name: string; size: number }[]): string | null {
  const payloads = files.filter(({ name }) => !isCompanion(name));
  const path = largestFirst(payloads.length > 0 ? payloads : files)[0]?.name;
  if (path === undefined) return null;
  const [top = '', ...below] = foldersAndName(path);
  const folderServes = below.length > 0 && !GENERIC_FOLDER.test(top) && isReadable(top);
  return readableTitle(baseName(path)) ?? (folderServes ? top : null);
}

const SEASON_END = /^.*[ ._-]s\d+(?=[ed]\d*$)/i;
const TRACK_NUMBER = /^\d{1,3}[ ._-]+/;
/** What is left of a numbering once the numbers, which differ, are gone. */
const NUMBERING_WORD = /[ ._-](?:cd|dis[ck]|part|track|episode)$/i;

/** The start that all `titles` share, up to a word's end. `Show.S01E01` and `Show.S01E02` share `Show.S01`. */
function commonStart([first = '', ...others]: string[]): string {
  let length = first.length;
  for (const title of others) {
    let same = 0;
    while (same < length && title[same]?.toLowerCase() === first[same]?.toLowerCase()) same++;
    length = same;
  }
  const shared = first.slice(0, length);
  const isWordEnd = [first, ...others].every((title) => !/[\p{L}\p{N}\p{Surrogate}]/u.test(title.charAt(length)));
  if (isWordEnd) return shared;
  return SEASON_END.exec(shared)?.[0] ?? shared.slice(0, shared.search(/[ ._-][^ ._-]*$/) + 1);
}

/** The readable stem that a par2 set's payload files have in common, such as a season's or an album's title. */
export function sharedStem(fileNames: string[]): string | null {
  const names = fileNames.map(baseName).filter((name) => !isCompanion(name));
  const withoutImages = names.filter((name) => roleOf(name) !== 'image');
  const payloads = withoutImages.length > 0 ? withoutImages : names;
  const titles = [...new Set(payloads.map(titleOf))].sort();
  if (titles.length <= 1) return readableTitle(payloads[0] ?? '');
  const starts = [commonStart(titles), commonStart(titles.map((title) => title.replace(TRACK_NUMBER, '')))];
  const stems = starts.map((start) => tidy(tidy(start).replace(NUMBERING_WORD, '')));
  return stems.find((stem) => stem.length >= MIN_SHARED_LENGTH && isReadable(stem)) ?? null;
}
