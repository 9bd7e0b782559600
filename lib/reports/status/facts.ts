// The status in words, for the terminal and the page alike.
import type { Hidden } from '../../db/tables/facts.ts';
import { minBy, sumOf } from '../../lists.ts';
import { DAY, formatBytes, formatCount, formatDuration, MINUTE } from '../../units.ts';
import { hiddenLabel } from '../hidden.ts';
import { dotted, type Fact, percent, saysSomething } from '../layout.ts';
import { HISTORY_DAYS } from './days.ts';
import { QUEUE_CAP } from './gauges.ts';
import { ARTICLE_KINDS, type GroupStatus } from './groups.ts';
import { nameYield, type ProviderStatus, recentProbes, type Status } from './status.ts';

/** A group that is scanned every few minutes is never further behind than this. */
const LIVE_SECONDS = 10 * MINUTE;

const ENDINGS: Record<string, string> = {
  limit: 'has work left',
  time: 'has work left',
  paused: 'is paused',
  failed: 'failed',
};

/** Such as `3 encrypted`, for each amount that is not 0. */
const counted = (amounts: [count: number, words: string][]): string[] =>
  amounts.flatMap(([count, words]) => (count > 0 ? `${formatCount(count)} ${words}` : []));

const ago = (seconds: number): string => (seconds < MINUTE ? 'just now' : `${formatDuration(Math.round(seconds))} ago`);

export function behindText({ behindSeconds }: GroupStatus): string {
  if (behindSeconds === null) return 'not scanned';
  return behindSeconds < LIVE_SECONDS ? 'live' : formatDuration(behindSeconds);
}

/** Such as `12% plain, 88% shredded`. */
export function madeOf({ articles }: GroupStatus): string {
  const all = sumOf(ARTICLE_KINDS, (kind) => articles[kind]);
  return ARTICLE_KINDS.flatMap((kind) => (articles[kind] > 0 ? `${percent(articles[kind], all)} ${kind}` : [])).join(
    ', ',
  );
}

export function usageText({ headerBytes, probeBytes, dailyBytes }: ProviderStatus): string {
  const spent = headerBytes + probeBytes;
  const parts = spent > 0 ? ` (headers ${formatBytes(headerBytes)}, articles ${formatBytes(probeBytes)})` : '';
  return `${formatBytes(spent)} of ${formatBytes(dailyBytes)} today${parts}`;
}

function jobLines({ jobs }: Status): string[] {
  const last = minBy(jobs, ({ agoSeconds }) => agoSeconds);
  if (!last) return [];
  const unfinished = jobs.filter(
    ({ verb, stopped, agoSeconds }) => stopped !== 'idle' && verb !== 'run' && agoSeconds < DAY,
  );
  return [
    `last ran ${ago(last.agoSeconds)}`,
    ...unfinished.map(
      ({ verb, stopped, agoSeconds, message }) =>
        `${verb} ${ENDINGS[stopped] ?? stopped} (${ago(agoSeconds)})${stopped === 'paused' ? `: ${message}` : ''}`,
    ),
  ];
}

export function setUpFacts(status: Status): Fact[] {
  const { store, providers } = status;
  const facts: Fact[] = [
    ['Store', dotted(`${store.kind}, ${store.location}`, formatBytes(store.bytes))],
    [
      providers.length > 1 ? 'Providers' : 'Provider',
      ...providers.map((provider) => dotted(provider.address, provider.outage && 'down', usageText(provider))),
      ...(providers.length === 0 ? ['none set'] : []),
    ],
    ['Jobs', ...jobLines(status)],
  ];
  return facts.filter(saysSomething);
}

/** How many releases of the catalog are hidden for each reason that applies to any. */
export function hiddenCounts({ catalog }: Status): [Hidden, number][] {
  const counts = Object.entries(catalog).filter(([state, count]) => state !== 'listed' && count > 0);
  return (counts as [Hidden, number][]).sort((a, b) => b[1] - a[1]);
}

function catalogText(status: Status): string {
  const reasons = counted(hiddenCounts(status).map(([why, count]) => [count, hiddenLabel(why)]));
  return dotted(
    `${formatCount(status.catalog.listed)} listed`,
    reasons.length > 0 && `not listed: ${reasons.join(', ')}`,
  );
}

function waitingText({ pending: { waiting, oldestSeconds }, days }: Status): string {
  const change = days.at(-1)!.pendingChange;
  if (waiting === 0) return '';
  return dotted(
    `${formatCount(waiting)} waiting for a probe`,
    change !== 0 && `${change > 0 ? '+' : ''}${formatCount(change)} today`,
    oldestSeconds !== null && `oldest ${formatDuration(Math.round(oldestSeconds))}`,
  );
}

function namingLines(status: Status): string[] {
  const { named, unnamed, unprobed, waiting, all } = nameYield(status);
  if (all === 0) return [];
  const rest = counted([
    [unnamed, 'probed in vain'],
    [unprobed, 'given up without a probe'],
    [waiting, 'waiting'],
  ]);
  const share = `${percent(named, all)} of unnamed releases got a name in ${HISTORY_DAYS} d (${formatCount(named)} of ${formatCount(all)})`;
  return [share, rest.length > 0 ? `the rest: ${rest.join(', ')}` : ''];
}

function probesText(status: Status): string {
  const { probes, missing } = recentProbes(status);
  const [{ named }, { droppedClasses }] = [nameYield(status), status.pending];
  return dotted(
    named > 0 && `${formatBytes(sumOf(status.days, (day) => day.probeBytes) / named)} fetched for each name`,
    missing > 0 && `${percent(missing, probes)} of articles missing`,
    droppedClasses > 0 &&
      `${droppedClasses} ${droppedClasses === 1 ? 'class' : 'classes'} of unnamed release not worth probing`,
  );
}

function spotsText({ days }: Status): string {
  const spots = counted([
    [sumOf(days, (day) => day.spotsTaken), 'taken'],
    [sumOf(days, (day) => day.spotsRefused), 'refused'],
  ]);
  return spots.length > 0 ? `${spots.join(', ')} in ${HISTORY_DAYS} d` : '';
}

function queuesText({ queues }: Status): string {
  return dotted(
    ...Object.entries(queues).map(
      ([verb, items]) => items > 0 && `${verb} ${formatCount(items)}${items === QUEUE_CAP ? '+' : ''}`,
    ),
  );
}

function putOffLines({ held }: Status): string[] {
  const lines = held.filter(({ needsPerson }) => !needsPerson).map(({ words }) => words);
  return lines.length > 0 ? [...lines, 'to try again at once: indexer status --retry'] : [];
}

export function stockFacts(status: Status): Fact[] {
  const facts: Fact[] = [
    ['Catalog', catalogText(status)],
    ['Unnamed', waitingText(status)],
    ['Naming', ...namingLines(status)],
    ['Probes', probesText(status)],
    ['Spots', spotsText(status)],
    ['To do', queuesText(status)],
    ['Upgrade', status.needsReadable ? 'old releases wait for the new rules: indexer readable --until-idle' : ''],
    ['Put off', ...putOffLines(status)],
  ];
  return facts.map(([label, ...lines]): Fact => [label, ...lines.filter(Boolean)]).filter(saysSomething);
}
