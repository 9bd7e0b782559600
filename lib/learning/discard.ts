import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { groupBy, releaseIdOf } from '../lists.ts';
import { climbOf, type Family } from '../releases/family.ts';
import { readRanges, type Whereabouts } from '../releases/release.ts';
import { inBatch } from './batch.ts';
import { cheapestOfClass, classTable } from './claim.ts';
import { type Climb, moveClimbs } from './climbs.ts';
import type { Cause } from './losses.ts';
import { withNeighbour } from './neighbours.ts';
import { type ClassRecord, droppedSignatures, isGood, loadClasses } from './records.ts';
import { isSampled, signaturesOf } from './traits.ts';

interface Condemned {
  /** As it was when it was judged. */
  seen: Pick<Climb, 'release_id' | 'klass' | 'lease'>;
  /** The root first. */
  members: Whereabouts[];
  cause: Cause;
}

/** The signatures whose drop a release would share. None in an unexplored class, and only its poster's in a good one. */
function liableFor({ root }: Family, record: ClassRecord): string[] {
  if (record.verdict !== 'open') return [];
  const [ofTool, ofPoster] = signaturesOf(root);
  return isGood(record) ? [ofPoster] : [ofTool, ofPoster];
}

/** The waiting climbs of these families that a verdict has dropped. */
async function condemn(job: Job, families: Family[], classes: ClassRecord[]): Promise<Condemned[]> {
  const waiting = families.flatMap((family) => {
    const climb = climbOf(family);
    const record = classes.find(({ klass }) => klass === climb?.klass);
    return climb?.state === 'waiting' && record
      ? [{ seen: climb, members: family.members, record, liable: liableFor(family, record) }]
      : [];
  });
  const signatures = waiting.flatMap(({ liable }) => liable);
  const dropped = new Set(await droppedSignatures(job, signatures));
  return waiting.flatMap(({ seen, members, record, liable }): Condemned[] => {
    if (record.verdict === 'dropped') return [{ seen, members, cause: `class ${record.klass}` }];
    const signature = liable.find((own) => dropped.has(own));
    return signature ? [{ seen, members, cause: `signature ${signature}` }] : [];
  });
}

/** Locks the climbs, and returns those that still wait in the same class and the same hands. */
async function lockUnchanged(trx: Db, condemned: Map<number, Condemned>): Promise<Climb[]> {
  const ids = anyOf([...condemned.keys()]);
  const locked = trx.selectFrom('pending_releases').selectAll().where('release_id', '=', ids).forUpdate().skipLocked();
  return (await locked.execute()).filter(({ release_id, state, klass, lease }) => {
    const { seen } = condemned.get(release_id)!;
    return state === 'waiting' && klass === seen.klass && lease === seen.lease;
  });
}

/** Discards climbs, but for the sample and for lone files with a named neighbour. Returns the ids of all that it moved. */
async function carryOut(job: Job, all: Condemned[]): Promise<number[]> {
  if (all.length === 0) return [];
  const condemned = new Map(all.map((each) => [each.seen.release_id, each]));
  const fates = await inBatch(job, async (batch) => {
    const climbs = await lockUnchanged(batch.trx, condemned);
    const nearNamed = await withNeighbour(batch.trx, climbs, 'named');
    const byFate = groupBy(climbs, ({ release_id }): ClimbState => {
      if (nearNamed.has(release_id)) return 'spared';
      const { members, cause } = condemned.get(release_id)!;
      // The sample is marked too: the allowance may never reach it, and a lifted verdict must bring it back.
      for (const member of members) batch.losses.add(cause, member);
      return isSampled(members[0]!, job.settings.pending.sample) ? 'sampled' : 'discarded';
    });
    for (const [state, some] of byFate) await moveClimbs(batch, state, some);
    return byFate;
  });
  job.count('discarded', fates.get('discarded')?.length ?? 0);
  return [...fates.values()].flat().map(releaseIdOf);
}

/** Takes those of these families that a verdict has dropped out of the waiting climbs, and returns their ids. */
export async function applyVerdicts(job: Job, families: Family[], classes: ClassRecord[]): Promise<Set<number>> {
  return new Set(await carryOut(job, await condemn(job, families, classes)));
}

/** Each family's members, by its root. Reading their files too would be most of a discard's cost. */
async function loadWhereabouts(db: Db, roots: number[]): Promise<Map<number, Whereabouts[]>> {
  const by = (column: 'id' | 'merged_into') =>
    db
      .selectFrom('releases')
      .select([`${column} as root`, 'ranges', 'first_posted', 'last_posted'])
      .where(column, '=', anyOf(roots))
      .execute();
  const rootsFirst = [...(await by('id')), ...(await by('merged_into'))];
  return groupBy(
    rootsFirst.map((row) => ({ ...row, ranges: readRanges(row.ranges) })),
    ({ root }) => root!,
  );
}

/** Works off one batch of what waits in dropped classes, and tells whether it got anywhere. */
export async function discardDropped(job: Job, limit: number): Promise<boolean> {
  const dropped = (await loadClasses(job.db)).filter(({ verdict, waiting }) => verdict === 'dropped' && waiting > 0);
  if (dropped.length === 0) return false;
  const rows = await job.db
    .selectFrom(classTable(dropped))
    .crossJoinLateral(cheapestOfClass(limit).select(['release_id', 'klass', 'lease']).as('found'))
    .selectAll('found')
    .limit(limit)
    .execute();
  let stuck = 0;
  await isolate(job, 'probe', rows, releaseIdOf, async (some) => {
    const families = await loadWhereabouts(job.db, some.map(releaseIdOf));
    const condemned = some.flatMap((seen): Condemned[] => {
      const members = families.get(seen.release_id);
      return members ? [{ seen, members, cause: `class ${seen.klass!}` }] : [];
    });
    stuck += some.length - (await carryOut(job, condemned)).length;
  });
  return stuck < rows.length;
}
