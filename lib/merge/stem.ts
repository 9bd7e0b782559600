import { anyOf, recordsOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { distinct, groupBy, idOf, releaseIdOf, sumOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { loadReleases } from '../releases/load.ts';
import { groupsOf, type Release, shareGroup } from '../releases/release.ts';
import {
  areSeveral,
  familiesOf,
  hasRepeats,
  hourOf,
  isWithinWindow,
  type JoinPlan,
  type JoinRule,
  type Lead,
  leaveApart,
  NO_PLAN,
  oneOfEach,
  releaseIn,
} from './rule.ts';

/** Sidecars and reposted files may come on top of the counter's total. */
const EXTRA_FILES = 10;
/** No more inspections of one stem are looked at, and without a counter no more files are joined. */
const MAX_FILES = 5000;

type Stemmed = Pick<Release, 'id' | 'poster_hash' | 'file_total' | 'first_posted'> & { stem: string };

export function planStem(stem: string, seedId: number, ids: number[], families: Map<number, Family>): JoinPlan {
  const seed = releaseIn(families, seedId);
  if (!seed) return NO_PLAN;
  const members = ids
    .flatMap((id) => releaseIn(families, id) ?? [])
    .filter((other) => other.poster === seed.poster && shareGroup(other, seed));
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

/** The seeds' stems. Of the seeds that would lead to the same releases, one. */
async function stemsOf(db: Db, seeds: number[]): Promise<Stemmed[]> {
  const inspections = await db
    .selectFrom('inspections')
    .select(['release_id', 'stem'])
    .where('release_id', '=', anyOf(seeds))
    .execute();
  const byRelease = groupBy(inspections, releaseIdOf);
  const stemmed = (await loadReleases(db, seeds)).flatMap((release) => {
    const { id, poster_hash, file_total, first_posted } = release;
    const stems = byRelease.get(id)?.flatMap(({ stem }) => stem ?? []) ?? [];
    return stems.map((stem) => ({ id, stem, poster_hash, file_total, first_posted, groups: groupsOf(release) }));
  });
  return oneOfEach(stemmed, (seed) =>
    [seed.stem, seed.poster_hash, seed.file_total, hourOf(seed.first_posted), seed.groups].join(),
  );
}

/** Lone files whose yEnc names share a random stem become one: one poster, group and counter total, within 48 hours. */
export const stemRule: JoinRule = {
  task: 'stem',
  via: 'stem',
  async leads(db, seeds) {
    const stemmed = await stemsOf(db, seeds);
    const types = { id: 'bigint', stem: 'text', poster_hash: 'int', file_total: 'int', first_posted: 'bigint' };
    const rows = await db
      .selectFrom(recordsOf('seed', types, stemmed))
      .crossJoinLateral((eb) =>
        eb
          .selectFrom('inspections')
          .select('release_id')
          .whereRef('inspections.stem', '=', 'seed.stem')
          .orderBy('release_id', 'desc')
          .limit(MAX_FILES)
          .as('sharing'),
      )
      // As a join, this could be planned over all of the poster's releases.
      .crossJoinLateral((eb) =>
        eb.selectFrom('releases').selectAll().whereRef('id', '=', 'sharing.release_id').limit(1).as('other'),
      )
      .whereRef('other.poster_hash', '=', 'seed.poster_hash')
      .whereRef('other.file_total', '=', 'seed.file_total')
      .where((eb) => isWithinWindow(eb.ref('other.first_posted'), eb.ref('seed.first_posted')))
      .select(['seed.id as seed', 'seed.stem', 'other.id', 'other.merged_into'])
      .execute();
    return [...groupBy(rows, ({ seed, stem }) => `${seed} ${stem}`).values()]
      .filter(areSeveral)
      .map((sharing): Lead => {
        const { seed, stem } = sharing[0]!;
        const ids = distinct([seed, ...sharing.map(idOf)]);
        return { seed, ids, plan: (families) => planStem(stem, seed, ids, families) };
      });
  },
};
