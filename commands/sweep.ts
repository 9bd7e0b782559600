import { Option } from 'commander';
import { defineJob } from '../lib/cli/job-verb.ts';
import { since } from '../lib/cli/values.ts';
import { requireScanned } from '../lib/db/groups.ts';
import { UsageError } from '../lib/errors.ts';
import { runStage } from '../lib/jobs/stage.ts';
import { sweep } from '../lib/scan/sweep.ts';

export default defineJob<{ since?: number }>({
  arguments: '[group]',
  options: [new Option('--since <when>', 'with a group: read it again from all, 7d or a date').argParser(since)],
  async start(context, budget, { args: [group], options }) {
    if ((group === undefined) !== (options.since === undefined))
      throw new UsageError('Give a group and --since together, or neither');
    const request = group ? { group: await requireScanned(context.db, group), since: options.since! } : undefined;
    return runStage(context, sweep(request), budget);
  },
});
