// How much a title says, and whether two are of one work.
import { fold } from './compare-words.ts';
import { isSceneName } from './find-title.ts';
import { isReadable } from './readable.ts';
import { beforeMarks, datingIn, hasFullVideoMarks, hasOnlyQuality, hasTitleMark } from './tags.ts';

/** How posters speak of themselves, and titles seldom do. */
export const BOAST =
  /\b(?:presents?|presenteert|pr[äa]e?sentiert|pr[ée]sente|post(?:s|ed|et)|upload(?:s|ed)|powered|sponsored|brought to you|(?:visit|join) (?:us|our))\b|^by |!!/i;
const SMALL_WORD = /^(?:the|an|and|of|in|on|to|for|der|die|das|und|de|het|en|van|le|la|les|el)$/;
const COLLECTION =
  /\d{4} ?- ?(?:19|20)\d\d(?![\dp])|(?<![a-z])(?:[a-z]+log(?:y|ie)|collection|saga|box|boxset|pack|dis[ck]ogra[a-z]+)(?![a-z])/i;
const YEARS = /(?<![a-z\d])(?:19|20)\d\d(?![a-z\d])/gi;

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

/** Whether `text` has a year or an episode, and a quality. */
export const readsAsVideoTitle = (text: string): boolean => hasFullVideoMarks(text) && isReadable(text);

/** How much a readable name says, from least to most. */
export const SAYS = { words: 0, title: 1, titleAndQuality: 2 } as const;

export function weigh(name: string): number {
  if (hasFullVideoMarks(name)) return SAYS.titleAndQuality;
  return hasTitleMark(name) || isSceneName(name) ? SAYS.title : SAYS.words;
}
