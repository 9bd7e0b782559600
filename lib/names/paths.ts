import { AUDIO, extensionOf } from './extensions.ts';
import { titleInFileName, titleInFolderName } from './find-title.ts';
import { namesAWork, namesItsMaker, readsAsTitle } from './judge-title.ts';
import { lastCharacters, MAX_FILE_NAME_LENGTH } from './limits.ts';
import { hasVideoMark } from './tags.ts';

/** Folders that sort an upload's files without naming it. */
const GENERIC_FOLDER =
  /^(?:(?:extras?|bonus|featurettes?|specials?|subtitles|season|series|staffel|downloads|movies|films|videos|music|tv|shows|home|users?|mnt|documents|desktop|uploads|usenet|incoming|completed|folder|new|u?hd|4k|\d{3,4}p)[ ._-]*|\d[ ._-]*)+$/i;
const SEASON_FOLDER = /^(?:season|series|staffel|s)[ ._]?(\d{1,2})$/i;

const foldersAndName = (path: string): string[] =>
  path
    .split(/[/\\]/)
    .filter((piece) => piece !== '' && piece !== '.')
    .map((piece) => lastCharacters(piece, MAX_FILE_NAME_LENGTH));
export const baseName = (path: string): string => foldersAndName(path).at(-1) ?? '';
export const isTrack = (name: string): boolean => AUDIO.has(extensionOf(name));

export const titleInPath = (path: string): string | null => titleInFileName(baseName(path));

/** `Artist/Album`, where the album's folder does not name its artist. */
function albumTitle(titles: (string | null)[]): string | null {
  const depth = titles.findLastIndex((title) => title !== null);
  const [artist, album] = [titles[depth - 1], titles[depth]];
  return artist && album && !namesAWork(artist) && !/\p{L}.*-.*\p{L}/u.test(album) ? `${artist} - ${album}` : null;
}

/** `Show/Season 3` is `Show S03`. */
function withSeason(title: string, folderBelow = ''): string {
  const season = hasVideoMark(title) ? undefined : SEASON_FOLDER.exec(folderBelow)?.[1];
  return season ? `${title} S${season.padStart(2, '0')}` : title;
}

/** The title in the folders around all these files: the outermost that is written as one, else the top folder. */
export function folderTitle(paths: string[]): string | null {
  const [first = [], ...others] = paths.map((path) => foldersAndName(path).slice(0, -1));
  const folders = first.filter((folder, depth) => others.every((other) => other[depth] === folder));
  const titles = folders.map((folder) => (GENERIC_FOLDER.test(folder) ? null : titleInFolderName(folder)));
  const album = paths.every(isTrack) ? albumTitle(titles) : null;
  if (album) return album;
  const readable = titles.filter((title) => title !== null);
  const title = readable.find(readsAsTitle) ?? readable.find(namesItsMaker) ?? titles[0];
  return title ? withSeason(title, folders[titles.indexOf(title) + 1]) : null;
}
