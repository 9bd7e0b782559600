import { sql } from 'kysely';
import { deleteRows, recordsOf, updateRows } from '../db/bulk.ts';
import { type Group, loadGroups } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { refresh } from '../derive/refresh.ts';
import { removeFamilies } from '../derive/remove.ts';
import { matchQueued } from '../intake/match.ts';
import { isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { inLanes } from '../jobs/lanes.ts';
import type { Stage } from '../jobs/stage.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { garbageAtSettling } from '../learning/garbage.ts';
import { findNeighbours } from '../learning/neighbours.ts';
import { droppedClasses } from '../learning/rules.ts';
import { groupBy, idOf, partition, releaseIdOf } from '../lists.ts';
import { queueMerges } from '../merge/queue.ts';
import { lockFamilies } from '../releases/load.ts';
import { groupsOf, type Release } from '../releases/release.ts';
import { MINUTE } from '../units.ts';

/** A release settles once its groups are scanned this far past it: an upload seldom pauses for longer. */
const QUIET_SECONDS = 10 * MINUTE;

/** A round is settled in several transactions, two at a time: the database works on one while the next is judged. */
const ROUND = { size: 5000, transactions: 5, lanes: 2 };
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

interface Quiet {
  release_id: number;
  poster_hash: number;
}

async function quietReleases(db: Db, groups: QuietTimes[], limit: number): Promise<Quiet[]> {
  const given = db.selectFrom(recordsOf('given', { id: 'int', since: 'bigint', until: 'bigint' }, groups));
  return db
    .selectFrom(
      given
        .selectAll()
        .orderBy(sql`random()`)
        .as('quiet'),
    )
    .crossJoinLateral((eb) =>
      eb
        .selectFrom('unsettled')
        .select('release_id')
        .whereRef('group_id', '=', 'quiet.id')
        .whereRef('last_posted', '<=', 'quiet.until')
        .whereRef('first_posted', '>=', 'quiet.since')
        .where(notHeldBack('settle', 'unsettled.release_id'))
        .orderBy('last_posted')
        .limit(limit)
        .as('found'),
    )
    .select((eb) => [
      'release_id',
      eb.selectFrom('releases').select('poster_hash').whereRef('id', '=', 'release_id').$asScalar().as('poster_hash'),
    ])
    .limit(limit)
    .execute();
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
  await queueMerges(trx, kept, withNeighbours);
  return { settled: kept.length, garbage: dropped.length };
}

async function settleRound(job: Job, size: number): Promise<boolean> {
  const groups = (await loadGroups(job.db)).map(quietTimes);
  const quiet = await quietReleases(job.db, groups, size);
  const settleSome = async (some: number[]): Promise<void> => {
    const { settled, garbage } = await inBatch(job, (batch) => settleBatch(batch, some, groups));
    job.count('settled', settled);
    job.count('garbage', garbage);
    job.count('put off', some.length - settled - garbage);
  };
  // A poster's releases bear on each other, and so stay together.
  const shares = groupBy(quiet, ({ poster_hash }) => Math.abs(poster_hash) % ROUND.transactions);
  const waiting = [...shares.values()];
  await inLanes(
    job,
    ROUND,
    () => Promise.resolve(waiting.pop() ?? []),
    (share) =>
      isolate(job, 'settle', share.map(releaseIdOf), (id) => id, settleSome).then(() => job.advance(share.length)),
  );
  return quiet.length > 0;
}

/** A queue this long, as a backfill leaves, is shrunk once it is worked off. */
const LONG_QUEUE = 10_000;

/** Readies the releases that have been quiet long enough: for probing, for merging and for being listed. */
export const settle: Stage = {
  verb: 'settle',
  unit: 'releases',
  async work(job) {
    let hasWorked = true;
    while (hasWorked && job.room(1) > 0) hasWorked = await settleRound(job, job.room(ROUND.size));
    if (job.outcome.done >= LONG_QUEUE && !job.dryRun) await job.engine.shrink('unsettled');
    await matchQueued(job);
  },
};
