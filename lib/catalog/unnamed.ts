import type { Db } from '../db/schema.ts';
import { distinct, releaseIdOf } from '../lists.ts';
import { splitPassword } from '../names/password.ts';
import { type Family, postedBytes, postedFrom } from '../releases/family.ts';
import { loadFamilies } from '../releases/load.ts';
import { groupsOf } from '../releases/release.ts';
import { CATEGORY_IDS } from '../titles/categories.ts';
import { categoryTerm, groupTerm, hiddenTerm, posterTerms, reasonTerm } from '../titles/search-terms.ts';
import { nameWords } from '../titles/search-words.ts';
import { type Conditions, conditionsOf } from './conditions.ts';
import type { Filter, Found, Hit } from './filter.ts';
import { groupNamer } from './group-names.ts';

/** There are tens of millions, and nothing indexes their subjects, so only the newest are looked through. */
const MAX_LOOKED_AT = 5000;
const BATCH_SIZE = 200;
const UNNAMED_STATES = ['waiting', 'spared', 'sampled', 'blocked', 'unnamed', 'discarded'] as const;
const CATEGORY = CATEGORY_IDS['Other/Misc'];

/** Those that are pending, and the few in the catalog, the last to be seen first. */
async function newestUnnamed(db: Db, most: number): Promise<number[]> {
  const pending = db.selectFrom('pending_releases').select('release_id').orderBy('since', 'desc').limit(most);
  const catalogued = db.selectFrom('search_terms').select('release_id').orderBy('since', 'desc').limit(most);
  const queries = [
    ...UNNAMED_STATES.map((state) => pending.where('state', '=', state)),
    catalogued.where('term', '=', hiddenTerm(reasonTerm('unnamed'))),
  ];
  const rows = await Promise.all(queries.map((query) => query.execute()));
  return distinct(rows.flat().map(releaseIdOf))
    .sort((a, b) => b - a)
    .slice(0, most);
}

const groupIdsOf = ({ members }: Family): number[] => members.flatMap(groupsOf);

function hitOf(family: Family): Omit<Hit, 'groups'> {
  return {
    id: family.id,
    name: null,
    alias: splitPassword((family.payload[0] ?? family.files[0])?.posted.subject ?? '').text,
    categories: [CATEGORY],
    poster: family.root.poster,
    bytes: postedBytes(family),
    files: family.files.length,
    postedAt: postedFrom(family),
    listedAt: null,
    needsPassword: null,
    hidden: 'unnamed',
  };
}

function passes(family: Family, { wanted, excluded }: Conditions, filter: Filter): boolean {
  const hit = hitOf(family);
  const { postedSince = 0, minBytes = 0, maxBytes = Infinity, text } = filter;
  if (family.entry?.name || hit.postedAt < postedSince || hit.bytes < minBytes || hit.bytes > maxBytes) return false;
  const terms = new Set([
    ...(text ? nameWords(hit.alias ?? '') : []),
    ...groupIdsOf(family).map(groupTerm),
    ...posterTerms(hit.poster),
    categoryTerm(CATEGORY),
    reasonTerm('unnamed'),
  ]);
  const has = (term: string): boolean => terms.has(term);
  return wanted.every((some) => some.some(has)) && !excluded.some((all) => all.every(has));
}

/** The releases without a name, found by the words of their subjects. It counts only to one past the page. */
export async function searchUnnamed(db: Db, filter: Filter): Promise<Found> {
  const { offset = 0, limit, hidden: _, ...narrowing } = filter;
  const isNarrowed = Object.values(narrowing).some((value) => value !== undefined && value !== '');
  const most = Math.min(MAX_LOOKED_AT, isNarrowed ? Infinity : offset + limit + BATCH_SIZE);
  const [ids, conditions] = [await newestUnnamed(db, most), await conditionsOf(db, filter)];
  const matches = new Map<number, { hit: Omit<Hit, 'groups'>; groupIds: number[] }>();
  let looked = 0;
  for (; looked < ids.length && matches.size <= offset + limit; looked += BATCH_SIZE) {
    for (const family of (await loadFamilies(db, ids.slice(looked, looked + BATCH_SIZE))).reverse()) {
      if (passes(family, conditions, filter))
        matches.set(family.id, { hit: hitOf(family), groupIds: groupIdsOf(family) });
    }
  }
  const page = [...matches.values()].slice(offset, offset + limit);
  const namesOf = await groupNamer(
    db,
    page.flatMap(({ groupIds }) => groupIds),
  );
  const hits = page.map(({ hit, groupIds }) => ({ ...hit, groups: namesOf(groupIds) }));
  return { hits, total: matches.size, capped: looked < ids.length || ids.length === most };
}
