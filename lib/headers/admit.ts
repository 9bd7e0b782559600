import type { Batch } from '../learning/batch.ts';
import { garbageInBatch } from '../learning/garbage.ts';
import { droppedClasses } from '../learning/rules.ts';
import { groupBy } from '../lists.ts';
import { blocksRelease, loadBlocks } from '../releases/blocks.ts';
import { deletedAmong } from '../releases/deleted.ts';
import { type Draft, releasesOf } from '../releases/draft.ts';
import { firstGroupOf, type Release } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';

/**
 * Leaves out the new releases that are deleted, blocked or garbage, and marks where the last two were.
 * `times` has the post times that were read in each group.
 */
export async function admit(
  batch: Batch,
  fresh: Draft[],
  times: Map<number, Span>,
): Promise<{ admitted: Draft[]; garbage: number; blocked: number }> {
  if (fresh.length === 0) return { admitted: [], garbage: 0, blocked: 0 };
  const { trx, losses, counters, settings } = batch;
  const [deleted, blocks, dropped] = await Promise.all([
    deletedAmong(trx, releasesOf(fresh)),
    loadBlocks(trx),
    droppedClasses(trx),
  ]);
  const allowed = fresh.filter(({ release }) => {
    const block = blocks.find((rule) => blocksRelease(rule, release));
    if (block) losses.add(`block ${block.id}`, release);
    return !block && !deleted.has(release);
  });
  const garbage = new Set<Release>();
  for (const [groupId, releases] of groupBy(releasesOf(allowed), firstGroupOf)) {
    for (const [release, klass] of garbageInBatch(
      releases,
      times.get(groupId) ?? [Infinity, 0],
      dropped,
      settings.pending,
    )) {
      garbage.add(release);
      losses.add(`class ${klass}`, release);
      counters.daily('garbage', 1, groupId);
    }
  }
  const admitted = allowed.filter(({ release }) => !garbage.has(release));
  return { admitted, garbage: garbage.size, blocked: fresh.length - allowed.length };
}
