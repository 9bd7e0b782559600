import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { since } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { addGroups, checkGroupNames } from '../lib/steer/groups.ts';
import { formatTime } from '../lib/units.ts';

export default defineVerb<{ since: number }>({
  writes: true,
  arguments: '<group...>',
  options: [
    new Option('--since <when>', 'how far back to scan: all, 7d or a date').argParser(since).default(since('1d'), '1d'),
  ],
  async run(call) {
    const { args: groups, options } = call;
    const { dryRun = false } = options;
    checkGroupNames(groups);
    if (!dryRun) await withStore(call, 'create', (context) => addGroups(context, groups, options.since));
    const start = options.since === 0 ? 'the first article' : `${formatTime(options.since)} UTC`;
    return {
      json: { groups, since: options.since, dryRun },
      text: dryRun
        ? `Would scan ${groups.join(', ')} from ${start}. Nothing changed.`
        : `Scanning ${groups.join(', ')} from ${start}. Next: indexer run`,
    };
  },
});
