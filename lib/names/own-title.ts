// Whether a file is a work in its own right, one of a set, or an extra.
import { fold } from './compare-words.ts';
import { AUDIO, BOOKS, extensionOf, IMAGES, SUBTITLES, VIDEO } from './extensions.ts';
import { isSidecar, volumeNumber } from './files.ts';
import { titleInFileName } from './find-title.ts';
import { namesItsMaker, readsAsTitle } from './judge-title.ts';
import { beforeMarks, hasFullVideoMarks } from './tags.ts';

export const TRACK_NUMBER = /^\d{1,3}[ ._-]+/;
/** A film's title may start with a number too, and has its year behind it: `12 Lanterns (1997)`. */
const NUMBER_IN_TITLE = /^[1-9]\d*[ ._]\p{L}.*[ ._(](?:19|20)\d\d\b/u;
/** What goes with a title under a longer name. */
const EXTRA = /(?<![a-z])(?:sample|proof|trailer|subs|subtitles|extras?|bonus|featurettes?|making.of)(?![a-z])/i;
/** The one audio format that holds a whole work. */
const AUDIOBOOK = 'm4b';
const DISC_NUMBER = /(?<![a-z])(?:cd|dis[ck]|dvd|part|pt) ?\d{1,2}(?!\d)/g;

/** Whether a file only goes with a title: a sample, a trailer, subtitles. `Living.Proof.2019.720p` is a film. */
export function isExtra(path: string): boolean {
  const name = path.split(/[/\\]/).at(-1)!;
  const title = hasFullVideoMarks(name) && !/sample/i.test(name) ? beforeMarks(name) : '';
  return EXTRA.test(path.slice(0, -name.length) + name.slice(title.length)) || SUBTITLES.has(extensionOf(path));
}

/** Tracks, chapters and pictures come in sets, and their own names do not name the set. */
export function isOneOfASet(fileName: string): boolean {
  const extension = extensionOf(fileName);
  if ((AUDIO.has(extension) && extension !== AUDIOBOOK) || IMAGES.has(extension)) return true;
  if (!TRACK_NUMBER.test(fileName) || NUMBER_IN_TITLE.test(fileName)) return false;
  return fileName.startsWith('0') || !hasFullVideoMarks(fileName);
}

/**
 * The title that a file has in its own right, such as a film's, an episode's or a book's, in a form to compare: the
 * volumes, discs and formats of one title give the same. Null for a track, a sample, a sidecar or an unreadable name.
 */
export function ownTitleOf(fileName: string): string | null {
  const extension = extensionOf(fileName);
  if (isSidecar(fileName, 0) || isOneOfASet(fileName) || isExtra(fileName)) return null;
  const title = titleInFileName(fileName);
  if (title === null) return null;
  const compared = fold(title).replace(DISC_NUMBER, '');
  if (readsAsTitle(title)) return fold(compared);
  const isPackedWork = volumeNumber(fileName) !== null && namesItsMaker(title);
  const isWork = VIDEO.has(extension) || BOOKS.has(extension) || extension === AUDIOBOOK || isPackedWork;
  // `Lesson 1` and `Lesson 2 - Knots` are pieces of one work.
  return isWork && !/\d/.test(compared) ? fold(compared) : null;
}

/** Whether some of these files are different titles in their own right. The tracks of an album are not. */
export function areDifferentTitles(fileNames: (string | null)[]): boolean {
  return new Set(fileNames.flatMap((name) => (name && ownTitleOf(name)) ?? [])).size > 1;
}
