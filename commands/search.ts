import { InvalidArgumentError, Option } from 'commander';
import { type Filter, type Found, type Hit, parseEpisode, sawOnlyNewest } from '../lib/catalog/filter.ts';
import { search } from '../lib/catalog/search.ts';
import { withStore } from '../lib/cli/context.ts';
import { table } from '../lib/cli/table.ts';
import { since, wholeNumber } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { HIDDEN_REASONS } from '../lib/db/tables/facts.ts';
import { UsageError } from '../lib/errors.ts';
import { hiddenLabel } from '../lib/reports/hidden.ts';
import { parseSize } from '../lib/settings.ts';
import { categoryName, parseCategory } from '../lib/titles/categories.ts';
import { formatBytes, formatCount, formatDuration, nowSeconds } from '../lib/units.ts';

interface SearchOptions extends Pick<Filter, 'season' | 'episode' | 'poster' | 'offset' | 'limit'> {
  without?: string[];
  category?: string[];
  group?: string[];
  since?: number;
  minSize?: number;
  maxSize?: number;
  hidden?: boolean;
  reason?: Filter['hidden'] | 'any';
  unnamed?: boolean;
}

const DEFAULT_LIMIT = 25;

/** For an option that takes a list with commas, and may be given again. */
const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((each) => each.trim()),
];

function refuse(advice: string): never {
  throw new InvalidArgumentError(advice);
}

const size = (text: string): number =>
  Number.isSafeInteger(parseSize(text)) ? parseSize(text) : refuse('Give a size such as 700MB.');
const count = (text: string): number => (/^\d{1,9}$/.test(text) ? Number(text) : refuse('Give a whole number.'));
const episode = (text: string): string =>
  parseEpisode(text) ?? refuse('Give a number, or a month and day such as 03/14.');

function filterOf(words: string[], options: SearchOptions): Filter {
  const { without = [], season, episode, poster, offset, limit, hidden, reason, unnamed } = options;
  if (episode !== undefined && season === undefined) throw new UsageError('--episode needs --season');
  return {
    text: [...words, ...without.map((word) => `!"${word.replaceAll('"', ' ')}"`)].join(' '),
    season,
    episode,
    categories: options.category?.map(parseCategory),
    groups: options.group,
    poster,
    postedSince: options.since,
    minBytes: options.minSize,
    maxBytes: options.maxSize,
    hidden: unnamed ? 'unnamed' : reason === 'any' ? 'only' : (reason ?? (hidden ? 'also' : undefined)),
    offset,
    limit,
  };
}

function asJson({ postedAt, categories, ...hit }: Hit): object {
  const [categoryId] = categories;
  return {
    ...hit,
    postedAt: new Date(postedAt * 1000),
    category: categoryName(categoryId!),
    categoryId,
    categoryIds: categories,
  };
}

const ONLY_NEWEST = 'Only the newest were looked through: `indexer show TEXT` looks further';

function describe(found: Found, { hidden, offset }: Filter): string {
  const { hits, total, capped } = found;
  if (hits.length === 0 && total > 0) return `There are only ${formatCount(total)}: lower --offset`;
  if (hits.length === 0 && capped) return `Nothing found. ${ONLY_NEWEST}`;
  if (hits.length === 0) return `Nothing found.${hidden ? '' : ' To see what is not listed too, add --hidden'}`;
  const rows = hits.map((hit) => [
    String(hit.id),
    hit.name ?? hit.alias ?? '(unnamed)',
    formatBytes(hit.bytes),
    formatDuration(Math.max(0, nowSeconds() - hit.postedAt)),
    categoryName(hit.categories[0]!),
    hit.hidden ? hiddenLabel(hit.hidden) : '',
  ]);
  const headings =
    hidden === 'unnamed'
      ? ['>ID', 'SUBJECT', '>SIZE', '>AGE']
      : ['>ID', 'NAME', '>SIZE', '>AGE', 'CATEGORY', ...(hidden ? ['HIDDEN'] : [])];
  const listing = table(
    headings,
    rows.map((row) => row.slice(0, headings.length)),
  );
  if (hits.length === total && !capped) return listing;
  if (sawOnlyNewest(found, offset)) return `${listing}\n\n${ONLY_NEWEST}`;
  const shown = `${offset ? 'A further' : 'The latest'} ${formatCount(hits.length)}`;
  return `${listing}\n\n${shown} of ${formatCount(total)}${capped ? ' or more' : ''}. Add a word, or raise --limit`;
}

export default defineVerb<SearchOptions>({
  arguments: '[words...]',
  options: [
    new Option('--without <words>', 'leave out names with any of these, as !word does').argParser(list),
    new Option('--season <number>', "this season, or a daily show's year").argParser(count),
    new Option('--episode <number>', "with --season: this episode, or a daily show's 03/14").argParser(episode),
    new Option('--category <names>', 'in any of these, such as TV, Movies/HD or 5070').argParser(list),
    new Option('--group <names>', 'posted to any of these newsgroups').argParser(list),
    new Option('--poster <words>', 'from a poster whose name or address has these words'),
    new Option('--since <when>', 'posted since then: an age such as 7d, or a date').argParser(since),
    new Option('--min-size <size>', 'at least this large, such as 700MB').argParser(size),
    new Option('--max-size <size>', 'at most this large').argParser(size),
    new Option('--hidden', 'also those that are not listed, with the reason'),
    new Option('--reason <reason>', 'only those that are hidden for this reason').choices(['any', ...HIDDEN_REASONS]),
    new Option('--unnamed', 'only the newest of those without a name, by their subjects').conflicts('reason'),
    new Option('--offset <count>', 'skip this many').argParser(count),
    new Option('--limit <count>', 'show this many').argParser(wholeNumber).default(DEFAULT_LIMIT),
  ],
  run(call) {
    const filter = filterOf(call.args, call.options);
    return withStore(call, 'reading', async ({ db }) => {
      const found = await search(db, filter);
      const { hits, total, capped } = found;
      return { json: { releases: hits.map(asJson), total, capped }, text: describe(found, filter) };
    });
  },
});
