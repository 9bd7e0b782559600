import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { since } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { addGroups, checkGroupNames, defaultSince } from '../lib/operator/groups.ts';
import { formatTime } from '../lib/units.ts';

const startOf = (time: number): string => (time === 0 ? 'the first article' : `${formatTime(time)} UTC`);

export default defineVerb<{ since?: number }>({
  writes: true,
  arguments: '<group...>',
  options: [new Option('--since <when>', 'how far back to scan: all, 7d or a date (default: 1d)').argParser(since)],
  async run(call) {
    const { args: names, options } = call;
    const { dryRun = false } = options;
    checkGroupNames(names);
    const groups = dryRun
      ? names.map((name) => ({ name, since: options.since ?? defaultSince() }))
      : await withStore(call, 'create', (context) => addGroups(context, names, options.since));
    const lines = groups.map(
      (group) => `${dryRun ? 'Would scan' : 'Scanning'} ${group.name} from ${startOf(group.since)}.`,
    );
    return { json: { groups, dryRun }, text: [...lines, dryRun ? 'Nothing changed.' : 'Next: indexer run'].join('\n') };
  },
});
