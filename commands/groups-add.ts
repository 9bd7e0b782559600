import { Option } from 'commander';
import { askProvider } from '../lib/cli/ask-provider.ts';
import { withStore } from '../lib/cli/context.ts';
import { since } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { distinct, partition } from '../lib/lists.ts';
import {
  addGroups,
  checkGroupNames,
  defaultSince,
  groupsMatching,
  isPattern,
  requireOnServer,
} from '../lib/operator/groups.ts';
import { formatTime } from '../lib/units.ts';

const startOf = (time: number): string => (time === 0 ? 'the first article' : `${formatTime(time)} UTC`);

export default defineVerb<{ since?: number }>({
  writes: true,
  arguments: '<group...>',
  options: [new Option('--since <when>', 'how far back to scan: all, 7d or a date (default: 1d)').argParser(since)],
  async run(call) {
    const { args, options } = call;
    const { dryRun = false } = options;
    checkGroupNames(args);
    const [patterns, typed] = partition(args, isPattern);
    const matches = patterns.length > 0 ? await askProvider(call, (client) => groupsMatching(client, patterns)) : [];
    const names = distinct([...typed, ...matches]);
    const groups = dryRun
      ? names.map((name) => ({ name, since: options.since ?? defaultSince() }))
      : await withStore(call, 'create', async (context) => {
          await requireOnServer(context, typed);
          return addGroups(context, names, options.since);
        });
    const lines = groups.map(
      (group) => `${dryRun ? 'Would scan' : 'Scanning'} ${group.name} from ${startOf(group.since)}.`,
    );
    return { json: { groups, dryRun }, text: [...lines, dryRun ? 'Nothing changed.' : 'Next: indexer run'].join('\n') };
  },
});
