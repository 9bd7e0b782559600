import { anyOf } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { groupBy, releaseIdOf } from '../lists.ts';
import { climbOf, type Family } from '../releases/family.ts';
import { loadFamilies } from '../releases/load.ts';
import { type Batch, inBatch } from './batch.ts';
import { cheapestOfClass, classTable } from './claim.ts';
import { type Climb, moveTo, saveClimbs } from './climbs.ts';
import type { Cause } from './losses.ts';
import { withNeighbour } from './neighbours.ts';
import { type ClassRecord, isGood, loadSignatures } from './records.ts';
import { isSampled, signaturesOf } from './traits.ts';

interface Condemned {
  climb: Climb;
  family: Family;
  cause: Cause;
}

/** The signatures whose drop a release would share. None in an unexplored class, and only its poster's in a good one. */
function liableFor({ root }: Family, record: ClassRecord): string[] {
  if (record.verdict !== 'open') return [];
  const [ofTool, ofPoster] = signaturesOf(root);
  return isGood(record) ? [ofPoster] : [ofTool, ofPoster];
}

/** The waiting climbs of these families that a verdict has dropped. */
async function condemn(db: Db, families: Family[], classes: ClassRecord[]): Promise<Condemned[]> {
  const waiting = families.flatMap((family) => {
    const climb = climbOf(family);
    const record = classes.find(({ klass }) => klass === climb?.klass);
    return climb?.state === 'waiting' && record ? [{ climb, family, record, liable: liableFor(family, record) }] : [];
  });
  const asked = waiting.flatMap(({ liable }) => liable);
  const records = asked.length > 0 ? await loadSignatures(db, asked) : [];
  const dropped = new Set(records.filter(({ verdict }) => verdict === 'dropped').map(({ signature }) => signature));
  return waiting.flatMap(({ climb, family, record, liable }): Condemned[] => {
    if (record.verdict === 'dropped') return [{ climb, family, cause: `class ${record.klass}` }];
    const signature = liable.find((own) => dropped.has(own));
    return signature ? [{ climb, family, cause: `signature ${signature}` }] : [];
  });
}

/** Locks the climbs, and keeps those that still wait in the same class and the same hands. */
async function lockUnchanged(trx: Db, condemned: Condemned[]): Promise<Condemned[]> {
  const ids = anyOf(condemned.map(({ family }) => family.id));
  const locked = trx.selectFrom('pending_releases').selectAll().where('release_id', '=', ids).forUpdate().skipLocked();
  const climbs = new Map((await locked.execute()).map((climb) => [climb.release_id, climb]));
  return condemned.flatMap((each) => {
    const { release_id, klass, lease } = each.climb;
    const climb = climbs.get(release_id);
    return climb?.state === 'waiting' && climb.klass === klass && climb.lease === lease ? [{ ...each, climb }] : [];
  });
}

/** Discards climbs, but for the sample and for lone files with a named neighbour. Returns them by their new state. */
async function carryOut(batch: Batch, all: Condemned[]): Promise<Map<ClimbState, Condemned[]>> {
  const condemned = await lockUnchanged(batch.trx, all);
  const nearNamed = await withNeighbour(
    batch.trx,
    condemned.map(({ climb }) => climb),
    'named',
  );
  const fates = groupBy(condemned, ({ family }): ClimbState => {
    if (nearNamed.has(family.id)) return 'spared';
    return isSampled(family.root, batch.settings.pending.sample) ? 'sampled' : 'discarded';
  });
  // The sample is marked too: the allowance may never reach it, and a lifted verdict must bring it back.
  for (const { family, cause } of condemned) {
    if (!nearNamed.has(family.id)) for (const member of family.members) batch.losses.add(cause, member);
  }
  await saveClimbs(
    batch,
    [...fates].flatMap(([state, some]) =>
      moveTo(
        state,
        some.map(({ climb }) => climb),
      ),
    ),
  );
  return fates;
}

/** Takes those of these families that a verdict has dropped out of the waiting climbs, and returns their ids. */
export async function applyVerdicts(job: Job, families: Family[], classes: ClassRecord[]): Promise<Set<number>> {
  const condemned = await condemn(job.db, families, classes);
  if (condemned.length === 0) return new Set();
  const fates = await inBatch(job, (batch) => carryOut(batch, condemned));
  job.count('discarded', fates.get('discarded')?.length ?? 0);
  return new Set([...fates.values()].flat().map(({ family }) => family.id));
}

/** Works off one batch of what waits in dropped classes, and tells whether it got anywhere. */
export async function discardDropped(job: Job, classes: ClassRecord[], limit: number): Promise<boolean> {
  const dropped = classes.filter(({ verdict, waiting }) => verdict === 'dropped' && waiting > 0);
  if (dropped.length === 0) return false;
  const rows = await job.db
    .selectFrom(classTable(dropped))
    .crossJoinLateral(cheapestOfClass(limit).select('release_id').as('found'))
    .select('release_id')
    .limit(limit)
    .execute();
  let stuck = 0;
  await isolate(job, 'probe', rows, releaseIdOf, async (some) => {
    const moved = await applyVerdicts(job, await loadFamilies(job.db, some.map(releaseIdOf)), classes);
    stuck += some.length - moved.size;
  });
  return stuck < rows.length;
}
