import { UNTRACED_SHRED } from '../../assemble/fate.ts';
import { table } from '../../cli/table.ts';
import type { GroupProgress } from '../../db/groups.ts';
import { formatCount, formatTime, plural } from '../../units.ts';
import { hiddenLabel } from '../hidden.ts';
import { labelled, paragraphs } from '../layout.ts';
import type { Lookup } from './find.ts';
import type { Gaps } from './gaps.ts';

const MAX_GROUPS = 8;

/** How far a search looked, where that was not to the end. */
export function searchReach({ stopped, looked, lowestId, matches }: Lookup): string[] {
  if (stopped === 'time')
    return [
      `Looked at the newest ${plural(looked, 'release')}, down to id ${lowestId}. For more, give it longer with --max-seconds.`,
    ];
  return stopped === 'enough' && matches.length > 1 ? ['These are the newest matches. There may be more.'] : [];
}

export function describeMatches(search: Lookup): string {
  const rows = search.matches.map(({ id, name, subject, postedAt, hidden }) => [
    String(id),
    formatTime(postedAt),
    hidden ? hiddenLabel(hidden) : 'listed',
    name ?? subject,
  ]);
  const pick = search.matches.find(({ hidden }) => !hidden) ?? search.matches[0]!;
  return paragraphs(
    [table(['>ID', 'POSTED (UTC)', 'STATE', 'NAME OR SUBJECT'], rows)],
    [...searchReach(search), `Pick one: indexer show ${pick.id}`],
  );
}

const articlesLeft = ({ newLeft, backfillLeft }: GroupProgress): number => newLeft + (backfillLeft ?? 0);

function coverage(group: GroupProgress): string {
  const { name, since, scannedUntil } = group;
  if (scannedUntil === null) return `${name} has not been scanned yet`;
  const left = articlesLeft(group);
  const period = `from ${since === 0 ? 'its start' : formatTime(since)} to ${formatTime(scannedUntil)} UTC`;
  return `${name} is scanned ${period}${left > 0 ? `, but for ${plural(left, 'article')}` : ''}`;
}

/** What most likely explains a miss, where something does. */
function likeliestCause({ stopped }: Lookup, { groups }: Gaps): string | null {
  if (groups.length === 0) return 'no group is being scanned';
  if (stopped === 'time') return 'the time ran out before the older releases';
  const unscanned = groups.find(({ scannedUntil }) => scannedUntil === null);
  if (unscanned) return coverage(unscanned);
  const unfinished = groups.find((group) => articlesLeft(group) > 0);
  return unfinished ? `${unfinished.name} has ${plural(articlesLeft(unfinished), 'article')} left to scan` : null;
}

function fateOf({ source, state, error }: NonNullable<Gaps['offer']>): string {
  const fate = {
    waiting: 'waits for `probe`',
    adult: 'waits for SPOTNET_ADULT=yes',
    missing: `is tried again later: ${error}`,
    done: error ? `was refused: ${error}` : 'was read, and speaks for no release',
  }[state];
  return `That is ${source === 'spot' ? 'a spot' : 'a posted NZB'}. It ${fate}.`;
}

/** That nothing was found, and what may be the cause. */
export function describeMiss(search: Lookup, gaps: Gaps): string {
  const { query, messageId, stopped, looked } = search;
  const { groups, droppedClasses, blocks, finishedDays, stretches, offer } = gaps;
  if (offer) return fateOf(offer);
  if (stretches.length > 0)
    return paragraphs(
      [
        `No release has ${JSON.stringify(query)}. Most likely it is a shred: an article that does not say which file it is of.`,
      ],
      labelled('Shreds', ...stretches.map(({ id, fate }) => `${fate} → indexer show ${id}`)),
    );
  const reach = stopped === 'end' ? [`Looked at every release (${formatCount(looked)}).`] : searchReach(search);
  const cause =
    likeliestCause(search, gaps) ?? 'it was not posted in what is scanned, or is hidden under a random name';
  const more =
    groups.length > MAX_GROUPS ? [`and ${formatCount(groups.length - MAX_GROUPS)} more: indexer groups:list`] : [];
  const causes: [label: string, applies: boolean, words: string][] = [
    ['Unnamed', messageId !== null, 'an unnamed release keeps only a few Message-IDs: try part of the subject'],
    ['Shreds', messageId !== null, UNTRACED_SHRED],
    ['Unnamed', messageId === null, 'its name may not have been found yet: indexer search --unnamed'],
    [
      'Dropped',
      droppedClasses.length > 0,
      'classes that hardly ever yield a name are not stored: indexer rules:classes --dry-run',
    ],
    ['Blocked', blocks.length > 0, 'posts that match a block are not stored: indexer rules:block --list'],
    ['Pruned', true, `a release that probing could not name is removed after ${plural(finishedDays, 'day')}`],
  ];
  return paragraphs(
    [`Nothing matches ${JSON.stringify(query)}. Most likely ${cause}.`, ...reach],
    [
      ...labelled(
        'Scanned',
        ...groups.slice(0, MAX_GROUPS).map(coverage),
        ...more,
        'for another group or an earlier start: indexer groups:add',
      ),
      ...causes.flatMap(([label, applies, words]) => (applies ? labelled(label, words) : [])),
    ],
  );
}
