import { NOW } from '../db/bulk.ts';
import { rehearse } from '../db/transaction.ts';
import { BusyError, messageOf } from '../errors.ts';
import { type Budget, type Context, Job, type Outcome } from './job.ts';

/** A job as cron or `run` starts it. */
export interface Stage {
  verb: string;
  /** What `--limit` counts, in the plural. */
  unit: string;
  /** Whether several may run at once. They then keep out of each other's way by claims or finer locks. */
  shared?: boolean;
  /** Whether a dry run is the job's own affair. Otherwise it does the real work, which is rolled back. */
  plansDryRun?: boolean;
  work(job: Job): Promise<void>;
}

async function perform(context: Context, stage: Stage, budget: Budget): Promise<Outcome> {
  const job = new Job(context, stage, budget);
  await stage.work(job);
  return job.ended();
}

/** A rehearsal keeps its locks until it is rolled back, so it ends as soon as a real job needs one of them. */
function performDryRun(context: Context, stage: Stage, budget: Budget): Promise<Outcome> {
  let job: Job;
  return rehearse(
    context.db,
    async (db) => {
      job = new Job({ ...context, db }, stage, budget);
      await stage.work(job);
      return job.ended();
    },
    async (trx) => {
      if (await context.engine.holdsUp(trx)) job.pause('the dry run gives way to a job that is waiting for it');
    },
  );
}

type Ending = Pick<Outcome, 'seconds' | 'done' | 'reason'> & { stopped: string };

async function recordRun({ db, byHand }: Context, verb: string, ending: Ending): Promise<void> {
  if (byHand) return;
  const { seconds, done, stopped, reason } = ending;
  const row = { ended_at: NOW, seconds, done, stopped, message: reason };
  await db
    .insertInto('job_runs')
    .values({ verb, ...row })
    .onConflict((conflict) => conflict.column('verb').doUpdateSet(row))
    .execute();
}

/** Runs a job under its lock, and records how it ended. */
export async function runStage(context: Context, stage: Stage, budget: Budget): Promise<Outcome> {
  if (context.dryRun) return (stage.plansDryRun ? perform : performDryRun)(context, stage, budget);
  const unlock = stage.shared ? undefined : await context.engine.tryLock(stage.verb);
  if (unlock === null) return { ...new Job(context, stage, budget).outcome, stopped: 'busy' };
  try {
    const outcome = await perform(context, stage, budget);
    if (outcome.stopped !== 'busy') await recordRun(context, stage.verb, outcome);
    return outcome;
  } catch (error) {
    // The store may be what failed, and then the first error is the one to tell.
    const ending = { seconds: 0, done: 0, stopped: 'failed', reason: messageOf(error) };
    if (!(error instanceof BusyError)) await recordRun(context, stage.verb, ending).catch(() => {});
    throw error;
  } finally {
    await unlock?.().catch(() => {});
  }
}
