import type { ListedFile } from '../formats/listing.ts';
import { distinct, maxBy } from '../lists.ts';
import { sharesAWord, wordCount } from './compare-words.ts';
import { extensionOf } from './extensions.ts';
import { isPar2, mayNameSet, roleOf, titleOf } from './files.ts';
import { titleInFileName } from './find-title.ts';
import { isAbbreviation, namesAWork, namesItsMaker, readsAsTitle, SAYS, weigh } from './judge-title.ts';
import { fileKindOf, isVolume, largestFirst, peersOfLargest } from './largest-files.ts';
import { isExtra, isOneOfASet } from './own-title.ts';
import { baseName, folderTitle, isTrack, titleInPath } from './paths.ts';
import { bookTitle, packTitle, sharedTitle } from './shared-title.ts';
import { episodeIn, hasVideoMark } from './tags.ts';

/** A set has an nfo, an sfv and a playlist. With more, they are its members' own. */
export const MAX_SIDECARS = 3;
/** The scene numbers an album's nfo, sfv and playlist as track 0. */
const TRACK_ZERO = /^0{2,3}[ ._-]+/;

const isCompanion = (name: string): boolean => roleOf(name) === 'sidecar' || isPar2(roleOf(name));

/** An episode may have its title only in a folder of its own. */
function titleOfMember(path: string): string {
  const [title, folder] = [titleInPath(path), folderTitle([path.split(/[/\\]/).slice(-2).join('/')])];
  return folder && episodeIn(folder) && !episodeIn(title ?? '') ? folder : (title ?? titleOf(baseName(path)));
}

/** The readable title that files have in common, quality and group included. */
export function sharedStem(paths: string[]): string | null {
  const titles = distinct(paths.map(titleOfMember));
  return titles.length <= 1 ? titleInPath(paths[0] ?? '') : sharedTitle(titles);
}

/** The title of a set's nfo, sfv or playlist. An nfo may be an advert, or one member's own. */
export function sidecarTitle(sidecars: string[], members: string[]): string | null {
  const own = new Set(members.map(titleInPath));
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
  const [folder, title] = [folderTitle([path]), titleInPath(path)];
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
  const title = titleInPath(path) ?? '';
  const pack = fileKindOf(path) === 'video' || isVolume(path) ? packTitle(title) : null;
  const isNumbered = isTrack(path) || (isOneOfASet(baseName(path)) && fileKindOf(path) === 'video');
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
