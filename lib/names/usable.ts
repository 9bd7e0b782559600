import { hasExtension, roleOf, stemOf, titleOf } from './files.ts';
import { tidy } from './label.ts';
import { isReadable } from './readable.ts';
import { hasVideoMark } from './tags.ts';

/** Folders that sort an upload's files without naming it. */
const GENERIC_FOLDER =
  /^(?:(?:extras?|bonus|featurettes?|specials?|subtitles|season|series|staffel|downloads|movies|films|videos|music|tv|shows|home|users?|mnt|documents|desktop|uploads|usenet|incoming|completed|folder|new)[ ._-]*|\d[ ._-]*)+$/i;
/** A shorter common start is a coincidence: `The`, `01 -`. */
const MIN_SHARED_LENGTH = 4;
/** No file system allows a longer path. */
const MAX_PATH_LENGTH = 4096;

const foldersAndName = (path: string): string[] =>
  path
    .slice(-MAX_PATH_LENGTH)
    .split(/[/\\]/)
    .filter((piece) => piece !== '' && piece !== '.');
const baseName = (path: string): string => foldersAndName(path).at(-1) ?? '';
const isCompanion = (name: string): boolean => ['par2-index', 'par2-volume', 'sidecar'].includes(roleOf(name));

/** Some posters hide a name by writing it backwards: `vkm.p0801.10E10S.eltiT`. */
function turnedRound(name: string): string {
  const backwards = Array.from(name).reverse().join('');
  if (!hasVideoMark(name) && hasVideoMark(backwards) && !hasVideoMark(titleOf(name))) return backwards;
  return hasExtension(backwards) && roleOf(backwards) === 'payload' && roleOf(name) === 'unknown' ? backwards : name;
}

function readableTitle(fileName: string): string | null {
  const forwards = hasExtension(fileName) && roleOf(fileName) !== 'volume' ? titleOf(fileName) : fileName;
  const turned = turnedRound(forwards);
  const title = tidy(turned === forwards ? titleOf(fileName) : hasExtension(turned) ? titleOf(turned) : turned);
  return isReadable(title) ? title : null;
}

/** The path of the largest file, where the volumes of one set count as one file. */
function largestPath(files: { name: string; size: number }[]): string | undefined {
  const sets = new Map<string, { name: string; size: number }>();
  for (const { name, size } of files) {
    const isVolume = ['archive', 'volume'].includes(roleOf(name));
    const key = isVolume ? `set ${stemOf(name)}` : `file ${name}`;
    sets.set(key, { name, size: size + (sets.get(key)?.size ?? 0) });
  }
  // Ties go by name, so that the order of a listing does not matter.
  return [...sets.values()].sort((a, b) => b.size - a.size || (a.name < b.name ? -1 : 1))[0]?.name;
}

/**
 * The title that a par2 set, a listing or a lone yEnc name gives an upload: that of its largest file or, where that is
 * packaging or random, of the folder at its top. A smaller file never serves, nor does a par2 or an nfo.
 */
export function usableName(files: { name: string; size: number }[]): string | null {
  const payloads = files.filter(({ name }) => !isCompanion(name));
  const path = largestPath(payloads.length > 0 ? payloads : files);
  if (path === undefined) return null;
  const [top = '', ...below] = foldersAndName(path);
  const folderServes = below.length > 0 && !GENERIC_FOLDER.test(top) && isReadable(top);
  return readableTitle(baseName(path)) ?? (folderServes ? top : null);
}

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
  return /^.*\bs\d+(?=[ed]\d*$)|^.*_s\d+(?=[ed]\d*$)|^.*[ ._-]/is.exec(shared)?.[0] ?? '';
}

/** The readable stem that a par2 set's payload files have in common, such as a season's or an album's title. */
export function sharedStem(fileNames: string[]): string | null {
  const names = fileNames.map(baseName).filter((name) => !isCompanion(name));
  const withoutImages = names.filter((name) => roleOf(name) !== 'image');
  const titles = [...new Set((withoutImages.length > 0 ? withoutImages : names).map(titleOf))].sort();
  if (titles.length === 1) return readableTitle(withoutImages[0] ?? names[0] ?? '');
  const untracked = titles.map((title) => title.replace(/^\d{1,3}[ ._-]+/, ''));
  const start = commonStart(titles);
  const shared = tidy(
    (isReadable(start) ? start : commonStart(untracked)).replace(
      /(?:[ ._-](?:cd|dis[ck]|part|track|episode))?[ ._-]{0,5}$/i,
      '',
    ),
  );
  return shared.length >= MIN_SHARED_LENGTH && isReadable(shared) ? shared : null;
}
