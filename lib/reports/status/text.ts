import chalk from 'chalk';
import { table } from '../../cli/table.ts';
import { formatCount } from '../../units.ts';
import { labelled, paragraphs } from '../layout.ts';
import { type Concern, concernsHeading } from './concerns.ts';
import type { Day } from './days.ts';
import { behindText, madeOf, setUpFacts, stockFacts } from './facts.ts';
import type { GroupStatus } from './groups.ts';
import type { Status } from './status.ts';

const BARS = '▁▂▃▄▅▆▇█';

export function describeConcerns(concerns: Concern[]): string {
  if (concerns.length === 0) return chalk.green(`${concernsHeading(concerns)}.`);
  return [
    chalk.bold(concernsHeading(concerns)),
    ...concerns.map(({ problem, remedy }) => `  ${chalk.yellow('!')} ${problem}  → ${remedy}`),
  ].join('\n');
}

const GROUP_COLUMNS: [heading: string, cell: (group: GroupStatus) => string][] = [
  ['GROUP', ({ name }) => name],
  ['BEHIND', behindText],
  ['>BACKFILL LEFT', ({ backfillLeft }) => (backfillLeft === null ? '' : formatCount(backfillLeft))],
  ['>HEADERS TODAY', ({ headersToday }) => formatCount(headersToday)],
  ['>DROPPED', ({ garbageToday }) => formatCount(garbageToday)],
  ['>LISTED', ({ listedToday }) => formatCount(listedToday)],
  ['ARTICLES', madeOf],
];

function groupTable({ groups, groupCount }: Status): string[] {
  if (groups.length === 0) return [];
  const telling = GROUP_COLUMNS.filter(([, cell]) => groups.some((group) => !['', '0'].includes(cell(group))));
  const more = groupCount - groups.length;
  return [
    table(
      telling.map(([heading]) => heading),
      groups.map((group) => telling.map(([, cell]) => cell(group))),
    ),
    ...(more > 0 ? [`and ${formatCount(more)} more (--all)`] : []),
  ];
}

/** The names found on each day, from the first that had any. One day makes no line. */
function trend(days: Day[]): string[] {
  const best = Math.max(1, ...days.map(({ names }) => names));
  const bars = days.map(({ names }) => (names > 0 ? BARS[Math.round((names / best) * (BARS.length - 1))] : ' '));
  const line = bars.join('').trimStart();
  return line.length > 1 ? labelled('Trend', `${line}  names a day, up to ${formatCount(best)}`) : [];
}

export function describeStatus(status: Status, concerns: Concern[]): string {
  return paragraphs(
    [describeConcerns(concerns)],
    setUpFacts(status).flatMap((fact) => labelled(...fact)),
    groupTable(status),
    [...stockFacts(status).flatMap((fact) => labelled(...fact)), ...trend(status.days)],
  );
}
