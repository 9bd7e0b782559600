import { sql } from 'kysely';
import { among } from '../db/bulk.ts';
import { distinct, idOf, sumOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { type Release, shareGroup } from '../releases/release.ts';
import {
  familiesOf,
  type Lead,
  leaveApart,
  NO_PLAN,
  type Plan,
  type Rule,
  SAME_LEAD_SECONDS,
  WINDOW_SECONDS,
} from './rule.ts';

/** Sidecars and reposted files may come on top of the counter's total. */
const EXTRA_FILES = 10;
/** No more inspections of one stem are looked at, and without a counter no more files are joined. */
const MAX_FILES = 5000;

const hasRepeats = <T>(items: T[]): boolean => new Set(items).size < items.length;

export function planStem(stem: string, seedId: number, ids: number[], families: Map<number, Family>): Plan {
  const releaseOf = (id: number): Release[] => families.get(id)?.members.filter((member) => member.id === id) ?? [];
  const [seed] = releaseOf(seedId);
  if (!seed) return NO_PLAN;
  const members = ids.flatMap(releaseOf).filter((other) => other.poster === seed.poster && shareGroup(other, seed));
  const join = familiesOf(members.map(idOf), families);
  if (join.length < 2) return NO_PLAN;

  const total = seed.file_total;
  const limit = total > 0 ? total + EXTRA_FILES : MAX_FILES - 1;
  const count = sumOf(join, ({ files }) => files.length);
  if (count > limit) return leaveApart(seedId, `${count} files share the stem ${stem} (limit ${limit})`);
  const files = join.flatMap((family) => family.files);
  if (hasRepeats(files.flatMap(({ start }) => start?.yenc_name ?? []))) {
    return leaveApart(seedId, `a yEnc name with the stem ${stem} occurs twice`);
  }
  // Two whole runs show only a name or two each, so their numbers have to tell that they are two.
  const numbered = files.filter(({ sidecar, posted: { about } }) => !sidecar && total > 1 && about.fileTotal === total);
  if (hasRepeats(numbered.map(({ posted }) => posted.about.fileIndex))) {
    return leaveApart(seedId, `a file number with the stem ${stem} occurs twice`);
  }
  return { join, evidence: `stem ${stem} in ${members.length} yEnc names`, apart: [] };
}

/** Lone files whose yEnc names share a random stem become one: one poster, group and counter total, within 48 hours. */
export const stemRule: Rule = {
  via: 'stem',
  async leads(db, seeds) {
    const { rows } = await sql<{ seed: number; stem: string; ids: number[] }>`
      with seeds as (
        select distinct on (stem, poster_hash, file_total, ranges::json #>> '{0,0}', first_posted / ${SAME_LEAD_SECONDS})
          id, stem, poster_hash, file_total, first_posted
        from inspections join releases on id = release_id where ${among('release_id', seeds)} and stem is not null)
      select id as seed, stem, ids from seeds, lateral (
        select jsonb_agg(other.id order by other.id) as ids, count(distinct coalesce(merged_into, other.id)) as families
        from (select release_id from inspections where stem = seeds.stem
              order by release_id desc limit ${MAX_FILES}) as sharing
          join releases as other on other.id = release_id
        where other.poster_hash = seeds.poster_hash and other.file_total = seeds.file_total
          and abs(other.first_posted - seeds.first_posted) <= ${WINDOW_SECONDS}) as found
      where families > 1 order by id`.execute(db);
    return rows.map(({ seed, stem, ids: found }): Lead => {
      const ids = distinct([seed, ...found]);
      return { seed, ids, plan: (families) => planStem(stem, seed, ids, families) };
    });
  },
};
