import { sql } from 'kysely';
import { among } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, idOf } from '../lists.ts';
import { loadSets } from '../releases/sets.ts';
import { type Par2Evidence, planPar2 } from './par2-plan.ts';
import { type Lead, type Rule, SAME_LEAD_SECONDS, WINDOW_SECONDS } from './rule.ts';

/** A file that more sets than this describe, such as a group's nfo, leads to the first few only. */
const SETS_PER_HASH = 8;
/** Far above the limit on holders, since each lone recovery volume is a row. */
const MAX_HOLDER_ROWS = 300;

interface SetSighting {
  seed: number;
  anchor: number;
  set_id: Buffer;
  holders: Par2Evidence['holders'];
  matches: number[][];
}

/**
 * For each set that a seed holds or is described by: its holders and matches in that group and window, unless they
 * are all one release already. Matches stop at two, since one hash can match 190,000 files.
 */
async function sightingsOf(db: Db, seeds: number[]): Promise<SetSighting[]> {
  const near = (time: string): ReturnType<typeof sql> =>
    sql`posted_at between ${sql.ref(time)} - ${WINDOW_SECONDS} and ${sql.ref(time)} + ${WINDOW_SECONDS}`;
  const matching = sql`
    select release_id from file_hashes
    where hash = described.hash and size = described.size and group_id = anchors.group_id and ${near('anchors.posted_at')}`;
  const { rows } = await sql<SetSighting>`
    with anchors as (
      select distinct on (set_id, group_id, posted_at / ${SAME_LEAD_SECONDS}) * from (
        select release_id as seed, release_id as anchor, set_id, group_id, posted_at from par2_sets where ${among('release_id', seeds)}
        union all
        select hashed.release_id, holder.* from file_hashes as hashed,
          lateral (select set_id from par2_files where hash = hashed.hash and size = hashed.size limit ${SETS_PER_HASH}) as described,
          lateral (select release_id, set_id, group_id, posted_at from par2_sets
                   where set_id = described.set_id and group_id = hashed.group_id and ${near('hashed.posted_at')} limit 1) as holder
        where ${among('hashed.release_id', seeds)}) as found
    ), seen as materialized (
      select seed, anchor, set_id,
        (select jsonb_agg(holder) from (
          select release_id as id, recovery from par2_sets
          where set_id = anchors.set_id and group_id = anchors.group_id and ${near('anchors.posted_at')}
          limit ${MAX_HOLDER_ROWS}) as holder) as holders,
        (select coalesce(jsonb_agg(array_remove(array[one.release_id, another.release_id], null)), '[]')
         from par2_files as described
           cross join lateral (${matching} limit 1) as one
           left join lateral (${matching} and release_id <> one.release_id limit 1) as another on true
         where described.set_id = anchors.set_id) as matches
      from anchors)
    select * from seen where 1 < (
      select count(distinct coalesce(merged_into, id)) from releases where id = any(array(
        select jsonb_path_query(holders, '$[*].id')::bigint union select jsonb_path_query(matches, '$[*][*]')::bigint)))
    order by anchor`.execute(db);
  return rows;
}

/** Releases whose files a par2 set describes become one, with the holders that are only par2. */
export const par2Rule: Rule = {
  via: 'par2',
  async leads(db, seeds) {
    const found = await sightingsOf(db, seeds);
    const sets = await loadSets(
      db,
      found.map(({ set_id }) => set_id),
    );
    const leads = new Map<string, Lead>();
    for (const { seed, anchor, set_id, holders, matches } of found) {
      const setId = set_id.toString('hex');
      const ids = distinct([...holders.map(idOf), ...matches.flat()]).sort((a, b) => a - b);
      const evidence = { setId, set: sets.get(setId)!, anchor, holders, matches };
      leads.set(`${setId} ${ids.join()}`, { seed, ids, plan: (families) => planPar2(evidence, families) });
    }
    return [...leads.values()];
  },
};
