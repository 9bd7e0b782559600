import { Option } from 'commander';
import { askProvider } from '../lib/cli/ask-provider.ts';
import { withStore } from '../lib/cli/context.ts';
import { table } from '../lib/cli/table.ts';
import { type Call, defineVerb, type Report } from '../lib/cli/verb.ts';
import { groupProgress, NO_GROUPS } from '../lib/db/groups.ts';
import type { Context } from '../lib/jobs/job.ts';
import { isPattern } from '../lib/operator/wildcards.ts';
import { formatCount, formatTime } from '../lib/units.ts';

async function remote(call: Call, pattern: string): Promise<Report> {
  const groups = await askProvider(call, (client) => client.listGroups(pattern));
  // A provider has a hundred thousand groups, which is too many for `table`.
  const line = (articles: string, name: string): string => `${articles.padStart(15)}  ${name}`;
  const lines = groups.map(({ name, low, high }) => line(formatCount(Math.max(0, high - low + 1)), name));
  const none = `The server has no group like ${pattern}.${isPattern(pattern) ? '' : ` Try "*${pattern}*".`}`;
  return { json: { groups }, text: lines.length > 0 ? [line('ARTICLES', 'GROUP'), ...lines].join('\n') : none };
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
  options: [new Option('--remote [pattern]', 'ask the server for its groups, such as "alt.binaries.*"').preset('*')],
  run: (call) => (call.options.remote ? remote(call, call.options.remote) : withStore(call, 'reading', scanned)),
});
