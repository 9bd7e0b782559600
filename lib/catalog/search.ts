import type { Db } from '../db/schema.ts';
import { conditionsOf } from './conditions.ts';
import { checkFilter, type Filter, type Found } from './filter.ts';
import { loadHits } from './hits.ts';
import { findMatches } from './matches.ts';
import { atOneMoment } from './snapshot.ts';
import { searchUnnamed } from './unnamed.ts';

/** Counting every match would take longer as the catalog grows. Sonarr reads no more than this many. */
const MAX_COUNTED = 1000;

async function searchCatalog(db: Db, filter: Filter, counted: number): Promise<Found> {
  const { offset = 0, limit } = filter;
  const pageEnd = offset + limit;
  const question = { ...filter, ...(await conditionsOf(db, filter)) };
  const { ids, capped } = await findMatches(db, question, { pageEnd, counted: Math.max(counted, pageEnd + 1) });
  return { hits: await loadHits(db, ids.slice(offset, pageEnd)), total: ids.length, capped };
}

/** A page of the releases that pass a filter, in the order of the feed. Matches are `counted` only so far. */
export async function search(db: Db, filter: Filter, counted = MAX_COUNTED): Promise<Found> {
  checkFilter(filter);
  return atOneMoment(db, (trx) =>
    filter.hidden === 'unnamed' ? searchUnnamed(trx, filter) : searchCatalog(trx, filter, counted),
  );
}
