import { Option } from 'commander';
import { askProvider } from '../lib/cli/ask-provider.ts';
import { withStore } from '../lib/cli/context.ts';
import { since } from '../lib/cli/values.ts';
import { type Call, defineVerb } from '../lib/cli/verb.ts';
import { type Group, loadGroups } from '../lib/db/groups.ts';
import { storeVersion } from '../lib/db/migrations.ts';
import { storeMayExist } from '../lib/db/store.ts';
import { BusyError } from '../lib/errors.ts';
import { ServerFailure } from '../lib/nntp/errors.ts';
import { addGroups, checkGroupNames, groupsOnServer, planGroups } from '../lib/operator/groups.ts';
import { isPattern } from '../lib/operator/wildcards.ts';
import { loadSettings } from '../lib/settings.ts';
import { formatTime } from '../lib/units.ts';

/** A mistyped name is caught now if the server can be asked, and by the first scan if not. A pattern needs the server. */
async function namesMeant(call: Call): Promise<string[]> {
  const { args, environment, terminal } = call;
  checkGroupNames(args);
  const needsServer = args.some(isPattern);
  if (!needsServer && loadSettings(environment).providers.length === 0) return args;
  try {
    return await askProvider(call, (client) => groupsOnServer(client, args));
  } catch (error) {
    if (needsServer || !(error instanceof ServerFailure || error instanceof BusyError)) throw error;
    terminal.err(`The groups could not be checked. ${error.message}`);
    return args;
  }
}

/** For a dry run, which creates no store. */
async function knownGroups(call: Call): Promise<Group[]> {
  if (!storeMayExist(loadSettings(call.environment))) return [];
  return withStore(call, 'any', async (context) => ((await storeVersion(context)) > 0 ? loadGroups(context.db) : []));
}

const startOf = (time: number): string => (time === 0 ? 'the first article' : `${formatTime(time)} UTC`);

export default defineVerb<{ since?: number }>({
  writes: true,
  arguments: '<group...>',
  options: [new Option('--since <when>', 'how far back to scan: all, 7d or a date (default: 1d)').argParser(since)],
  async run(call) {
    const { dryRun = false, since: start } = call.options;
    const names = await namesMeant(call);
    const groups = dryRun
      ? planGroups(await knownGroups(call), names, start)
      : await withStore(call, 'create', (context) => addGroups(context, names, start));
    const lines = groups.map(
      (group) => `${dryRun ? 'Would scan' : 'Scanning'} ${group.name} from ${startOf(group.since)}.`,
    );
    return { json: { groups, dryRun }, text: [...lines, dryRun ? 'Nothing changed.' : 'Next: indexer run'].join('\n') };
  },
});
