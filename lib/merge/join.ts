import { deleteRows, updateRows } from '../db/bulk.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import { removeEntries } from '../derive/entries.ts';
import { type Assessed, refreshReleases } from '../derive/refresh.ts';
import { queueTask } from '../jobs/tasks.ts';
import type { Batch } from '../learning/batch.ts';
import { idOf } from '../lists.ts';
import { type Family, postedFrom } from '../releases/family.ts';
import { queueFolds } from './fold-queue.ts';
import type { Plan } from './rule.ts';

/** The one with the most files, then the earliest. The key settles a tie alike in whatever order they were scanned. */
const byPrecedence = (a: Family, b: Family): number =>
  b.files.length - a.files.length || postedFrom(a) - postedFrom(b) || a.root.key.compare(b.root.key);

/** What an operator has unmerged is not joined again, by any rule. */
export function respectUnmerges(plan: Plan): Plan {
  const marks = plan.join.map(({ members }) => members.flatMap(({ kept_apart }) => kept_apart ?? []));
  const holders = new Map<number, number>();
  for (const mark of marks.flatMap((own) => [...new Set(own)])) holders.set(mark, (holders.get(mark) ?? 0) + 1);
  const parted = plan.join.find((_, index) => marks[index]!.some((mark) => holders.get(mark)! > 1));
  return parted ? { ...plan, join: [], apart: [{ id: parted.id, reason: 'was unmerged by hand' }] } : plan;
}

/**
 * Makes locked families one. Each release keeps its chunks, inspections, hashes and sets, and points at the target;
 * they are the target's from then on, because everything reads a release with those that point at it.
 */
export async function joinFamilies(batch: Batch, via: MergeRule, { join, into, evidence }: Plan): Promise<Assessed> {
  const { trx } = batch;
  const target = into ?? join.toSorted(byPrecedence)[0]!;
  const others = join.filter((family) => family !== target);
  const moved = others.flatMap(({ id: root, members }) =>
    members.map(({ id, merged_via }) => ({ id, merged_into: target.id, merged_via: id === root ? via : merged_via })),
  );
  await updateRows(trx, 'releases', 'id', moved);
  await removeEntries(batch, others);
  await deleteRows(trx, 'probe_candidates', others.map(idOf));
  await deleteRows(trx, 'fold_candidates', others.map(idOf));
  // A pending family is pruned by its root's age, and what has just joined it may be days younger.
  await trx.updateTable('pending_releases').set({ since: new Date() }).where('release_id', '=', target.id).execute();
  const record = {
    target_id: target.id,
    via,
    evidence,
    moved: JSON.stringify(others.map(({ members }) => members.map(idOf))),
  };
  await trx.insertInto('release_merges').values(record).execute();

  const [merged] = await refreshReleases(batch, [target.id]);
  await queueFolds(trx, [merged!.family]);
  // Its largest file, and so what a twin may name, can have changed.
  if (merged!.family.inspections.length > 0) await queueTask(trx, 'twin', [target.id]);
  return merged!;
}
