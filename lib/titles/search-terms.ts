// What the search index holds. A term is a word (`harbour`), a season or an episode (`s02`, `s02e04`), a word with
// an episode or a year (`harbour s02e04`, `harbour 2019`) or a category (`#5040`).
import { distinct } from '../lists.ts';
import { nameWords } from './search-words.ts';
import { MAX_NAME_LENGTH, titleFacts } from './title-facts.ts';

/** What Sonarr and Radarr add to a title. */
const EPISODE_OR_YEAR = /^(?:s\d+e[\d/]+|(?:19|20)\d\d)$/;
/** Most titles have such a word, and most tags (`1080p`, `web`, `x264`) are not one. */
const TITLE_WORD = /^\p{L}{4,}$/u;

export const categoryTerm = (category: number): string => `#${category}`;

/** Hidden releases have terms of their own, so that no search for listed ones has to step over them. */
export const hiddenTerm = (term: string): string => `-${term}`;

/** `episode` is a number, or `03/14`. Without it, the term is the whole season's. */
export function episodeTerm(season: number, episode?: string): string {
  return `s${String(season).padStart(2, '0')}${episode === undefined ? '' : `e${episode.padStart(2, '0')}`}`;
}

/**
 * These words, and those of a title once more with each episode or year among them. Thousands of releases have
 * "harbour" and thousands "s02e04", but few have both, and this finds the few without reading the thousands.
 */
export function withPairs(words: string[]): string[] {
  const titleWords = words.filter((word) => TITLE_WORD.test(word));
  const marks = words.filter((word) => EPISODE_OR_YEAR.test(word));
  return distinct([...words, ...marks.flatMap((mark) => titleWords.map((word) => `${word} ${mark}`))]);
}

export function termsOf(name: string, category: number): string[] {
  const { season, episodes } = titleFacts(name);
  const numbering = season === undefined ? [] : [undefined, ...episodes].map((episode) => episodeTerm(season, episode));
  return [...withPairs([...nameWords(name.slice(0, MAX_NAME_LENGTH)), ...numbering]), categoryTerm(category)];
}
