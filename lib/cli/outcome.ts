import chalk from 'chalk';
import type { Context, Note, Outcome } from '../jobs/job.ts';
import { groupBy } from '../lists.ts';
import { formatBytes, formatCount, formatDuration } from '../units.ts';

/** What becomes of all of a job's items goes without saying. */
const AS_EXPECTED = ['settled', 'catalogued'];

/** Such as `1,204 probes · 312 named · 640 MB`. */
function tally({ done, unit, counts }: Outcome): string {
  const amounts = Object.entries(counts)
    .filter(([what, amount]) => amount !== done || !AS_EXPECTED.includes(what))
    .map(([what, amount]) => (what === 'bytes' ? formatBytes(amount) : `${formatCount(amount)} ${what}`));
  const singular = (text: string): string =>
    text.startsWith('1 ') ? text.replace(/(?<=[cs]h)es\b|(?<!s)s\b/, '') : text;
  return [`${formatCount(done)} ${unit}`, ...amounts].map(singular).join(' · ');
}

function sections(notes: Note[]): string[] {
  return [...groupBy(notes, ({ section }) => section as string | undefined)]
    .sort(([a], [b]) => Number(a !== undefined) - Number(b !== undefined))
    .map(([section, lines]) => {
      const texts = lines.map(({ text }) => text);
      if (section) return [chalk.bold(section), ...texts.map((text) => text.replace(/^/gm, '  '))].join('\n');
      return texts.join(texts.some((text) => text.includes('\n')) ? '\n\n' : '\n');
    });
}

function ending({ stopped, reason, seconds }: Outcome): string {
  const took = `(${formatDuration(seconds)})`;
  if (stopped === 'idle') return `Nothing left ${took}.`;
  if (stopped === 'paused') return `${chalk.yellow('Paused')}: ${reason}. Work is left.`;
  const option = stopped === 'limit' ? '--limit' : '--max-seconds';
  return `Stopped at ${option} ${took}. Work is left, and the next run goes on from here.`;
}

/** What a job did or would do, why it stopped, and what to type next. */
export function describeOutcome(outcome: Outcome, { dryRun, byHand }: Pick<Context, 'dryRun' | 'byHand'>): string {
  const { verb, stages, notes } = outcome;
  const apply = byHand ? 'the same without --dry-run' : `indexer ${verb}`;
  const isEmpty = ({ done, counts }: Outcome): boolean => done === 0 && Object.keys(counts).length === 0;
  const active = (stages ?? [outcome]).filter((stage) => !isEmpty(stage));
  const width = Math.max(0, ...active.map((stage) => stage.verb.length));
  const tallies = active.map((stage) => `${chalk.bold(stage.verb.padEnd(width))}  ${tally(stage)}`);
  const blocks = [
    [...(dryRun ? ['Dry run: nothing changed.'] : []), ...tallies].join('\n'),
    ...sections([
      ...notes,
      ...(stages ?? []).flatMap((stage) => stage.notes.map((note) => ({ section: stage.verb, ...note }))),
    ]),
    `${ending(outcome)}${dryRun && active.length > 0 ? ` Apply: ${apply}` : ''}`,
  ].filter((block) => block !== '');
  return blocks.join(blocks.length > 2 ? '\n\n' : '\n');
}
