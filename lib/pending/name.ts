import { loadGroups } from '../db/groups.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { fillQueued } from '../headers/fill.ts';
import { saveGaps } from '../headers/gaps.ts';
import { Overviews } from '../headers/overviews.ts';
import { readAgain, type Reading } from '../headers/read-again.ts';
import { matchQueued } from '../intake/match.ts';
import { blame, isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { inLanes } from '../jobs/lanes.ts';
import { withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { claimTasks, dropTasks } from '../jobs/tasks.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { idOf, partition, releaseIdOf, sumOf } from '../lists.ts';
import { withProviders } from '../provider/providers.ts';
import { saveDrafts } from '../releases/draft.ts';
import { byMember, loadFamilies, loadReleases, lockRoots } from '../releases/load.ts';
import type { Release } from '../releases/release.ts';
import { sizeOf } from '../releases/spans.ts';
import { formatCount } from '../units.ts';

const CLAIMS = { size: 300, lanes: 3 };
/** A transaction takes releases until their ranges have this many articles. */
const TRANSACTION_ARTICLES = 100_000;

const articlesOf = ({ ranges }: Release): number => sumOf(ranges, ([, , spans]) => sizeOf(spans));

/** How many of these releases the next transaction takes: at least one. */
function howManyFit(releases: Release[]): number {
  let articles = 0;
  for (const [index, release] of releases.entries()) {
    articles += articlesOf(release);
    if (articles > TRANSACTION_ARTICLES) return Math.max(1, index);
  }
  return releases.length;
}

/** Gives releases their chunks. One that a range has arrived for meanwhile is left, and the refresh queues it again. */
async function catalogue(batch: Batch, readings: Reading[]): Promise<number> {
  const { trx } = batch;
  const ids = readings.map(({ release }) => release.id);
  await lockRoots(trx, ids);
  const shapeOf = ({ chunked, ranges, files }: Release): string =>
    JSON.stringify([chunked, ranges, files.map(({ seen, postedAt }) => [seen, postedAt])]);
  const shapes = new Map((await loadReleases(trx, ids)).map((release) => [release.id, shapeOf(release)]));
  const done = readings.filter(({ release }) => shapes.get(release.id) === shapeOf(release));
  await saveDrafts(
    trx,
    done.map(({ draft }) => draft),
  );
  // The rows may be back soon, and the scan then adds them.
  await saveGaps(
    trx,
    done.flatMap(({ isShort, gaps }) => (isShort ? gaps : [])),
  );
  await dropTasks(trx, 'name', ids);
  await refreshReleases(batch, ids);
  return done.length;
}

/** A member whose articles are all gone must not keep the rest of its family unread. Alone, it is a failure. */
async function storeReadings(job: Job, readings: Reading[]): Promise<void> {
  const [empty, found] = partition(readings, ({ isEmpty }) => isEmpty);
  job.count('catalogued', await inBatch(job, (batch) => catalogue(batch, found)));
  const families = byMember(
    await loadFamilies(
      job.db,
      empty.map(({ release }) => release.id),
    ),
  );
  const [spared, gone] = partition(
    empty,
    ({ release }) => families.get(release.id)?.members.some(({ chunked }) => chunked) ?? true,
  );
  if (spared.length > 0) await inBatch(job, (batch) => catalogue(batch, spared));
  for (const { release } of gone)
    await blame(job, 'name', release.id, 'the server no longer lists any of its articles');
}

async function describe(job: Job, ids: number[]): Promise<void> {
  for (const { id, members, entry } of await loadFamilies(job.db, ids)) {
    const headers = sumOf(
      members.filter(({ chunked }) => !chunked),
      articlesOf,
    );
    job.note({
      text: `${id}  ${entry?.name ?? '(unnamed)'}  ${formatCount(headers)} headers to read`,
      release: id,
      name: entry?.name,
      headers,
    });
  }
  job.advance(ids.length);
}

async function nameClaimed(job: Job, overviews: Overviews, ids: number[]): Promise<void> {
  const loaded: Release[] = [];
  await isolate(
    job,
    'name',
    ids,
    (id) => id,
    async (some) => {
      const unread = (await loadReleases(job.db, some)).filter(({ chunked }) => !chunked);
      const wanted = new Set(unread.map(idOf));
      const others = some.filter((id) => !wanted.has(id));
      await dropTasks(job.db, 'name', others);
      loaded.push(...unread);
    },
  );
  const waiting = loaded.sort((a, b) => a.id - b.id);
  const groups = new Map((await loadGroups(job.db)).map((group) => [group.id, group]));
  let unfinished = 0;
  while (waiting.length > 0 && job.room(1) > 0) {
    await isolate(job, 'name', waiting.splice(0, howManyFit(waiting)), idOf, async (releases) => {
      const readings = await readAgain(job, overviews, groups, releases);
      await storeReadings(job, readings);
      unfinished += releases.length - readings.length;
    });
  }
  job.advance(ids.length - waiting.length - unfinished);
}

/** Reads the articles of newly named releases again, and writes them to the catalog. */
export const name: Stage = {
  verb: 'name',
  unit: 'releases',
  shared: true,
  async work(job) {
    await withLease(job, ['tasks'], (lease) =>
      withProviders(job, 'overviews', async (providers) => {
        const overviews = new Overviews(job, providers);
        await inLanes(
          job,
          CLAIMS,
          async (room) => (await claimTasks(job.db, lease, 'name', room)).map(releaseIdOf),
          (ids) => (job.dryRun ? describe(job, ids) : nameClaimed(job, overviews, ids)),
        );
        // Some have only now turned out incomplete, and within a `run` the scan is over.
        await fillQueued(job, providers);
      }),
    );
    await matchQueued(job);
  },
};
