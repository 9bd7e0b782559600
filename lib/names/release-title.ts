import { withoutAdverts } from './adverts.ts';
import { AUDIO, BOOKS, extensionOf, IMAGES, SUBTITLES, VIDEO } from './extensions.ts';
import { hasExtension, isSidecar, titleOf } from './files.ts';
import { isPlaceholder, isReadable } from './readable.ts';
import { beforeMarks, hasFullVideoMarks, hasTitleMark } from './tags.ts';
import { tidy } from './tidy.ts';
import { isSceneName, titleInFileName, titleInLabel } from './title.ts';
import { fold, wordCount } from './words.ts';

const TRACK_NUMBER = /^\d{1,3}[ ._-]/;
/** What goes with a title under a longer name. */
const EXTRA = /(?<![a-z])(?:sample|proof|trailer|subs|subtitles|extras?|bonus|featurettes?|making.of)(?![a-z])/i;
const CREDIT = /\b(?:encoded?|rip(?:ped)?|muxed|uploaded|downloaded|released)[ ._](?:by|from|with)\b|^visit\b/i;
const DISC_NUMBER = /(?<![a-z])(?:cd|dis[ck]|dvd|part|pt) ?\d{1,2}(?!\d)/g;

/** Whether `text` reads as a release's title: readable, with a year, an episode, a quality or the like, or in the scene's style. */
export function readsAsTitle(text: string): boolean {
  return (hasTitleMark(text) && isReadable(text)) || isSceneName(text);
}

/** `Artist - Album`, `Author - Book`: how titles are written that have no year or quality. */
export const namesItsMaker = (text: string): boolean => /\p{L}.* - .*\p{L}/u.test(text);

/** The stricter test for text that is mostly something else: a year or an episode, and a quality. */
export function readsAsVideoTitle(text: string): boolean {
  return hasFullVideoMarks(text) && isReadable(text);
}

/** The title in a video's own Title, where most is an advert or a leftover, or null. */
export function titleInVideo(text: string): string | null {
  const fields = withoutAdverts(hasExtension(text) ? titleOf(text) : text).split(/\n| \| /);
  const isTitle = (field: string): boolean =>
    readsAsVideoTitle(field) && !CREDIT.test(field) && !isPlaceholder(beforeMarks(field));
  return titleInLabel(fields.map(tidy).filter(isTitle), '');
}

/** How much a readable name says, from least to most. */
export const SAYS = { words: 0, title: 1, titleAndQuality: 2 } as const;

export function weigh(name: string): number {
  if (hasFullVideoMarks(name)) return SAYS.titleAndQuality;
  return hasTitleMark(name) || isSceneName(name) ? SAYS.title : SAYS.words;
}

/** Whether a file only goes with a title: a sample, a trailer, subtitles. */
export const isExtra = (path: string): boolean => EXTRA.test(path) || SUBTITLES.has(extensionOf(path));

/** Tracks, chapters and pictures come in sets, and their own names do not name the set. */
export function isOneOfASet(fileName: string): boolean {
  const extension = extensionOf(fileName);
  if (AUDIO.has(extension) || IMAGES.has(extension)) return true;
  // A film's title may start with a number too.
  return TRACK_NUMBER.test(fileName) && (fileName.startsWith('0') || !hasFullVideoMarks(fileName));
}

/**
 * The title that a file has in its own right, such as a film's, an episode's or a book's, in a form to compare: the
 * volumes, discs and formats of one title give the same. Null for a track, a sample, a sidecar or an unreadable name.
 */
function ownTitleOf(fileName: string): string | null {
  const extension = extensionOf(fileName);
  if (isSidecar(fileName, 0) || isOneOfASet(fileName) || isExtra(fileName)) return null;
  const title = titleInFileName(fileName);
  if (title === null) return null;
  const isWholeWork = (VIDEO.has(extension) || BOOKS.has(extension)) && wordCount(title) > 1 && !/\d/.test(title);
  return isWholeWork || readsAsTitle(title) ? fold(fold(title).replace(DISC_NUMBER, '')) : null;
}

/** Whether some of these files are different titles in their own right. The tracks of an album are not. */
export function areDifferentTitles(fileNames: (string | null)[]): boolean {
  return new Set(fileNames.flatMap((name) => (name && ownTitleOf(name)) ?? [])).size > 1;
}
