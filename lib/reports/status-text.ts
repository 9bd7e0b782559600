import chalk from 'chalk';
import { QUEUE_CAP } from './gauges.ts';
import { table } from '../cli/table.ts';
import { CLASS_COUNT } from '../db/pending-class.ts';
import { sumOf } from '../lists.ts';
import { formatBytes, formatCount, formatDuration, MINUTE } from '../units.ts';
import type { Concern } from './concerns.ts';
import { dotted, labelled, paragraphs, percent } from './layout.ts';
import { type Day, type GroupStatus, HISTORY_DAYS, recentProbes, type Status } from './status.ts';

/** A group that is scanned every few minutes is never further behind than this. */
const LIVE_SECONDS = 10 * MINUTE;
const BARS = '▁▂▃▄▅▆▇█';

const ENDINGS: Record<string, string> = { idle: 'nothing left', limit: 'work left', time: 'work left' };

export function describeConcerns(concerns: Concern[]): string {
  if (concerns.length === 0) return chalk.green('Nothing needs you.');
  return [
    chalk.bold(concerns.length === 1 ? '1 thing needs you' : `${concerns.length} things need you`),
    ...concerns.map(({ problem, remedy }) => `  ${chalk.yellow('!')} ${problem}  → ${remedy}`),
  ].join('\n');
}

function setUpLines(status: Status): string[] {
  const { store, provider, dailyBytes, days } = status;
  const { headerBytes, probeBytes } = days.at(-1)!;
  const { probes, missing } = recentProbes(status);
  const spent = `${formatBytes(headerBytes + probeBytes)} of ${formatBytes(dailyBytes)}`;
  return [
    ...labelled('Store', dotted(`${store.kind}, ${store.location}`, formatBytes(store.bytes))),
    ...labelled(
      'Provider',
      dotted(provider ?? 'none set', probes > 0 && `${percent(missing, probes)} of articles missing`),
    ),
    ...labelled('Today', `${spent} (headers ${formatBytes(headerBytes)}, probes ${formatBytes(probeBytes)})`),
  ];
}

function behind({ behindSeconds }: GroupStatus): string {
  if (behindSeconds === null) return 'not scanned';
  return behindSeconds < LIVE_SECONDS ? 'live' : formatDuration(behindSeconds);
}

function groupTable({ groups }: Status): string[] {
  const rows = groups.map((group) => [
    group.name,
    behind(group),
    group.backfillLeft === null ? '?' : formatCount(group.backfillLeft),
    ...[group.headersToday, group.garbageToday, group.listedToday].map(formatCount),
  ]);
  return rows.length > 0
    ? [table(['GROUP', 'BEHIND', '>BACKFILL LEFT', '>HEADERS TODAY', '>GARBAGE', '>LISTED'], rows)]
    : [];
}

function jobTable({ jobs }: Status): string[] {
  const rows = jobs.map(({ verb, agoSeconds, stopped }) => [
    verb,
    `${formatDuration(Math.round(agoSeconds))} ago`,
    ENDINGS[stopped] ?? chalk.yellow(stopped),
  ]);
  return rows.length > 0 ? [table(['JOB', '>LAST RAN', 'ENDED'], rows)] : [];
}

/** The share of climbs named on each day, from the first that had any. A day without climbs is a gap. */
function sparkline(days: Day[]): string {
  const shares = days.map(({ climbs, names }) => (climbs > 0 ? Math.max(0, names) / climbs : null));
  const best = Math.max(...shares.map((share) => share ?? 0)) || 1;
  const bars = shares.map((share) => (share === null ? ' ' : BARS[Math.round((share / best) * (BARS.length - 1))]));
  return bars.join('').trimStart();
}

function yieldLine({ days, pending }: Status): string {
  const [climbs, names] = [sumOf(days, (day) => day.climbs), sumOf(days, (day) => day.names)];
  return dotted(
    climbs > 0
      ? `${percent(names, climbs)} named in ${HISTORY_DAYS} d ${sparkline(days)}`
      : 'no climb has ended lately',
    names > 0 && `${formatBytes(sumOf(days, (day) => day.probeBytes) / names)} a name`,
    `${pending.droppedClasses} of ${CLASS_COUNT} classes dropped`,
  );
}

function stockLines(status: Status): string[] {
  const { listed = 0, ...hidden } = status.catalog;
  const reasons = Object.entries(hidden).flatMap(([why, count]) => (count > 0 ? `${formatCount(count)} ${why}` : []));
  const queues = Object.entries(status.queues).map(
    ([verb, items]) => `${verb} ${formatCount(items)}${items === QUEUE_CAP ? '+' : ''}`,
  );
  const { waiting, oldestSeconds } = status.pending;
  const change = status.days.at(-1)!.pendingChange;
  return [
    ...labelled(
      'Catalog',
      dotted(`${formatCount(listed)} listed`, reasons.length > 0 && `hidden: ${reasons.join(', ')}`),
    ),
    ...labelled(
      'Pending',
      dotted(
        `${formatCount(waiting)} waiting`,
        change !== 0 && `${change > 0 ? '+' : ''}${formatCount(change)} today`,
        oldestSeconds !== null && `oldest ${formatDuration(Math.round(oldestSeconds))}`,
      ),
    ),
    ...labelled('Queues', dotted(...queues)),
    ...labelled('Probes', yieldLine(status)),
  ];
}

export function describeStatus(status: Status, concerns: Concern[]): string {
  return paragraphs(
    [describeConcerns(concerns)],
    setUpLines(status),
    groupTable(status),
    jobTable(status),
    stockLines(status),
  );
}
