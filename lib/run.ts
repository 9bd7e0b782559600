import { assemble } from './assemble/assemble.ts';
import { check } from './check/check.ts';
import { BusyError, Failure } from './errors.ts';
import { type Budget, type Context, Job, type Outcome } from './jobs/job.ts';
import { loadRests, type Queue } from './jobs/rest.ts';
import { runStage, type Stage } from './jobs/stage.ts';
import { publishRules } from './learning/rules.ts';
import { sumOf } from './lists.ts';
import { fold } from './merge/fold.ts';
import { merge } from './merge/merge.ts';
import { ServerFailure } from './nntp/errors.ts';
import { name } from './pending/name.ts';
import { settle } from './pending/settle.ts';
import { probe } from './probe/probe.ts';
import { isAboutAllowance } from './provider/allowance.ts';
import { expectProbes } from './releases/unopened.ts';
import { scan } from './scan/scan.ts';
import { sweep } from './scan/sweep.ts';
import { prune } from './upkeep/prune.ts';

interface Turn {
  stage: Stage;
  /** Its share of the time, should every stage want more than there is. */
  weight: number;
  /** The provider that it needs: the first, which is scanned, or any. */
  online?: 'first' | 'any';
  /** Where its work comes from, but for what comes with time. Without this it never rests. */
  queues?: Queue[];
}

/**
 * `merge` comes before `probe` too, since the counter rule turns a probe for every file into two or three. So does
 * `assemble`, which shares its allowance and has better odds.
 */
const TURNS: Turn[] = [
  { stage: scan, weight: 6, online: 'first' },
  { stage: settle, weight: 3, queues: ['unsettled', 'tasks'] },
  { stage: merge, weight: 1, queues: ['tasks'] },
  { stage: assemble, weight: 4, online: 'first', queues: ['tasks'] },
  { stage: probe, weight: 6, online: 'any', queues: ['candidates', 'climbs', 'missed', 'offers', 'dueOffers'] },
  { stage: merge, weight: 1, queues: ['tasks'] },
  { stage: fold, weight: 1, queues: ['tasks'] },
  { stage: name, weight: 3, online: 'first', queues: ['tasks'] },
  { stage: check(), weight: 2, online: 'any', queues: ['newChecks', 'dueChecks'] },
  { stage: publishRules, weight: 0.1, queues: [] },
  { stage: sweep(), weight: 1, online: 'first', queues: ['losses'] },
  { stage: prune, weight: 1, queues: [] },
];

/** Without a time budget, scanning and probing still give way this often, so that names come out as they go. */
const LONGEST_TURN_SECONDS = 60;

/** A run that has time to spare still leaves work behind if one of its stages does. */
function whyUnfinished(stages: Outcome[]): Pick<Outcome, 'stopped' | 'reason'> {
  const { verb, stopped = 'idle', reason = null } = stages.find((stage) => stage.stopped !== 'idle') ?? {};
  return stopped === 'busy' ? { stopped: 'paused', reason: `another ${verb} is still running` } : { stopped, reason };
}

class Run {
  private readonly job: Job;
  private readonly context: Context;
  private readonly limit: number;
  private readonly totals = new Map<string, Outcome>();
  /** The stages that get no further turn. */
  private readonly over = new Set<Stage>();
  private readonly failures: Failure[] = [];

  constructor(job: Job, context: Context, limit: number) {
    this.job = job;
    this.context = context;
    this.limit = limit;
  }

  /** Goes round until every stage has had a turn since the last one that did anything. */
  async all(withRests: boolean): Promise<void> {
    const { job } = this;
    const maxTurns = job.dryRun ? TURNS.length : Infinity;
    // Most runs of a quiet index find nothing to do. Once a stage has found something, none rests.
    let mayRest = withRests && !job.dryRun ? await loadRests(job.db) : null;
    await expectProbes(job);
    let quiet = 0;
    for (let turns = 0; turns < maxTurns && quiet < TURNS.length && job.room(1) > 0; turns++) {
      const [turn, ...later] = TURNS.slice(turns % TURNS.length) as [Turn, ...Turn[]];
      const rests = turn.queues && mayRest?.(turn.stage.verb, turn.queues);
      if (rests) this.add(new Job(this.context, turn.stage, { limit: 0, seconds: 0 }).outcome);
      const hasWorked = !rests && (await this.turn(turn, later));
      if (hasWorked) mayRest = null;
      quiet = hasWorked ? 0 : quiet + 1;
    }
    job.outcome.stages = [...this.totals.values()];
    if (job.ended().stopped === 'idle') Object.assign(job.outcome, whyUnfinished(job.outcome.stages));
    if (this.failures[0]) throw this.failures[0];
  }

  /** Gives a stage its share of the time beside those `later` in the round, and tells whether it did anything. */
  private async turn({ stage, weight, online }: Turn, later: Turn[]): Promise<boolean> {
    if (this.over.has(stage) || (this.job.dryRun && this.totals.has(stage.verb))) return false;
    const share = (this.job.secondsLeft * weight) / (weight + sumOf(later, (turn) => turn.weight));
    const limit = this.limit - (this.totals.get(stage.verb)?.done ?? 0);
    const outcome = await this.attempt(stage, {
      limit,
      seconds: online ? Math.min(share, LONGEST_TURN_SECONDS) : share,
    });
    if (!outcome) return false;
    // New posts never stop coming, so scanning is over once it has caught up.
    const hasCaughtUp = stage === scan && outcome.stopped === 'idle';
    // Out of bytes for one purpose, a stage may yet be given work for another.
    const mayGoOn = online === 'any' && isAboutAllowance(outcome.reason);
    const isBarred = outcome.stopped !== 'idle' && outcome.stopped !== 'time' && !mayGoOn;
    if (hasCaughtUp || isBarred) this.over.add(stage);
    this.add(outcome);
    return outcome.done > 0 || Object.keys(outcome.counts).length > 0 || outcome.stopped === 'time';
  }

  /** A stage's failure ends that stage, and the server's ends all that need it. The others still do their work. */
  private async attempt(stage: Stage, budget: Budget): Promise<Outcome | null> {
    try {
      return await runStage(this.context, stage, budget);
    } catch (error) {
      if (!(error instanceof Failure) || this.job.signal.aborted) throw error;
      this.over.add(stage);
      if (error instanceof ServerFailure || error instanceof BusyError) {
        const hasFurther = this.job.settings.providers.length > 1;
        for (const turn of TURNS)
          if (turn.online === 'first' || (turn.online && !hasFurther)) this.over.add(turn.stage);
      }
      this.failures.push(error);
      return null;
    }
  }

  private add(outcome: Outcome): void {
    const { done = 0, seconds = 0, counts = {} } = this.totals.get(outcome.verb) ?? {};
    for (const [what, amount] of Object.entries(outcome.counts)) counts[what] = amount + (counts[what] ?? 0);
    // Scanning has a note only when it has no groups. The others' are a line for each item: too many, but for a plan.
    const notes = this.job.dryRun || outcome.verb === scan.verb ? outcome.notes : [];
    this.totals.set(outcome.verb, {
      ...outcome,
      done: done + outcome.done,
      seconds: seconds + outcome.seconds,
      counts,
      notes,
    });
  }
}

/** All the cron jobs in turn, within one budget. `--limit` holds for each of them. */
export function run(context: Context, { limit, seconds }: Budget, { withRests = false } = {}): Promise<Outcome> {
  const stage: Stage = {
    verb: 'run',
    unit: 'jobs',
    plansDryRun: true,
    work: (job) => new Run(job, context, limit).all(withRests),
  };
  return runStage(context, stage, { limit: Infinity, seconds });
}
