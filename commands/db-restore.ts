import { totalRows } from '../lib/backup/format.ts';
import { checkDump, checkTarget, restoreStore } from '../lib/backup/restore.ts';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { loadSettings } from '../lib/settings.ts';
import { formatTime, plural } from '../lib/units.ts';

export default defineVerb({
  writes: true,
  arguments: '<file>',
  async run(call) {
    const [file, settings] = [call.args[0]!, loadSettings(call.environment)];
    const { dryRun = false } = call.options;
    // First of all, so that a bad file does not even create a store.
    const manifest = await checkDump(file, call.signal);
    const store =
      dryRun && !storeMayExist(settings)
        ? settings.home
        : await withStore(call, 'any', async (context) => {
            await (dryRun ? checkTarget(context, manifest) : restoreStore(context, file, manifest));
            return context.engine.location;
          });
    const [{ schema, created, tables }, rows] = [manifest, totalRows(manifest)];
    const what = `${plural(rows, 'row')}, as of ${formatTime(Date.parse(created) / 1000)} UTC, to the store in ${store}`;
    return {
      json: { file, store, schema, created, rows, tables, dryRun },
      text: dryRun ? `${file} is sound. Would restore ${what}.` : `Restored ${what}. Next: indexer status`,
    };
  },
});
