import { dumpStore } from '../lib/backup/dump.ts';
import { totalRows } from '../lib/backup/format.ts';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { noStore, storeMayExist } from '../lib/db/store.ts';
import { loadSettings } from '../lib/settings.ts';
import { formatBytes, plural } from '../lib/units.ts';

export default defineVerb({
  writes: true,
  arguments: '<file>',
  run(call) {
    const [file, settings] = [call.args[0]!, loadSettings(call.environment)];
    if (!storeMayExist(settings)) throw noStore(settings.home);
    // Any schema will do: the time for a backup is before `migrate`.
    return withStore(call, 'any', async (context) => {
      const { manifest, bytes } = await dumpStore(context, file);
      const [{ schema, tables }, rows] = [manifest, totalRows(manifest)];
      const what = `${plural(rows, 'row')} of the store in ${context.engine.location} to ${file}`;
      return {
        json: { file, bytes, schema, rows, tables, dryRun: context.dryRun },
        text: bytes === null ? `Would dump ${what}.` : `Dumped ${what} (${formatBytes(bytes)}, verified).`,
      };
    });
  },
});
