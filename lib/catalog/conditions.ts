import { anyText } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { HIDDEN_REASONS } from '../db/tables/facts.ts';
import { idOf } from '../lists.ts';
import { categoriesWithin } from '../titles/categories.ts';
import { categoryTerm, episodeTerm, groupTerm, posterTerms, reasonTerm, UNNUMBERED } from '../titles/search-terms.ts';
import { asksForWords, readQuery } from '../titles/search-words.ts';
import type { Filter } from './filter.ts';

/** Terms of which a release must have one. Without any, nothing meets it. */
export type Condition = string[];

export interface Conditions {
  wanted: Condition[];
  /** A release must not have all the terms of any of these. */
  excluded: string[][];
}

async function groupIds(db: Db, names: string[]): Promise<number[]> {
  const wanted = anyText(names.flatMap((name) => [name, name.toLowerCase().replace(/^a\.b\./, 'alt.binaries.')]));
  return (await db.selectFrom('newsgroups').select('id').where('name', '=', wanted).execute()).map(idOf);
}

/** What a filter asks of a release's terms. */
export async function conditionsOf(db: Db, filter: Filter): Promise<Conditions> {
  const { text = '', season, episode, categories, groups, poster = '', hidden } = filter;
  const { wanted, excluded } = readQuery(text);
  const hasWords = wanted.length > 0;
  // Punctuation alone finds nothing, here and for the poster.
  if (!hasWords && asksForWords(text)) wanted.push([]);
  if (season !== undefined) wanted.push([episodeTerm(season, episode), ...(hasWords ? [UNNUMBERED] : [])]);
  if (groups?.length) wanted.push((await groupIds(db, groups)).map(groupTerm));
  const ofPoster = posterTerms(poster).map((term) => [term]);
  wanted.push(...(ofPoster.length === 0 && poster.trim() ? [[]] : ofPoster));
  if (hidden && hidden !== 'also') wanted.push((hidden === 'only' ? HIDDEN_REASONS : [hidden]).map(reasonTerm));
  if (categories) wanted.push(categoriesWithin(categories).map(categoryTerm));
  return { wanted, excluded };
}
