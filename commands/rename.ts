import { Option } from 'commander';
import { currentId } from '../lib/catalog/current-id.ts';
import { change, withStore } from '../lib/cli/context.ts';
import { releaseId } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { UsageError } from '../lib/errors.ts';
import { rename } from '../lib/operator/rename.ts';
import { describeRenaming } from '../lib/reports/corrections.ts';

export default defineVerb<{ reject?: boolean; reset?: boolean }>({
  writes: true,
  arguments: '<id> [name...]',
  options: [
    new Option('--reject', 'the name in use is wrong: fall back on the next, and never use it again'),
    new Option('--reset', 'forget the names that were given and rejected'),
  ],
  run(call) {
    const { reject, reset, dryRun = false } = call.options;
    const [id, words] = [releaseId(call.args[0]!), call.args.slice(1)];
    if ([words.length > 0, reject, reset].filter(Boolean).length !== 1)
      throw new UsageError('Give one of a name, --reject and --reset');
    const flag = reject ? 'reject' : 'reset';
    const wanted = words.length > 0 ? { give: words.join(' ') } : flag;
    return withStore(call, 'current', async (context) => {
      const renaming = await change(context, async (batch) => rename(batch, await currentId(batch.trx, id), wanted));
      return { json: { ...renaming, dryRun }, text: describeRenaming(renaming, dryRun) };
    });
  },
});
