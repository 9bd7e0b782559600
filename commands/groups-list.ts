import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { table } from '../lib/cli/table.ts';
import { defineVerb, type Report } from '../lib/cli/verb.ts';
import { groupProgress, NO_GROUPS } from '../lib/db/groups.ts';
import type { Context } from '../lib/jobs/job.ts';
import { askServer } from '../lib/provider/ask.ts';
import { formatCount, formatTime } from '../lib/units.ts';

async function remote(context: Context, pattern: string): Promise<Report> {
  const groups = await askServer(context, (client) => client.listGroups(pattern));
  const lines = groups.map(
    ({ name, low, high }) => `${formatCount(Math.max(0, high - low + 1)).padStart(15)}  ${name}`,
  );
  return {
    json: { groups },
    text:
      lines.length > 0 ? ['       ARTICLES  GROUP', ...lines].join('\n') : `The server has no group like ${pattern}.`,
  };
}

async function scanned({ db }: Context): Promise<Report> {
  const groups = await groupProgress(db);
  const rows = groups.map(({ name, since, scannedUntil, newLeft, backfillLeft }) => [
    name,
    since === 0 ? 'all' : formatTime(since),
    scannedUntil === null ? 'not yet' : formatTime(scannedUntil),
    formatCount(newLeft),
    backfillLeft === null ? '?' : formatCount(backfillLeft),
  ]);
  const headings = ['GROUP', 'SINCE', 'SCANNED UNTIL (UTC)', '>NEW LEFT', '>BACKFILL LEFT'];
  return {
    json: { groups },
    text: rows.length > 0 ? table(headings, rows) : NO_GROUPS,
  };
}

export default defineVerb<{ remote?: string }>({
  options: [new Option('--remote <pattern>', 'ask the server for its groups, such as "alt.binaries.*"')],
  run: (call) =>
    withStore(call, 'current', (context) =>
      call.options.remote ? remote(context, call.options.remote) : scanned(context),
    ),
});
