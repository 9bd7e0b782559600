// An NZB may come before its posts. When a release turns out to share a mark with one, the NZB is placed again.
import { loadGroupNames } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { enterSection } from '../db/transaction.ts';
import { findHolders, marksOf, mayMatch } from '../derive/marks.ts';
import type { NzbFile } from '../formats/nzb.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { finishTasks, nextTasks } from '../jobs/tasks.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { distinct, idOf, partition, releaseIdOf } from '../lists.ts';
import { loadArticles } from '../releases/chunks.ts';
import { type Family, familyOf } from '../releases/family.ts';
import { loadFamilies, lockFamilies, rootIds } from '../releases/load.ts';
import { groupsOf, type Release } from '../releases/release.ts';
import { dissolve } from './dissolve.ts';
import { filesToAdd, isTrusted, judge } from './judge.ts';
import { findOverlaps } from './overlap.ts';
import { enrich, lockOverlaps, place } from './place.ts';

/** Each may have to be compared article by article, with scans kept waiting. */
const BATCH_SIZE = 50;

async function filesOf(db: Db, releases: Release[]): Promise<NzbFile[]> {
  const [articles, groupNames] = [await loadArticles(db, releases.map(idOf)), await loadGroupNames(db)];
  return releases.flatMap((release) => {
    const groups = groupsOf(release).flatMap((id) => groupNames.get(id) ?? []);
    return [...articles.get(release.id)!].map(([position, segments]) => {
      const { subject, postedAt: date } = release.files[position]!;
      return { poster: release.poster, date, subject, groups, segments };
    });
  });
}

/** The files that NZBs added to a scanned release give way to the posts, once those are found. */
async function reviewAdded(batch: Batch, family: Family, seed: number): Promise<void> {
  const [added, own] = partition(family.members, ({ imported, merged_via }) => imported && merged_via === 'nzb');
  if (added.length === 0) return;
  const upload = { files: await filesOf(batch.trx, added), claims: family.claims };
  const { files, payload } = familyOf(own, family.inspections);
  const claims = family.claims.filter(({ release_id }) => own.some(({ id }) => id === release_id));
  const scanned = { ...family, members: own, files, payload, claims };
  const [home = { family: scanned, shared: new Set(), places: new Map() }] = await findOverlaps(
    batch.trx,
    upload.files,
    [scanned],
  );
  const others = await lockOverlaps(batch, upload, [seed], family);
  const judged = isTrusted(upload) ? judge(upload, family, others) : undefined;
  const homes = [home, ...(judged?.kind === 'same' ? judged.homes : [])];
  const kept = filesToAdd(upload, homes, others);
  if (kept.length === upload.files.length) return;
  await dissolve(batch, [familyOf(added)], family.id);
  await enrich(batch, { ...upload, claims: family.claims.filter((claim) => !claims.includes(claim)) }, homes, kept);
}

async function placeAgain(batch: Batch, id: number, seed: number): Promise<void> {
  const [family] = await lockFamilies(batch.trx, [id]);
  if (!family) return;
  if (!family.members.every(({ imported }) => imported)) return reviewAdded(batch, family, seed);
  const upload = { files: await filesOf(batch.trx, family.members), claims: family.claims };
  await place(batch, upload, await lockOverlaps(batch, upload, [seed], family), family);
}

/** Places the NZBs around a release again: those that share a mark with it, and itself if it is one. */
async function matchRelease(batch: Batch, seed: number): Promise<void> {
  const [family] = await lockFamilies(batch.trx, [seed]);
  if (!family) return;
  const holders = await findHolders(batch.trx, marksOf(family));
  const others = await rootIds(batch.trx, distinct([...holders.values()].flat().map(idOf)));
  for (const id of distinct([family.id, ...others.sort((a, b) => a - b)])) await placeAgain(batch, id, family.id);
}

/** Returns how many of them had to be compared. */
export async function matchReleases(batch: Batch, ids: number[]): Promise<number> {
  const doubtful = await mayMatch(batch.trx, await loadFamilies(batch.trx, ids));
  if (doubtful.length > 0) await enterSection(batch.trx, 'ingest');
  for (const { id } of doubtful) await matchRelease(batch, id);
  return doubtful.length;
}

/** Works off the task `match`, while the job has time. */
export async function matchQueued(job: Job): Promise<void> {
  while (job.secondsLeft > 0) {
    job.signal.throwIfAborted();
    const tasks = await nextTasks(job.db, 'match', BATCH_SIZE);
    if (tasks.length === 0) return;
    await isolate(job, 'match', tasks, releaseIdOf, (some) =>
      inBatch(job, async (batch) => {
        job.count('compared with NZBs', await matchReleases(batch, some.map(releaseIdOf)));
        await finishTasks(batch.trx, some);
      }),
    );
  }
}
