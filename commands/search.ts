import { Option } from 'commander';
import { categoryName } from '../lib/titles/categories.ts';
import type { Entry } from '../lib/derive/entries.ts';
import { type Found, MAX_QUERY_LENGTH, search } from '../lib/catalog/search.ts';
import { withStore } from '../lib/cli/context.ts';
import { table } from '../lib/cli/table.ts';
import { wholeNumber } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { UsageError } from '../lib/errors.ts';
import { formatBytes, formatCount, formatDuration, nowSeconds } from '../lib/units.ts';

const DEFAULT_LIMIT = 25;

function asJson({ release_id, name, bytes, posted_at, listed_at, category, hidden }: Entry): object {
  const times = { postedAt: new Date(posted_at * 1000), listedAt: listed_at };
  return { id: release_id, name, bytes, ...times, category: categoryName(category), categoryId: category, hidden };
}

function describe({ entries, total, capped }: Found, hidden: boolean): string {
  if (entries.length === 0) return `Nothing found.${hidden ? '' : ' To see what is not listed too, add --hidden'}`;
  const rows = entries.map((entry) => [
    String(entry.release_id),
    entry.name ?? '(unnamed)',
    formatBytes(entry.bytes),
    formatDuration(Math.max(0, nowSeconds() - entry.posted_at)),
    categoryName(entry.category),
    ...(hidden ? [entry.hidden ?? ''] : []),
  ]);
  const listing = table(['>ID', 'NAME', '>SIZE', '>AGE', 'CATEGORY', ...(hidden ? ['HIDDEN'] : [])], rows);
  if (entries.length === total) return listing;
  const all = `${formatCount(total)}${capped ? ' or more' : ''}`;
  return `${listing}\n\nThe newest ${formatCount(entries.length)} of ${all}. Add a word, or raise --limit`;
}

export default defineVerb<{ limit: number; hidden?: boolean }>({
  arguments: '[words...]',
  options: [
    new Option('--limit <count>', 'show this many').argParser(wholeNumber).default(DEFAULT_LIMIT),
    new Option('--hidden', 'also those that are not listed, with the reason'),
  ],
  run(call) {
    const { limit, hidden = false } = call.options;
    const text = call.args.join(' ');
    if (text.length > MAX_QUERY_LENGTH) throw new UsageError(`Search for ${MAX_QUERY_LENGTH} characters at most`);
    return withStore(call, 'current', async ({ db }) => {
      const found = await search(db, { text, limit, hidden });
      const { entries, total, capped } = found;
      return { json: { releases: entries.map(asJson), total, capped }, text: describe(found, hidden) };
    });
  },
});
