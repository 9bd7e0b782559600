import type { Db } from '../db/schema.ts';
import { queueTask } from '../jobs/tasks.ts';
import { idOf, releaseIdOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { isRunMember } from '../releases/run-member.ts';
import { queueFolds } from './fold-queue.ts';

/**
 * Queues all the merge work for locked families that have just settled, or whose headers have changed since. Where the
 * caller knows which lone files have neighbours, the others are spared a look for their run.
 */
export async function queueMerges(trx: Db, families: Family[], withNeighbours?: Set<number>): Promise<void> {
  const lone = families.filter(({ id, root }) => isRunMember(root) && (withNeighbours?.has(id) ?? true));
  await queueTask(trx, 'counter', lone.map(idOf));
  await queueFolds(trx, families);
}

/** Queues the merge work that new inspections of these releases call for. `families` are theirs, refreshed. */
export async function queueInspected(trx: Db, families: Family[], releaseIds: number[]): Promise<void> {
  const fresh = new Set(releaseIds);
  const inspections = families
    .flatMap((family) => family.inspections)
    .filter(({ release_id }) => fresh.has(release_id));
  const withEvidence = inspections.filter(({ hash, set_id }) => hash ?? set_id).map(releaseIdOf);
  await queueTask(trx, 'par2', withEvidence);
  await queueTask(trx, 'stem', inspections.filter(({ stem }) => stem).map(releaseIdOf));
  await queueTask(trx, 'twin', withEvidence);
}
