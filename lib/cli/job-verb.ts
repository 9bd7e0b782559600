import { Option } from 'commander';
import { BusyError } from '../errors.ts';
import type { Budget, Context, Outcome } from '../jobs/job.ts';
import { runStage, type Stage } from '../jobs/stage.ts';
import { withStore } from './context.ts';
import { describeOutcome } from './outcome.ts';
import { positiveNumber, wholeNumber } from './values.ts';
import type { Call, Report, Verb } from './verb.ts';

/** Short enough for cron to start a job every minute. */
const DEFAULT_SECONDS = 50;

export interface JobOptions {
  limit?: number;
  maxSeconds?: number;
  untilIdle?: boolean;
}

interface JobVerb<Options> extends Pick<Verb, 'arguments' | 'options'> {
  start: (context: Context, budget: Budget, call: Call<Options>) => Promise<Outcome>;
  /** More to say once the job has run. */
  appendix?: (context: Context) => Promise<{ json: object; text: string }>;
}

/** The frame that every job and backfill shares: budgets, dry runs, the report and the exit code. */
export function defineJob<Options = object>(job: Stage | JobVerb<Options>): Verb<Options & JobOptions> {
  const verb: JobVerb<Options> = 'work' in job ? { start: (context, budget) => runStage(context, job, budget) } : job;
  return {
    writes: true,
    arguments: verb.arguments,
    options: [
      ...(verb.options ?? []),
      new Option('--limit <count>', 'stop after this many items').argParser(wholeNumber),
      new Option('--max-seconds <seconds>', `stop after this long (default: ${DEFAULT_SECONDS})`).argParser(
        positiveNumber,
      ),
      new Option('--until-idle', 'go on until nothing is left that can be done now'),
    ],
    run: (call) =>
      withStore(call, 'current', async (context): Promise<Report> => {
        const { limit = Infinity, untilIdle, maxSeconds = untilIdle ? Infinity : DEFAULT_SECONDS } = call.options;
        const [{ dryRun }, byHand] = [context, call.args.length > 0];
        const outcome = await verb.start({ ...context, byHand }, { limit, seconds: maxSeconds }, call);
        if (outcome.stopped === 'busy') throw new BusyError(`Another ${outcome.verb} is still running.`);
        const appendix = await verb.appendix?.(context);
        return {
          json: { ...outcome, dryRun, workLeft: outcome.stopped !== 'idle', ...appendix?.json },
          text: [appendix?.text, describeOutcome(outcome, { dryRun, byHand })].filter(Boolean).join('\n\n'),
        };
      }),
  };
}
