import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { migrate, migrationFiles, migrationsDue } from '../lib/db/migrations.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { loadSettings } from '../lib/settings.ts';
import { plural } from '../lib/units.ts';

function describe(store: string, files: string[], dryRun: boolean): string {
  if (files.length === 0) return `The store in ${store} is up to date.`;
  if (files.length === migrationFiles().length) return `${dryRun ? 'Would create' : 'Created'} a store in ${store}.`;
  const what = `the store in ${store} (${plural(files.length, 'migration')}).`;
  if (dryRun) return `Would upgrade ${what}`;
  return `Upgraded ${what}\nNext: indexer pending:classes --until-idle, then indexer readable --until-idle`;
}

export default defineVerb({
  writes: true,
  options: [new Option('--until-idle', 'as for the other backfills; it always runs to the end')],
  async run(call) {
    const { dryRun = false } = call.options;
    const settings = loadSettings(call.environment);
    const [store, files] =
      dryRun && !storeMayExist(settings)
        ? [settings.home, migrationFiles()]
        : await withStore(
            call,
            'any',
            async (context) => [context.engine.location, await (dryRun ? migrationsDue : migrate)(context)] as const,
          );
    return { json: { store, migrations: files, dryRun }, text: describe(store, files, dryRun) };
  },
});
