import type { ListedFile } from '../formats/listing.ts';
import { distinct, partition } from '../lists.ts';
import type { Assessment } from '../releases/assess.ts';
import { claimed } from '../releases/claims.ts';
import { type Family, type Inspection, postedBytes, postedFrom } from '../releases/family.ts';
import { FRESH_SECONDS } from '../releases/fresh.ts';
import { bytesByExtension } from '../releases/listing.ts';
import { groupsOf } from '../releases/release.ts';
import { remembering } from '../remembering.ts';
import { categoriesOf, type Clues } from '../titles/classify.ts';
import { formatsOf } from '../titles/marks.ts';
import {
  categoryTerm,
  groupTerm,
  numberingTerms,
  posterTerms,
  reasonTerm,
  TERMS_VERSION,
} from '../titles/search-terms.ts';
import { nameWords } from '../titles/search-words.ts';
import { MAX_NAME_LENGTH, REMEMBERED_NAMES, titleFacts } from '../titles/title-facts.ts';
import type { Entry } from './entries.ts';

const wordsOf = remembering(REMEMBERED_NAMES, (name) => nameWords(name.slice(0, MAX_NAME_LENGTH)));

function sourceOf({ root }: Family, { names }: Assessment): Entry['source'] {
  if (root.imported) return 'import';
  return names.some(({ source }) => source === 'subject') ? 'subject' : 'weak-stem';
}

/** What a release holds: by its archives' listings, else by a par2's where its files' names say nothing, else by those. */
function contentsOf({ payload, inspections }: Family): ListedFile[] {
  const listedIn = (some: Inspection[]): ListedFile[] =>
    some
      .flatMap(({ listing }) => (listing ? Object.entries(bytesByExtension(listing)) : []))
      .map(([extension, size]) => ({ name: `.${extension}`, size }));
  const [ofPar2, ofArchives] = partition(inspections, ({ kind }) => kind === 'par2');
  const described = payload.every(({ role }) => role === 'unknown') ? listedIn(ofPar2) : [];
  const posted = payload.map(({ name, size }) => ({ name: name ?? '', size }));
  return [listedIn(ofArchives), described].find(({ length }) => length > 0) ?? posted;
}

function cluesOf(family: Family): Clues {
  const [operators, others] = partition(family.claims, ({ source }) => source === 'operator');
  return { files: contentsOf(family), chosen: claimed(operators, 'category'), hint: claimed(others, 'category') };
}

/** The terms that follow from names: its own first, then any others that it is found by. */
export function nameTerms(names: string[], clues: Clues = {}): { category: number; terms: string[] } {
  const all = (names.length > 0 ? names : ['']).map(titleFacts);
  // A bare title says less of what a release is than the file's name inside it.
  const facts = all.find(({ isPlainlyNumbered, height, codec }) => isPlainlyNumbered || (height ?? codec)) ?? all[0]!;
  const categories = categoriesOf(facts, clues);
  const words = [...names.flatMap(wordsOf), ...formatsOf(clues.files ?? [])];
  return {
    category: categories[0]!,
    terms: distinct([...categories.map(categoryTerm), ...words, ...numberingTerms(facts)]),
  };
}

function placeInFeed(postedAt: number, shownAt: Date): Date {
  const delay = +shownAt / 1000 - postedAt;
  return delay >= 0 && delay <= FRESH_SECONDS ? shownAt : new Date(postedAt * 1000);
}

/** A family's row in the catalog. `now` is the store's time. */
export function entryOf(family: Family, assessment: Assessment, now: Date): Omit<Entry, 'new_terms'> {
  const { names, completeness, hidden, encrypted, isKnownOpen, password } = assessment;
  const [old, [best], { poster }] = [family.entry, names, family.root];
  const inner = names.find(({ source }) => !['operator', 'import', 'subject', 'label'].includes(source));
  const label = names.find(({ source }) => source === 'label');
  // The operator gives a name because the others are wrong.
  const known = best?.source === 'operator' ? [best] : [best, inner, label];
  const { category, terms } = nameTerms(distinct(known.flatMap((naming) => naming?.name ?? [])), cluesOf(family));
  const groups = distinct(family.members.flatMap(groupsOf)).sort((a, b) => a - b);
  const [stored_at, listed_at] = [old?.stored_at ?? now, hidden ? null : (old?.listed_at ?? now)];
  return {
    release_id: family.id,
    name: best?.name ?? null,
    name_source: best?.source ?? null,
    inner_name: inner?.name ?? null,
    category,
    source: old?.source ?? sourceOf(family, assessment),
    poster,
    posted_at: postedFrom(family),
    bytes: postedBytes(family),
    payload_bytes: Math.min(completeness.payloadBytes, Number.MAX_SAFE_INTEGER),
    files: family.files.length,
    completeness: completeness.parts / completeness.expected,
    encrypted,
    needs_password: isKnownOpen ? false : encrypted || password !== null || null,
    hidden,
    stored_at,
    listed_at,
    feed_at: placeInFeed(postedFrom(family), listed_at ?? stored_at),
    // Only the first terms are indexed in pairs, so a long list of groups must not push the words out.
    terms: [...(hidden ? [reasonTerm(hidden)] : []), ...terms, ...groups.map(groupTerm), ...posterTerms(poster)],
    terms_version: TERMS_VERSION,
  };
}
