import { change, withStore } from '../lib/cli/context.ts';
import { type Call, defineVerb } from '../lib/cli/verb.ts';
import { storeVersion } from '../lib/db/migrations.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { importBatch, importNzbs, nowhere, type Tally } from '../lib/intake/import.ts';
import { hiddenLabel } from '../lib/reports/hidden.ts';
import { loadSettings } from '../lib/settings.ts';
import { formatCount, plural } from '../lib/units.ts';

async function hasStore(call: Call): Promise<boolean> {
  return storeMayExist(loadSettings(call.environment)) && (await withStore(call, 'any', storeVersion)) > 0;
}

/** More hidden NZBs than this are only counted. `--json` has them all. */
const MAX_TOLD = 20;

function describeHidden({ hidden }: Tally, dryRun: boolean): string[] {
  const lines = hidden.slice(0, MAX_TOLD).map(({ path, reason }) => `  ${path}: ${hiddenLabel(reason)}`);
  if (hidden.length > MAX_TOLD) lines.push(`  and ${formatCount(hidden.length - MAX_TOLD)} more`);
  if (!hidden[0]) return [];
  const advice = dryRun
    ? []
    : [`\`indexer show ${hidden[0].release}\` says more, and \`indexer search --hidden\` finds them.`];
  return [`${formatCount(hidden.length)} not listed:`, ...lines, ...advice];
}

function describe(tally: Tally, dryRun: boolean): string {
  const { imported, completed, duplicate, passwords, refused } = tally;
  const tallies = [
    `${dryRun ? 'Would import' : 'Imported'} ${plural(imported, 'NZB')}`,
    completed > 0 && `${formatCount(completed)} more with articles that a release lacked`,
    duplicate > 0 && `${formatCount(duplicate)} already in the catalog`,
    passwords > 0 && `${plural(passwords, 'password')} added`,
    refused.length > 0 && `${formatCount(refused.length)} refused`,
  ];
  const next = imported > 0 ? ' Next: indexer search' : '';
  const ending = dryRun ? ' Nothing changed.' : next;
  return [`${tallies.filter(Boolean).join(' · ')}.${ending}`, ...describeHidden(tally, dryRun)].join('\n');
}

export default defineVerb({
  writes: true,
  arguments: '<file-or-folder...>',
  async run(call) {
    const { args: paths, signal, terminal } = call;
    const { dryRun = false } = call.options;
    const tally =
      dryRun && !(await hasStore(call))
        ? await importNzbs(paths, nowhere, { dryRun, signal, warn: terminal.err, progress: () => {} })
        : await withStore(call, 'create', (context) =>
            importNzbs(paths, (uploads) => change(context, (batch) => importBatch(batch, uploads)), context),
          );
    return { json: { ...tally, dryRun }, text: describe(tally, dryRun), exitCode: tally.refused.length > 0 ? 1 : 0 };
  },
});
