import { Option } from 'commander';
import { currentId } from '../lib/catalog/current-id.ts';
import { change, withStore } from '../lib/cli/context.ts';
import { releaseId } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { UsageError } from '../lib/errors.ts';
import { rename, type Renaming } from '../lib/operator/rename.ts';
import type { Naming } from '../lib/releases/naming.ts';
import { standing } from '../lib/reports/edit-text.ts';

const withSource = (naming: Naming | null): string => (naming ? `${naming.name}  (${naming.source})` : '(unnamed)');

function describe({ id, before, after, hidden }: Renaming, dryRun: boolean): string {
  return [
    ...(dryRun ? ['Dry run: nothing changed.'] : []),
    `Release ${id}`,
    `  was  ${withSource(before)}`,
    `  now  ${withSource(after)}`,
    standing(id, hidden),
  ].join('\n');
}

export default defineVerb<{ reject?: boolean; reset?: boolean }>({
  writes: true,
  arguments: '<id> [name]',
  options: [
    new Option('--reject', 'the name in use is wrong: fall back on the next, and never use it again'),
    new Option('--reset', 'forget the names that were given and rejected'),
  ],
  run(call) {
    const { reject, reset, dryRun = false } = call.options;
    const [id, name] = [releaseId(call.args[0]!), call.args[1]];
    if ([name, reject, reset].filter((given) => given !== undefined).length !== 1)
      throw new UsageError('Give one of a name, --reject and --reset');
    const flag = reject ? 'reject' : 'reset';
    const wish = name === undefined ? flag : { give: name };
    return withStore(call, 'current', async (context) => {
      const renaming = await change(context, async (batch) => rename(batch, await currentId(batch.trx, id), wish));
      return { json: { ...renaming, dryRun }, text: describe(renaming, dryRun) };
    });
  },
});
