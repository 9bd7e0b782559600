import { groupProgress, type GroupProgress } from '../db/groups.ts';
import type { Context } from '../jobs/job.ts';
import { droppedClasses } from '../learning/rules.ts';
import { type Block, loadBlocks } from '../releases/blocks.ts';

/** The ways in which an upload can be on the server and not in the store. */
export interface Gaps {
  groups: GroupProgress[];
  droppedClasses: number[];
  blocks: Block[];
  /** How long an unnamed release is kept once its climb has ended. */
  finishedDays: number;
}

export async function loadGaps({ db, settings }: Context): Promise<Gaps> {
  return {
    groups: await groupProgress(db),
    droppedClasses: await droppedClasses(db),
    blocks: await loadBlocks(db),
    finishedDays: settings.pending.finishedDays,
  };
}
