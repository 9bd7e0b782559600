import { anyOf, updateRows } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import type { Job } from '../jobs/job.ts';
import { queueTask } from '../jobs/tasks.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import type { Assessed } from '../releases/assess.ts';
import type { Family } from '../releases/family.ts';
import { loadReleases, lockFamilies, noSuchRelease } from '../releases/load.ts';
import { isSidecarFile, type Release } from '../releases/release.ts';
import { foldedStrangers, holdsStrangers, isFalseRun } from './works.ts';

export interface Merge extends Omit<Row<'release_merges'>, 'moved'> {
  /** For each release that went in: its id, then the ids of those that were in it. */
  moved: number[][];
}

/** The merges that made a family of these members, undone ones too, newest first. */
export async function loadMerges(db: Db, memberIds: number[]): Promise<Merge[]> {
  const rows = await db.selectFrom('release_merges').selectAll().where('target_id', '=', anyOf(memberIds)).execute();
  return rows.map((row) => ({ ...row, moved: row.moved.families })).sort((a, b) => b.id - a.id);
}

const stands = ({ undone_at }: Merge): boolean => !undone_at;

/** Points what a merge moved back at the releases that it came from. */
async function undo(trx: Db, merge: Merge): Promise<void> {
  const releases = new Map(
    (await loadReleases(trx, [merge.target_id, ...merge.moved.flat()])).map((release) => [release.id, release]),
  );
  const family = releases.get(merge.target_id)!.merged_into ?? merge.target_id;
  const rows = merge.moved.flatMap((ids) =>
    ids.flatMap((id) => {
      const { merged_into, merged_via } = releases.get(id) ?? {};
      if (merged_into !== family) return [];
      return [id === ids[0] ? { id, merged_into: null, merged_via: null } : { id, merged_into: ids[0], merged_via }];
    }),
  );
  await updateRows(trx, 'releases', 'id', rows);
  await trx.updateTable('release_merges').set({ undone_at: new Date() }).where('id', '=', merge.id).execute();
}

/** Families that bear the same mark are not joined. All members get it, since any two of them may end up apart. */
function keepApart(trx: Db, members: Release[], mark: number): Promise<void> {
  const marked = members.map(({ id, kept_apart }) => ({ id, kept_apart: [...(kept_apart ?? []), mark] }));
  return updateRows(trx, 'releases', 'id', marked);
}

/**
 * Undoes a release's merges, newest first: all of them, or the `last` few. Given the id of a release that was merged
 * into another, it stops once that one is free again.
 */
export async function unmerge(
  batch: Batch,
  id: number,
  last = Infinity,
): Promise<{ undone: Merge[]; parts: Assessed[] }> {
  const [family] = await lockFamilies(batch.trx, [id]);
  if (!family) throw noSuchRelease(id);
  const ids = family.members.map((member) => member.id);
  const standing = (await loadMerges(batch.trx, ids)).filter(stands);
  const wanted =
    id === family.id ? standing : standing.filter(({ moved }) => moved.some((group) => group.includes(id)));
  // A merge can be undone only after every later one that has moved its target.
  const needed = new Set(wanted);
  for (const { id: merge, target_id } of needed) {
    for (const later of standing)
      if (later.id > merge && later.moved.some((group) => group.includes(target_id))) needed.add(later);
  }
  const undone = standing.filter((merge) => needed.has(merge)).slice(0, last);
  for (const merge of undone) await undo(batch.trx, merge);
  if (undone[0]) await keepApart(batch.trx, family.members, undone[0].id);
  const parts = await refreshReleases(batch, ids);
  const freed = parts.map((part) => part.family.id);
  if (undone.length > 0) await queueTask(batch.trx, 'twin', freed);
  return { undone, parts };
}

/** A folded sidecar that has since got a payload was the start of an upload of its own. Its family is locked. */
export async function unfoldGrown(batch: Batch, releases: Release[]): Promise<void> {
  for (const { id, merged_via, files } of releases) {
    if (merged_via !== 'sidecar' || files.every(isSidecarFile)) continue;
    const ids = (await lockFamilies(batch.trx, [id]))[0]!.members.map((member) => member.id);
    const fold = (await loadMerges(batch.trx, ids)).find(({ moved, undone_at }) => !undone_at && moved[0]?.[0] === id);
    if (fold) await undo(batch.trx, fold);
    await refreshReleases(batch, ids);
  }
}

/** Of a family's standing merges, those that probes have shown to be wrong. */
function disproved(family: Family, merges: Merge[]): Merge[] {
  const [strangers, isFalse] = [foldedStrangers(family), isFalseRun(family)];
  return merges.filter(({ via, moved }) => (via === 'counter' ? isFalse : strangers.includes(moved[0]![0]!)));
}

/** Undoes the guesses of `counter` and `fold` in these releases' families that probes have shown to be wrong. */
export async function undoDisproved(job: Job, ids: number[]): Promise<void> {
  const targets = (await loadMerges(job.db, ids)).filter(stands).map(({ target_id }) => target_id);
  if (targets.length === 0) return;
  const split = await inBatch(job, async (batch) => {
    const families = (await lockFamilies(batch.trx, targets)).filter(holdsStrangers);
    for (const family of families) {
      const merges = (await loadMerges(batch.trx, family.members.map(idOf))).filter(stands);
      for (const merge of disproved(family, merges)) await undo(batch.trx, merge);
    }
    await refreshReleases(
      batch,
      families.flatMap(({ members }) => members.map(idOf)),
    );
    return families;
  });
  for (const { id } of split) {
    job.count('taken apart');
    job.note({ text: `counter  ${id}  is several uploads, and is taken apart again`, via: 'counter', release: id });
  }
}
