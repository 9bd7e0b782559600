import pLimit, { type LimitFunction } from 'p-limit';
import { UnknownGroup } from '../headers/open-group.ts';
import { Overviews } from '../headers/overviews.ts';
import { blame } from '../jobs/failures.ts';
import type { Job } from '../jobs/job.ts';
import { type Lease, withLease } from '../jobs/lease.ts';
import { putOff } from '../jobs/put-off.ts';
import type { Stage } from '../jobs/stage.ts';
import { claimTasks, finishTasks, type QueuedTask } from '../jobs/tasks.ts';
import { releaseIdOf } from '../lists.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { type Providers, withProviders } from '../provider/providers.ts';
import type { Family } from '../releases/family.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import { isStretch } from '../releases/stretch.ts';
import { formatBytes, formatCount } from '../units.ts';
import type { Asked } from './assembler.ts';

/** A walk waits for each answer before it asks again, so it takes several to keep the connections busy. */
const SIDE_BY_SIDE = 8;
/** Headers are held in memory, so no other stretch is read while more than this many are being walked. */
const FEW_SHREDS = 10_000;

function describe(job: Job, { id, root: { stretch } }: Family): void {
  if (!stretch) return;
  const { stream, articles, bytes } = stretch;
  job.note({
    text: `${id}  ${formatCount(articles)} shreds  ${formatBytes(bytes)}  ${stream}`,
    release: id,
    stream,
    articles,
    bytes,
  });
}

/** What the walks that run side by side share. */
interface Shared {
  overviews: Overviews;
  inTurn: LimitFunction;
  asked: Asked;
}

/** False where it is left for the next run. */
async function assembleOne(
  job: Job,
  providers: Providers,
  { overviews, inTurn, asked }: Shared,
  task: QueuedTask,
  family: Family | undefined,
  isFirst: boolean,
): Promise<boolean> {
  const [{ Assembler, OutOfTime }, { readStretch }] = await Promise.all([
    import('./assembler.ts'),
    import('./read.ts'),
  ]);
  try {
    let isDone = true;
    if (family && isStretch(family.root)) {
      const [assembler, stretch] = [new Assembler(job, providers, family, asked), family.root];
      // Only reading tells how many there are: a small stretch can go on into a large one.
      const { walking } = await inTurn(async () => {
        if (!isFirst && job.secondsLeft <= 0) throw new OutOfTime();
        const read = await readStretch(job, overviews, stretch, family.inspections);
        const walk = assembler.run(read);
        if (read.shreds.length > FEW_SHREDS) await walk;
        // In an object, so that the turn ends without waiting for it.
        return { walking: walk };
      });
      isDone = await walking;
    }
    await (isDone ? finishTasks : putOff)(job.db, [task]);
    job.count('put off', Number(!isDone));
    return true;
  } catch (error) {
    if (error instanceof OutOfAllowance) job.pause(error.message);
    if (error instanceof OutOfAllowance || error instanceof OutOfTime) return false;
    job.signal.throwIfAborted();
    // One group that the server has dropped must not hold up the others' stretches.
    await blame(job, 'assemble', task.release_id, error instanceof UnknownGroup ? error.message : error);
    return true;
  }
}

async function assembleAll(job: Job, providers: Providers, lease: Lease): Promise<void> {
  const [overviews, inTurn] = [new Overviews(job, providers), pLimit(1)];
  // A walk that is cut short counts for nothing, and the next question for room says why.
  for (let size = job.room(SIDE_BY_SIDE); size > 0; size = job.room(SIDE_BY_SIDE)) {
    const tasks = await claimTasks(job.db, lease, 'assemble', size);
    if (tasks.length === 0) return;
    const families = byMember(await loadFamilies(job.db, tasks.map(releaseIdOf)));
    if (job.dryRun) {
      for (const family of families.values()) describe(job, family);
      job.advance(tasks.length);
      continue;
    }
    const shared: Shared = { overviews, inTurn, asked: new Map() };
    const walks = tasks.map(async (task, index) => {
      if (await assembleOne(job, providers, shared, task, families.get(task.release_id), index === 0)) job.advance(1);
    });
    await Promise.allSettled(walks);
    await Promise.all(walks);
  }
}

/** Turns promising stretches of shreds into ordinary files. */
export const assemble: Stage = {
  verb: 'assemble',
  unit: 'stretches',
  shared: true,
  work: (job) =>
    withLease(job, ['tasks'], (lease) =>
      withProviders(job, 'articles', (providers) => assembleAll(job, providers, lease)),
    ),
};
