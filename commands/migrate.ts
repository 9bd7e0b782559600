import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { migrate, migrationFiles, migrationsDue } from '../lib/db/migrations.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { loadSettings } from '../lib/settings.ts';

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
    const text =
      files.length === 0
        ? `The store in ${store} is up to date.`
        : `${dryRun ? 'Would apply' : 'Applied'} ${files.join(', ')} to the store in ${store}.`;
    return { json: { store, migrations: files, dryRun }, text };
  },
});
