import { anyOf, rowsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, groupBy, idOf, releaseIdOf } from '../lists.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import { familiesOf, hourOf, isWithinWindow, type JoinRule, type Lead, NO_PLAN, oneOfEach } from './rule.ts';
import { planVolumes } from './volumes-plan.ts';

/** No more releases under one title are looked at. Where there are this many, a repeat may be out of sight. */
const MAX_PIECES = 2000;

/** For each title and hour of the seeds, the releases under it within 48 hours, where there are several. */
async function releasesByTitle(db: Db, seeds: number[]): Promise<number[][]> {
  const titles = await db
    .selectFrom('volume_sets')
    .select(['release_id', 'title_hash', 'posted_at'])
    .where('release_id', '=', anyOf(seeds))
    .execute();
  const alike = oneOfEach(titles, ({ title_hash, posted_at }) => `${title_hash} ${hourOf(posted_at)}`);
  const rows = await db
    .selectFrom(rowsOf('volume_sets', alike).as('seed'))
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('volume_sets')
        .select('volume_sets.release_id')
        .whereRef('volume_sets.title_hash', '=', 'seed.title_hash')
        .where((own) => isWithinWindow(own.ref('volume_sets.posted_at'), own.ref('seed.posted_at')))
        .limit(MAX_PIECES)
        .as('other'),
    )
    .select(['seed.release_id as seed', 'seed.title_hash', 'other.release_id'])
    .execute();
  return [...groupBy(rows, ({ seed, title_hash }) => `${seed} ${title_hash}`).values()]
    .filter(({ length }) => length > 1 && length < MAX_PIECES)
    .map((found) => found.map(releaseIdOf));
}

/** Releases under one title whose volume numbers fit together become one, whatever their posters, groups and totals. */
export const volumesRule: JoinRule = {
  task: 'volumes',
  via: 'volumes',
  async leads(db, seeds) {
    const byTitle = await releasesByTitle(db, seeds);
    const known = byMember(await loadFamilies(db, distinct(byTitle.flat())));
    const leads = new Map<string, Lead>();
    for (const { join } of byTitle.flatMap((ids) => planVolumes(familiesOf(ids, known)))) {
      const ids = join.map(idOf);
      const seed = seeds.find((id) => ids.includes(known.get(id)?.id ?? id));
      if (seed)
        leads.set(ids.join(), { seed, ids, plan: (families) => planVolumes(familiesOf(ids, families))[0] ?? NO_PLAN });
    }
    return [...leads.values()];
  },
};
