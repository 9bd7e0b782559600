import { table } from '../cli/table.ts';
import type { GroupProgress } from '../db/groups.ts';
import { formatCount, formatTime, plural } from '../units.ts';
import type { Lookup } from './find.ts';
import type { Gaps } from './gaps.ts';
import { labelled, paragraphs } from './layout.ts';

/** How far a search looked, where that was not to the end. */
export function searchReach({ stopped, looked, lowestId, matches }: Lookup): string[] {
  if (stopped === 'time')
    return [
      `Looked at the newest ${plural(looked, 'release')}, down to id ${lowestId}. For more, raise --max-seconds.`,
    ];
  return stopped === 'enough' && matches.length > 1 ? ['These are the newest matches. There may be more.'] : [];
}

export function describeMatches(search: Lookup): string {
  const rows = search.matches.map(({ id, name, subject, postedAt }) => [
    String(id),
    formatTime(postedAt),
    name ?? subject,
  ]);
  return paragraphs(
    [table(['>ID', 'POSTED (UTC)', 'NAME OR SUBJECT'], rows)],
    [...searchReach(search), `Pick one: indexer show ${search.matches[0]!.id}`],
  );
}

function coverage({ name, since, scannedUntil, newLeft, backfillLeft }: GroupProgress): string {
  if (scannedUntil === null) return `${name} has not been scanned yet`;
  const left = newLeft + (backfillLeft ?? 0);
  const stretch = `from ${since === 0 ? 'its start' : formatTime(since)} to ${formatTime(scannedUntil)} UTC`;
  return `${name} is scanned ${stretch}${left > 0 ? `, but for ${plural(left, 'article')}` : ''}`;
}

/** That nothing was found, and what may be the cause. */
export function describeMiss(search: Lookup, { groups, droppedClasses, blocks, finishedDays }: Gaps): string {
  const { query, messageId, stopped, looked } = search;
  const reach = stopped === 'end' ? [`Looked at every release (${formatCount(looked)}).`] : searchReach(search);
  const causes: [label: string, applies: boolean, words: string][] = [
    ['Pending', messageId !== null, 'an unnamed release keeps only a few Message-IDs: try part of the subject'],
    ['Name', messageId === null, 'a name found inside the posts is in no subject: indexer search'],
    [
      'Garbage',
      droppedClasses.length > 0,
      'releases of dropped classes are not stored: indexer rules:classes --dry-run',
    ],
    ['Blocked', blocks.length > 0, 'posts that match a block are not stored: indexer rules:block --list'],
    ['Pruned', true, `a release that probing could not name is removed after ${plural(finishedDays, 'day')}`],
  ];
  return paragraphs(
    [`Nothing matches ${JSON.stringify(query)}.`, ...reach],
    [
      'What may be the cause:',
      ...labelled('Unscanned', ...groups.map(coverage), 'for another group or an earlier start: indexer groups:add'),
      ...causes.flatMap(([label, applies, words]) => (applies ? labelled(label, words) : [])),
    ],
  );
}
