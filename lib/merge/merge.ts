import type { Task } from '../db/tables/jobs.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { counterRule } from './counter.ts';
import { followLeads, workOff } from './follow.ts';
import { keyRule } from './key.ts';
import { par2Rule } from './par2.ts';
import type { JoinRule } from './rule.ts';
import { stemRule } from './stem.ts';
import { judgeTwins } from './twins.ts';
import { undoDisproved } from './unmerge.ts';
import { volumesRule } from './volumes.ts';

const BATCH_SIZE = 500;

/** Returns the seeds that stay queued. */
type MergeStep = (job: Job, seeds: number[]) => Promise<number[]>;

const following = (rule: JoinRule): [Task, MergeStep] => [rule.task, (job, seeds) => followLeads(job, rule, seeds)];

/** In order: each rule sees what the ones before it have joined. */
const STEPS: [Task, MergeStep][] = [
  following(keyRule),
  ['counter', (job, seeds) => undoDisproved(job, seeds).then(() => followLeads(job, counterRule, seeds))],
  ...[volumesRule, par2Rule, stemRule].map(following),
  ['twin', (job, seeds) => judgeTwins(job, seeds).then(() => [])],
];

/** A batch for each rule in turn, so that a backlog under one does not starve the others. */
async function round(job: Job): Promise<boolean> {
  const before = job.outcome.done;
  for (const [task, step] of STEPS) {
    const size = job.room(BATCH_SIZE);
    if (size === 0) return false;
    job.advance(await workOff(job, task, size, (seeds) => step(job, seeds)));
  }
  return job.outcome.done > before;
}

/** Puts scattered uploads back together, and names hash twins. */
export const merge: Stage = {
  verb: 'merge',
  unit: 'look-ups',
  async work(job) {
    let hasWorked = true;
    while (hasWorked) hasWorked = await round(job);
  },
};
