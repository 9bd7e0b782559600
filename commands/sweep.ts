import { Option } from 'commander';
import { defineJob } from '../lib/cli/job-verb.ts';
import { since } from '../lib/cli/values.ts';
import { notScanned } from '../lib/db/groups.ts';
import { UsageError } from '../lib/errors.ts';
import { runStage } from '../lib/jobs/stage.ts';
import { storedGroups } from '../lib/operator/groups.ts';
import { sweep } from '../lib/scan/sweep.ts';

export default defineJob<{ since?: number }>({
  arguments: '[group...]',
  options: [new Option('--since <when>', 'with groups: read them again from all, 7d or a date').argParser(since)],
  async start(context, budget, { args, options }) {
    if ((args.length === 0) !== (options.since === undefined))
      throw new UsageError('Give groups, or "*" for all, together with --since; or neither');
    const groups = await storedGroups(context.db, args);
    const removed = groups.find(({ active }) => !active);
    if (removed) throw notScanned(removed.name);
    return runStage(context, sweep(groups.map((group) => ({ group, since: options.since! }))), budget);
  },
});
