import { totalRows } from '../lib/backup/format.ts';
import { checkDump, checkTarget, restoreStore } from '../lib/backup/restore.ts';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { migrationFiles } from '../lib/db/migrations.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { UsageError } from '../lib/errors.ts';
import type { Context } from '../lib/jobs/job.ts';
import { loadSettings } from '../lib/settings.ts';
import { formatTime, plural } from '../lib/units.ts';

/** A backup is mostly tested beside the store that it is of, so that store's being full is no failure. */
async function obstacleIn(context: Context): Promise<string | null> {
  try {
    await checkTarget(context);
    return null;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

export default defineVerb({
  writes: true,
  arguments: '<file>',
  async run(call) {
    const [file, settings] = [call.args[0]!, loadSettings(call.environment)];
    const { dryRun = false } = call.options;
    // First of all, so that a bad file does not even create a store.
    const manifest = await checkDump(file, call.signal);
    const { store, obstacle } =
      dryRun && !storeMayExist(settings)
        ? { store: settings.home, obstacle: null }
        : await withStore(call, 'any', async (context) => {
            if (!dryRun) await restoreStore(context, file, manifest);
            return { store: context.engine.location, obstacle: dryRun ? await obstacleIn(context) : null };
          });
    const [{ schema, created, tables }, rows] = [manifest, totalRows(manifest)];
    const what = `${plural(rows, 'row')}, as of ${formatTime(Date.parse(created) / 1000)} UTC`;
    const plan = obstacle
      ? `It has ${what}.\nIt cannot be restored here. ${obstacle}`
      : `Would restore ${what}, to the store in ${store}.`;
    const isOld = schema < migrationFiles().length;
    const next = isOld ? 'indexer pending:classes --until-idle && indexer readable --until-idle' : 'indexer status';
    return {
      json: { file, store, schema, created, rows, tables, obstacle, dryRun },
      text: dryRun ? `${file} is sound. ${plan}` : `Restored ${what}, to the store in ${store}.\nNext: ${next}`,
    };
  },
});
