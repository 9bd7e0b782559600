import { Option } from 'commander';
import { exportNzbs } from '../lib/catalog/export.ts';
import { withStore } from '../lib/cli/context.ts';
import { releaseId } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { UsageError } from '../lib/errors.ts';
import { plural } from '../lib/units.ts';

export default defineVerb<{ all?: boolean; hidden?: boolean; out: string }>({
  writes: true,
  arguments: '[id...]',
  options: [
    new Option('--all', 'every listed release'),
    new Option('--hidden', 'with --all: also those that are not listed'),
    new Option('--out <folder>', 'where to write them').default('.'),
  ],
  run(call) {
    const { all = false, hidden = false, out, dryRun = false } = call.options;
    const ids = call.args.map(releaseId);
    const hasIds = ids.length > 0;
    if (all === hasIds) throw new UsageError('Give either release ids or --all');
    return withStore(call, 'current', async (context) => {
      let exported = 0;
      const files: string[] = [];
      await exportNzbs(context, { ids, hidden }, out, (path) => {
        context.progress('export', ++exported, null);
        if (!all) files.push(path);
      });
      const text = [...files, `${dryRun ? 'Would write' : 'Wrote'} ${plural(exported, 'NZB')} to ${out}`].join('\n');
      return { json: { exported, folder: out, files, dryRun }, text };
    });
  },
});
