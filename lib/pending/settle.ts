import { sql } from 'kysely';
import { among, deleteRows, updateRows } from '../db/bulk.ts';
import { type Group, loadGroups } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { refresh } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import { isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { queueTask } from '../jobs/tasks.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { garbageAtSettling } from '../learning/garbage.ts';
import { droppedClasses } from '../learning/rules.ts';
import { NEIGHBOUR_SECONDS } from '../learning/traits.ts';
import { idOf, partition, releaseIdOf } from '../lists.ts';
import { queueFolds } from '../merge/fold-queue.ts';
import { lockFamilies } from '../releases/load.ts';
import { groupsOf, type Release } from '../releases/release.ts';
import { isRunMember } from '../releases/run-member.ts';
import { HOUR, MINUTE } from '../units.ts';

/** A release settles once its groups are scanned this far past it: an upload seldom pauses for longer. */
const QUIET_SECONDS = 10 * MINUTE;
/** A lone file waits for what its poster posts within this time, so that a scattered upload settles as one. */
const UPLOAD_SECONDS = 2 * HOUR;
const BATCH_SIZE = 2000;
const NEVER = Number.MAX_SAFE_INTEGER;

/** A release is quiet in a group if all its posts lie within these times. */
interface QuietTimes {
  id: number;
  since: number;
  until: number;
}

function quietTimes({ id, active, floor, low, low_time, high_time, caught_up_at }: Group): QuietTimes {
  if (!active) return { id, since: 0, until: NEVER };
  const isBackfilled = low !== null && floor !== null && low <= floor;
  return {
    id,
    since: isBackfilled ? 0 : (low_time ?? 0) + QUIET_SECONDS,
    until: Math.max(high_time ?? 0, caught_up_at ?? 0) - QUIET_SECONDS,
  };
}

async function quietReleases(db: Db, groups: QuietTimes[], limit: number): Promise<number[]> {
  const { rows } = await sql<{ release_id: number }>`
    select release_id
    from (select * from json_to_recordset(${JSON.stringify(groups)}::text::json) as given (id int, since bigint, until bigint)
          order by random()) as quiet,
      lateral (select release_id from unsettled
               where group_id = quiet.id and last_posted <= until and first_posted >= since
                 and ${notHeldBack('settle', 'unsettled.release_id')}
               order by last_posted limit ${limit}) as found
    limit ${limit}`.execute(db);
  return rows.map(releaseIdOf);
}

/** Of these lone files, those with a neighbour, each with the time of the last post that it should wait for. */
async function findNeighbours(trx: Db, ids: number[]): Promise<Map<number, number>> {
  const samePoster = sql`other.poster_hash = own.poster_hash and other.poster = own.poster`;
  const { rows } = await sql<{ id: number; until: number }>`
    select id, (select other.last_posted from releases as other
                where ${samePoster} and other.first_posted <= own.last_posted + ${UPLOAD_SECONDS}
                order by other.first_posted desc limit 1) as until
    from releases as own, lateral (
      select from releases as other
      where ${samePoster} and other.id <> own.id and other.last_posted >= own.first_posted - ${NEIGHBOUR_SECONDS}
        and other.first_posted between own.first_posted - ${UPLOAD_SECONDS} and own.last_posted + ${NEIGHBOUR_SECONDS}
      order by other.first_posted desc limit 1) as neighbour
    where ${among('id', ids)}`.execute(trx);
  return new Map(rows.map(({ id, until }) => [id, until]));
}

/** Puts off the releases that are not quiet in all their groups after all, and returns the others. */
async function keepQuiet(
  trx: Db,
  releases: Release[],
  groups: QuietTimes[],
  withNeighbours: Map<number, number>,
): Promise<Release[]> {
  const byId = new Map(groups.map((group) => [group.id, group]));
  const judged = releases.map((release) => {
    const last = Math.max(release.last_posted, withNeighbours.get(release.id) ?? 0);
    const times = groupsOf(release).flatMap((id) => byId.get(id) ?? []);
    return { release, last, behind: times.find(({ since, until }) => release.first_posted < since || last > until) };
  });
  const [quiet, early] = partition(judged, ({ behind }) => !behind);
  const rows = early.map(({ release, last, behind }) => ({
    release_id: release.id,
    group_id: behind!.id,
    first_posted: release.first_posted,
    last_posted: last,
  }));
  await updateRows(trx, 'unsettled', 'release_id', rows);
  return quiet.map(({ release }) => release);
}

async function settleBatch(
  batch: Batch,
  ids: number[],
  groups: QuietTimes[],
): Promise<{ settled: number; garbage: number }> {
  const { trx } = batch;
  const wanted = new Set(ids);
  const locked = await lockFamilies(trx, ids);
  const releases = locked.flatMap(({ members }) => members.filter(({ id }) => wanted.has(id)));
  const waitsFor = await findNeighbours(trx, releases.filter(({ files }) => files.length === 1).map(idOf));
  const quiet = await keepQuiet(trx, releases, groups, waitsFor);
  const quietIds = new Set(quiet.map(idOf));
  await deleteRows(trx, 'unsettled', [...quietIds]);

  const withNeighbours = new Set(waitsFor.keys());
  const families = locked.filter(({ id }) => quietIds.has(id)).map((family) => ({ ...family, settled: true }));
  const garbage = await garbageAtSettling(batch, families, withNeighbours, await droppedClasses(trx));
  for (const [release, klass] of garbage) {
    batch.losses.add(`class ${klass}`, release);
    batch.counters.daily('garbage', 1, groupsOf(release)[0]);
  }
  const [dropped, kept] = partition(families, ({ root }) => garbage.has(root));
  await removeFamilies(batch, dropped);
  await refresh(batch, kept, { withNeighbours });
  await queueTask(trx, 'counter', kept.filter(({ id, root }) => withNeighbours.has(id) && isRunMember(root)).map(idOf));
  await queueFolds(trx, kept);
  return { settled: kept.length, garbage: dropped.length };
}

async function settleRound(job: Job, size: number): Promise<number> {
  const groups = (await loadGroups(job.db)).map(quietTimes);
  const ids = await quietReleases(job.db, groups, size);
  const settleSome = async (some: number[]): Promise<void> => {
    const { settled, garbage } = await inBatch(job, (batch) => settleBatch(batch, some, groups));
    job.count('settled', settled);
    job.count('garbage', garbage);
    job.count('put off', some.length - settled - garbage);
  };
  await isolate(job, 'settle', ids, (id) => id, settleSome);
  return ids.length;
}

/** Readies the releases that have been quiet long enough: for probing, for merging and for being listed. */
export const settle: Stage = {
  verb: 'settle',
  unit: 'releases',
  work: (job) => job.drain(BATCH_SIZE, (size) => settleRound(job, size)),
};
