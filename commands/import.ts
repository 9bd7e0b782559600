import { withStore } from '../lib/cli/context.ts';
import { type Call, defineVerb } from '../lib/cli/verb.ts';
import { storeVersion } from '../lib/db/migrations.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { importNzbs, nowhere, type Tally } from '../lib/intake/import.ts';
import { storeUploads } from '../lib/intake/store.ts';
import { loadSettings } from '../lib/settings.ts';
import { formatCount, plural } from '../lib/units.ts';

async function hasStore(call: Call): Promise<boolean> {
  return storeMayExist(loadSettings(call.environment)) && (await withStore(call, 'any', storeVersion)) > 0;
}

function describe({ imported, completed, duplicate, refused }: Tally, dryRun: boolean): string {
  const tallies = [
    `${dryRun ? 'Would import' : 'Imported'} ${plural(imported, 'NZB')}`,
    completed > 0 && `${formatCount(completed)} more with articles that a release lacked`,
    duplicate > 0 && `${formatCount(duplicate)} already in the catalog`,
    refused.length > 0 && `${formatCount(refused.length)} refused`,
  ];
  const next = imported > 0 ? ' Next: indexer search' : '';
  const ending = dryRun ? ' Nothing changed.' : next;
  return `${tallies.filter(Boolean).join(' · ')}.${ending}`;
}

export default defineVerb({
  writes: true,
  arguments: '<file-or-folder...>',
  async run(call) {
    const { args: paths, signal, terminal } = call;
    const { dryRun = false } = call.options;
    const tally =
      dryRun && !(await hasStore(call))
        ? await importNzbs(paths, nowhere, { signal, warn: terminal.err, progress: () => {} })
        : await withStore(call, 'create', (context) =>
            importNzbs(paths, (uploads) => storeUploads(context, uploads), context),
          );
    return { json: { ...tally, dryRun }, text: describe(tally, dryRun), exitCode: tally.refused.length > 0 ? 1 : 0 };
  },
});
