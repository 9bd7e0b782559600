import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, idOf } from '../lists.ts';
import { loadSets } from '../releases/sets.ts';
import { type Anchor, findHolders, findMatches } from './par2-evidence.ts';
import { planPar2 } from './par2-plan.ts';
import { areSeveral, hourOf, isWithinWindow, type JoinRule, type Lead, oneOfEach } from './rule.ts';

/** A file that more sets than this describe, such as a group's nfo, leads to the first few only. */
const SETS_PER_HASH = 8;

/** The holders of the sets that describe the seeds' hashed files: one in the file's group, and one in any. */
function describingAnchors(db: Db, seeds: number[]) {
  return db
    .selectFrom('file_hashes as hashed')
    .crossJoinLateral((eb) => {
      const byHash = eb
        .selectFrom('par2_files')
        .select('set_id')
        .whereRef('hash', '=', 'hashed.hash')
        .limit(SETS_PER_HASH);
      // The size that was stated for the file may be false.
      return eb
        .selectFrom(byHash.whereRef('size', '=', 'hashed.size').as('exact'))
        .select('set_id')
        .union(eb.selectFrom(byHash.as('any_size')).select('set_id'))
        .as('described');
    })
    .crossJoinLateral((eb) => {
      const holder = eb
        .selectFrom('par2_sets')
        .select(['release_id', 'set_id', 'group_id', 'posted_at'])
        .whereRef('set_id', '=', 'described.set_id')
        .where((own) => isWithinWindow(own.ref('posted_at'), own.ref('hashed.posted_at')))
        .limit(1);
      return eb
        .selectFrom(holder.whereRef('group_id', '=', 'hashed.group_id').as('here'))
        .selectAll('here')
        .union(eb.selectFrom(holder.as('anywhere')).selectAll('anywhere'))
        .as('holder');
    })
    .select(['hashed.release_id as seed', 'holder.release_id', 'holder.set_id', 'holder.group_id', 'holder.posted_at'])
    .where('hashed.release_id', '=', anyOf(seeds));
}

/** A holder for each set that a seed holds or is described by, in each group and hour. */
async function anchorsOf(db: Db, seeds: number[]): Promise<(Anchor & { seed: number })[]> {
  const rows = await db
    .selectFrom('par2_sets')
    .select(['release_id as seed', 'release_id', 'set_id', 'group_id', 'posted_at'])
    .where('release_id', '=', anyOf(seeds))
    .unionAll(describingAnchors(db, seeds))
    .execute();
  const anchors = oneOfEach(
    rows.sort((a, b) => a.release_id - b.release_id || a.seed - b.seed),
    ({ set_id, group_id, posted_at }) => [set_id.toString('hex'), group_id, hourOf(posted_at)].join(),
  );
  return anchors.map((anchor, number) => ({ ...anchor, number }));
}

/** Releases whose files a par2 set describes become one, with the holders that are only par2. */
export const par2Rule: JoinRule = {
  task: 'par2',
  via: 'par2',
  async leads(db, seeds) {
    const anchors = await anchorsOf(db, seeds);
    if (anchors.length === 0) return [];
    const [holdersAt, matchesAt] = [await findHolders(db, anchors), await findMatches(db, anchors)];
    const scattered = anchors
      .map((anchor) => ({
        anchor,
        holders: holdersAt.get(anchor.number) ?? [],
        matches: matchesAt.get(anchor.number) ?? [],
      }))
      .filter(({ holders, matches }) => areSeveral([...holders, ...matches]));
    const sets = await loadSets(
      db,
      scattered.map(({ anchor }) => anchor.set_id),
    );
    const leads = new Map<string, Lead>();
    for (const { anchor, holders, matches } of scattered) {
      const setId = anchor.set_id.toString('hex');
      const found = [...holders, ...matches].sort((a, b) => a.id - b.id);
      const ids = distinct(found.map(idOf));
      const evidence = {
        setId,
        set: sets.get(setId)!,
        anchor: anchor.release_id,
        group: anchor.group_id,
        holders,
        matches,
      };
      const here = found.filter(({ group_id }) => group_id === anchor.group_id);
      // A crosspost looks the same from each of its groups.
      leads.set([setId, ids, distinct(here.map(idOf))].join(' '), {
        seed: anchor.seed,
        ids,
        plan: (families) => planPar2(evidence, families),
      });
    }
    return [...leads.values()];
  },
};
