import type { Engine } from '../db/engine.ts';
import type { Db } from '../db/schema.ts';
import type { Settings } from '../settings.ts';

/** What every verb that uses the store is given. */
export interface Context {
  engine: Engine;
  db: Db;
  settings: Settings;
  dryRun: boolean;
  /** The job was given items to work on, so how it ends says nothing of its queue, and is not recorded. */
  byHand?: boolean;
  /** Aborted by SIGTERM and SIGINT. */
  signal: AbortSignal;
  /** Tells the operator of trouble, even under --quiet. */
  warn: (line: string) => void;
  /** `total` is null where it is not known. */
  progress: (label: string, done: number, total: number | null) => void;
}

export interface Budget {
  limit: number;
  seconds: number;
}

/** `paused` is a limit outside the job, such as the day's allowance. `busy` is another job in the way. */
export type Stop = 'idle' | 'limit' | 'time' | 'paused' | 'busy';

/** One thing that a job did or would do: words for people, and any other fields for scripts. */
export interface Note {
  text: string;
  [field: string]: unknown;
}

export interface Outcome {
  verb: string;
  unit: string;
  done: number;
  stopped: Stop;
  /** Why the job paused. */
  reason: string | null;
  seconds: number;
  counts: Record<string, number>;
  notes: Note[];
  /** What each of the jobs did, where this one ran several. */
  stages?: Outcome[];
}

/** A report is bounded too. */
const MAX_NOTES = 1000;

/** One run of one verb: its budget, and what it has done with it. */
export class Job {
  readonly engine: Engine;
  readonly db: Db;
  readonly settings: Settings;
  readonly dryRun: boolean;
  readonly signal: AbortSignal;
  readonly warn: Context['warn'];
  readonly outcome: Outcome;
  /** How many items there are in all, where the job knows. */
  total: number | null = null;
  private readonly progress: Context['progress'];
  private readonly budget: Budget;
  private readonly started = performance.now();

  constructor(context: Context, { verb, unit }: Pick<Outcome, 'verb' | 'unit'>, budget: Budget) {
    this.engine = context.engine;
    this.db = context.db;
    this.settings = context.settings;
    this.dryRun = context.dryRun;
    this.signal = context.signal;
    this.warn = context.warn;
    this.progress = context.progress;
    this.budget = budget;
    this.outcome = { verb, unit, done: 0, stopped: 'idle', reason: null, seconds: 0, counts: {}, notes: [] };
  }

  get elapsed(): number {
    return (performance.now() - this.started) / 1000;
  }

  get secondsLeft(): number {
    return this.budget.seconds - this.elapsed;
  }

  /**
   * How many more items may be started, up to `wanted`, beside those `underWay`.
   * It throws once the process is told to stop.
   */
  room(wanted: number, underWay = 0): number {
    this.signal.throwIfAborted();
    if (this.outcome.stopped === 'paused' || this.secondsLeft <= 0) return 0;
    return Math.max(0, Math.min(wanted, this.budget.limit - this.outcome.done - underWay));
  }

  /** The outcome of a job whose work has returned. With any of its budget left, it has run out of work. */
  ended(): Outcome {
    const outcome = { ...this.outcome, seconds: this.elapsed };
    if (outcome.stopped !== 'idle') return outcome;
    if (outcome.done >= this.budget.limit) return { ...outcome, stopped: 'limit' };
    return this.secondsLeft <= 0 ? { ...outcome, stopped: 'time' } : outcome;
  }

  advance(items: number): void {
    this.outcome.done += items;
    this.progress(`${this.outcome.verb}: ${this.outcome.unit}`, this.outcome.done, this.total);
  }

  /** Calls `step` until it finds nothing to do or the budget is spent. It returns how many items it dealt with. */
  async drain(batchSize: number, step: (size: number) => Promise<number>): Promise<void> {
    for (let size = this.room(batchSize); size > 0; size = this.room(batchSize)) {
      const items = await step(size);
      if (items === 0) return;
      this.advance(items);
    }
  }

  count(what: string, amount = 1): void {
    if (amount !== 0) this.outcome.counts[what] = (this.outcome.counts[what] ?? 0) + amount;
  }

  note(note: Note): void {
    if (this.outcome.notes.length < MAX_NOTES) this.outcome.notes.push(note);
    else this.count('not shown');
  }

  pause(reason: string): void {
    Object.assign(this.outcome, { stopped: 'paused', reason });
  }
}
