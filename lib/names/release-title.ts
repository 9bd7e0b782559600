import { withoutAdverts } from './adverts.ts';
import { AUDIO, BOOKS, extensionOf, IMAGES, SUBTITLES, VIDEO } from './extensions.ts';
import { hasExtension, isSidecar, titleOf, volumeNumber } from './files.ts';
import { isPlaceholder, isReadable } from './readable.ts';
import { beforeMarks, datingIn, hasFullVideoMarks, hasOnlyQuality, hasTitleMark } from './tags.ts';
import { tidy } from './tidy.ts';
import { isSceneName, titleInFileName, titleInLabel } from './title.ts';
import { fold } from './words.ts';

export const TRACK_NUMBER = /^\d{1,3}[ ._-]+/;
/** A film's title may start with a number too, and has its year behind it: `12 Lanterns (1997)`. */
const NUMBER_IN_TITLE = /^[1-9]\d*[ ._]\p{L}.*[ ._(](?:19|20)\d\d\b/u;
/** How posters speak of themselves, and titles seldom do. */
export const BOAST =
  /\b(?:presents?|presenteert|pr[äa]e?sentiert|pr[ée]sente|post(?:s|ed|et)|upload(?:s|ed)|powered|sponsored|brought to you|(?:visit|join) (?:us|our))\b|^by |!!/i;
/** What goes with a title under a longer name. */
const EXTRA = /(?<![a-z])(?:sample|proof|trailer|subs|subtitles|extras?|bonus|featurettes?|making.of)(?![a-z])/i;
/** Who made a video, or where to get more: `Encoded by …`, `Films of 2024 in 1080p`, `… at` a site that was cut out. */
const CREDIT =
  /\b(?:encoded?|rip(?:ped)?|muxed|uploaded|downloaded|released)[ ._](?:by|from|with)\b|^(?:visit|join us|copyright)\b| (?:in|at|on|from)(?: \d{3,4}p| 4k|$)/i;
/** What adverts and editing programs call a video. A Title needs a word beside these. */
const LEFTOVER =
  /\b(?:best|top|latest|get|of|the|movies|films|videos|releases|project|sequence|render|export|encode|trailer)\b/gi;
/** The one audio format that holds a whole work. */
const AUDIOBOOK = 'm4b';
const SMALL_WORD = /^(?:the|an|and|of|in|on|to|for|der|die|das|und|de|het|en|van|le|la|les|el)$/;
const COLLECTION =
  /\d{4} ?- ?(?:19|20)\d\d(?![\dp])|(?<![a-z])(?:[a-z]+log(?:y|ie)|collection|saga|box|boxset|pack|dis[ck]ogra[a-z]+)(?![a-z])/i;
const YEARS = /(?<![a-z\d])(?:19|20)\d\d(?![a-z\d])/gi;
const DISC_NUMBER = /(?<![a-z])(?:cd|dis[ck]|dvd|part|pt) ?\d{1,2}(?!\d)/g;

/** Whether `text` reads as a release's title: readable, with a year, an episode, a quality or the like, or in the scene's style. */
export function readsAsTitle(text: string): boolean {
  return (hasTitleMark(text) && isReadable(text)) || isSceneName(text);
}

/** `Artist - Album`, `Author - Book`: how titles are written that have no year or quality. */
export const namesItsMaker = (text: string): boolean => /\p{L}.* - .*\p{L}/u.test(text);

/** Whether `text` is written as a title is, in either way. */
export const namesAWork = (text: string): boolean => readsAsTitle(text) || namesItsMaker(text);

/** The words of a title ahead of its year, episode or quality, but for those that any title may have. */
const leadingWords = (title: string): string[] =>
  fold(beforeMarks(title))
    .split(' ')
    .filter((word) => /\p{L}{2}/u.test(word) && !SMALL_WORD.test(word));

/**
 * Whether `title` is of a work that `label` does not speak of. A collection's label speaks of any, and a season's files
 * may abbreviate their show.
 */
export function isAnotherWork(label: string, title: string): boolean {
  if (datingIn(title) === undefined || COLLECTION.test(label) || /\D/.test(datingIn(label) ?? '')) return false;
  const [said, words] = [fold(label).split(' '), leadingWords(title)];
  return words.length > 0 && !words.some((word) => said.includes(word));
}

/** Whether two titles cannot be of one upload: each has a word that the other lacks, or they have different years. */
export function areRivalTitles(a: string, b: string): boolean {
  const hasOwnWord = (title: string, other: string): boolean =>
    leadingWords(title).some((word) => !fold(other).includes(word));
  const hasOwnYear = (title: string, other: string): boolean =>
    title.match(YEARS)?.some((year) => !other.includes(year)) ?? false;
  return [hasOwnWord, hasOwnYear].some((hasOwn) => hasOwn(a, b) && hasOwn(b, a));
}

/** One word in lower case, as scene groups shorten a title for its files: `elk-tinlan`, `elk-tinlan-720p`. */
export const isAbbreviation = (text: string): boolean =>
  /^[a-z\d-]+$/.test(text) && (!readsAsTitle(text) || hasOnlyQuality(text));

/** An abbreviation, or initials and numbers with no word among them: `TL.0204.720p`. */
export function isShorthand(text: string): boolean {
  if (isSceneName(text) && hasFullVideoMarks(text)) return false;
  return isAbbreviation(text) || !/[a-z]{4}|[^ -~]/i.test(beforeMarks(text));
}

/** The title in a video's own Title, or null. Most are adverts, so it needs a year or an episode, and a quality. */
export function titleInVideo(text: string): string | null {
  const fields = withoutAdverts(hasExtension(text) ? titleOf(text) : text).split(/\n| \| /);
  const isTitle = (field: string): boolean =>
    hasFullVideoMarks(field) && !CREDIT.test(field) && !isPlaceholder(beforeMarks(field).replace(LEFTOVER, ''));
  return titleInLabel(fields.map(tidy).filter(isTitle), '');
}

/** Whether `text` has a year or an episode, and a quality. */
export const readsAsVideoTitle = (text: string): boolean => hasFullVideoMarks(text) && isReadable(text);

/** How much a readable name says, from least to most. */
export const SAYS = { words: 0, title: 1, titleAndQuality: 2 } as const;

export function weigh(name: string): number {
  if (hasFullVideoMarks(name)) return SAYS.titleAndQuality;
  return hasTitleMark(name) || isSceneName(name) ? SAYS.title : SAYS.words;
}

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
