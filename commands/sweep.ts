import { Option } from 'commander';
import { defineJob } from '../lib/cli/job-verb.ts';
import { since } from '../lib/cli/values.ts';
import { UsageError } from '../lib/errors.ts';
import { runStage } from '../lib/jobs/stage.ts';
import { sweep } from '../lib/scan/sweep.ts';

export default defineJob<{ since?: number }>({
  arguments: '[group]',
  options: [new Option('--since <when>', 'with a group: read it again from all, 7d or a date').argParser(since)],
  start(context, budget, { args: [group], options }) {
    if ((group === undefined) !== (options.since === undefined))
      throw new UsageError('Give a group and --since together, or neither');
    return runStage(context, sweep(group === undefined ? undefined : { group, since: options.since! }), budget);
  },
});
