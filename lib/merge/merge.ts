import type { Task } from '../db/tables/jobs.ts';
import { isolate } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import type { Stage } from '../jobs/stage.ts';
import { finishTasks, nextTasks } from '../jobs/tasks.ts';
import { releaseIdOf } from '../lists.ts';
import { counterRule } from './counter.ts';
import { followLeads } from './follow.ts';
import { par2Rule } from './par2.ts';
import { stemRule } from './stem.ts';
import { judgeTwins } from './twins.ts';

const BATCH_SIZE = 500;

/** In order: each rule sees what the ones before it have joined. Each returns the seeds that stay queued. */
const STEPS: [Task, (job: Job, seeds: number[]) => Promise<Set<number>>][] = [
  ['counter', (job, seeds) => followLeads(job, counterRule, seeds)],
  ['par2', (job, seeds) => followLeads(job, par2Rule, seeds)],
  ['stem', (job, seeds) => followLeads(job, stemRule, seeds)],
  ['twin', (job, seeds) => judgeTwins(job, seeds).then(() => new Set())],
];

/** A batch for each rule in turn, so that a backlog under one does not starve the others. */
async function round(job: Job): Promise<boolean> {
  const before = job.outcome.done;
  for (const [task, step] of STEPS) {
    const size = job.room(BATCH_SIZE);
    if (size === 0) return false;
    const tasks = await nextTasks(job.db, task, size);
    await isolate(job, task, tasks, releaseIdOf, async (some) => {
      const unfinished = await step(job, some.map(releaseIdOf));
      const done = some.filter(({ release_id }) => !unfinished.has(release_id));
      await finishTasks(job.db, done);
    });
    job.advance(tasks.length);
  }
  return job.outcome.done > before;
}

/** Puts scattered uploads back together, and names hash twins. */
export const merge: Stage = {
  verb: 'merge',
  unit: 'clues',
  async work(job) {
    let hasWorked = true;
    while (hasWorked) hasWorked = await round(job);
  },
};
