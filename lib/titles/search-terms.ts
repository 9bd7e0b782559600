// What the search index holds. A term is a word (`harbour`), a season or an episode (`s02`, `s02e04`), or a mark and a
// value: a category (`#5040`), a newsgroup (`&7`), a word of the poster (`@example`) or why it is hidden (`?gone`).
import { plainWords } from './search-words.ts';
import type { TitleFacts } from './title-facts.ts';

/** Raise it with any change to the terms or the categories that a release gets. `readable` brings the store up to it. */
export const TERMS_VERSION = 3;
/** A name whose numbering cannot be read for certain has this, and is taken for any episode. */
export const UNNUMBERED = 's?';
/** A number this high counts from the start of the show, even beside a season: `S21E1010`. */
export const ABSOLUTE_FROM = 100;
const MAX_POSTER_WORDS = 8;
/** It tells no poster from another. */
const TOP_LEVEL_DOMAIN = /(?<=\w)\.[a-z]+(?=>|\s*\(|\s*$)/i;

export const categoryTerm = (category: number): string => `#${category}`;
export const groupTerm = (groupId: number): string => `&${groupId}`;
export const reasonTerm = (reason: string): string => `?${reason}`;
export const posterTerms = (poster: string): string[] =>
  plainWords(poster.replace(TOP_LEVEL_DOMAIN, ''))
    .slice(0, MAX_POSTER_WORDS)
    .map((word) => `@${word}`);

/** The numbers in the terms that have this mark, in their order. */
export function numbersIn(terms: string[], mark: '#' | '&'): number[] {
  return terms.filter((term) => term.startsWith(mark)).map((term) => Number(term.slice(1)));
}

/** Hidden releases have rows of their own in the index, so that no search for listed ones has to step over them. */
export const hiddenTerm = (term: string): string => `-${term}`;

/** `episode` is a number, or `03/14`. Without it, the term is the whole season's. */
export function episodeTerm(season: number, episode?: string | number): string {
  const twoDigits = (number: string | number): string => String(number).padStart(2, '0');
  return `s${twoDigits(season)}${episode === undefined ? '' : `e${twoDigits(episode)}`}`;
}

export function numberingTerms({ seasons, episodes, airDate, isPlainlyNumbered }: TitleFacts): string[] {
  const ofSeasons = seasons.flatMap((season, index) =>
    [undefined, ...(index === 0 ? episodes : [])].map((episode) => episodeTerm(season, episode)),
  );
  return [
    ...ofSeasons,
    ...episodes.filter((episode) => seasons.length === 0 || episode >= ABSOLUTE_FROM).map(String),
    ...(airDate ? [episodeTerm(airDate[0]), episodeTerm(...airDate)] : []),
    ...(isPlainlyNumbered ? [] : [UNNUMBERED]),
  ];
}
