import { sql } from 'kysely';
import { among } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { Overviews } from '../headers/overviews.ts';
import { readAgain, type Reading } from '../headers/read-again.ts';
import { blame, isolate, notHeldBack } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { IS_DUE, type Lease, withLease } from '../jobs/lease.ts';
import type { Stage } from '../jobs/stage.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { idOf, partition, releaseIdOf, sumOf } from '../lists.ts';
import { withProviders } from '../provider/providers.ts';
import { insertChunks } from '../releases/chunks.ts';
import { loadFamilies, loadReleases, lockRoots } from '../releases/load.ts';
import { type Release, saveReleases } from '../releases/release.ts';
import { sizeOf } from '../releases/spans.ts';
import { formatCount } from '../units.ts';

const CLAIM_SIZE = 1000;
/** A transaction takes releases until their ranges have this many articles. */
const TRANSACTION_ARTICLES = 300_000;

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

async function claim(db: Db, { columns }: Lease, limit: number): Promise<number[]> {
  const { rows } = await sql<{ release_id: number }>`
    update tasks set lease = ${columns.lease}, due_at = ${columns.due_at}
    where task = 'name' and release_id = any(array(
      select release_id from tasks where task = 'name' and ${IS_DUE} and ${notHeldBack('name', 'tasks.release_id')}
      order by release_id limit ${limit} for update skip locked))
    returning release_id`.execute(db);
  return rows.map(releaseIdOf);
}

async function finish(db: Db, ids: number[]): Promise<void> {
  await db.deleteFrom('tasks').where('task', '=', 'name').where(among('release_id', ids)).execute();
}

/** Gives releases their chunks. One that a range has arrived for meanwhile is left, and the refresh queues it again. */
async function catalogue(batch: Batch, readings: Reading[]): Promise<number> {
  const { trx } = batch;
  const ids = readings.map(({ release }) => release.id);
  await lockRoots(trx, ids);
  const current = new Map((await loadReleases(trx, ids)).map((release) => [release.id, release]));
  const shapeOf = ({ ranges, files }: Release): string =>
    JSON.stringify([ranges, files.map(({ seen, postedAt }) => [seen, postedAt])]);
  const done = readings.flatMap(({ release: before, chunks, found }) => {
    const release = current.get(before.id);
    if (!release || release.chunked || shapeOf(release) !== shapeOf(before)) return [];
    // From here on, completeness is what the chunks hold.
    const files = release.files.map((file, position) => ({
      ...file,
      seen: found[position]!.seen,
      bytes: found[position]!.bytes,
    }));
    return [{ chunks, release: { ...release, files, chunked: true } }];
  });
  const chunks = done.flatMap((each) => each.chunks);
  const releases = done.map(({ release }) => release);
  await insertChunks(trx, chunks);
  await saveReleases(trx, releases);
  await finish(trx, ids);
  await refreshReleases(batch, ids);
  return done.length;
}

async function nameReleases(job: Job, overviews: Overviews, releases: Release[]): Promise<void> {
  const readings = await readAgain(job, overviews, releases);
  if (!readings) return;
  const [found, gone] = partition(readings, ({ chunks }) => chunks.length > 0);
  job.count('catalogued', await inBatch(job, (batch) => catalogue(batch, found)));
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
}

/** Returns how many of the claimed releases it has dealt with. */
async function nameClaimed(job: Job, overviews: Overviews, ids: number[]): Promise<number> {
  const waiting = (await loadReleases(job.db, ids)).filter(({ chunked }) => !chunked);
  const wanted = new Set(waiting.map(idOf));
  const needless = ids.filter((id) => !wanted.has(id));
  if (needless.length > 0) await finish(job.db, needless);
  while (waiting.length > 0 && job.room(1) > 0) {
    const some = waiting.splice(0, howManyFit(waiting));
    await isolate(job, 'name', some, idOf, (releases) => nameReleases(job, overviews, releases));
  }
  return job.outcome.stopped === 'paused' ? 0 : ids.length - waiting.length;
}

/** Reads the articles of newly named releases again, and writes them to the catalog. */
export const name: Stage = {
  verb: 'name',
  unit: 'releases',
  shared: true,
  work: (job) =>
    withLease(job, ['tasks'], (lease) =>
      withProviders(job, 'overviews', (providers) => {
        const overviews = new Overviews(job, providers);
        return job.drain(CLAIM_SIZE, async (size) => {
          const ids = await claim(job.db, lease, size);
          if (ids.length === 0) return 0;
          return job.dryRun ? describe(job, ids).then(() => ids.length) : nameClaimed(job, overviews, ids);
        });
      }),
    ),
};
