import chalk from 'chalk';
import type { Note, Outcome } from '../jobs/job.ts';
import { groupBy } from '../lists.ts';
import { formatBytes, formatCount, formatDuration } from '../units.ts';

/** Such as `1,204 probes · 312 named · 640 MB`. */
function tally({ done, unit, counts }: Outcome): string {
  const amounts = Object.entries(counts).map(([what, amount]) =>
    what === 'bytes' ? formatBytes(amount) : `${formatCount(amount)} ${what}`,
  );
  const singular = (text: string): string =>
    text.startsWith('1 ') ? text.replace(/(?<!sh|ss)s\b|(?<=sh)es\b/, '') : text;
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

function ending({ verb, stopped, reason, seconds }: Outcome): string {
  const took = `(${formatDuration(seconds)})`;
  return {
    idle: `Nothing left ${took}.`,
    limit: `Stopped at --limit ${took}. Work is left, and the next run goes on from here.`,
    time: `Stopped at --max-seconds ${took}. Work is left, and the next run goes on from here.`,
    paused: `${chalk.yellow('Paused')}: ${reason}. Work is left.`,
    busy: `Another ${verb} is still running.`,
  }[stopped];
}

/** What a job did or would do, why it stopped, and what to type next. */
export function describeOutcome(outcome: Outcome, dryRun: boolean): string {
  const { verb, stages, notes, stopped } = outcome;
  if (stopped === 'busy') return ending(outcome);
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
    `${ending(outcome)}${dryRun && active.length > 0 ? ` Apply: indexer ${verb}` : ''}`,
  ].filter((block) => block !== '');
  return blocks.join(blocks.length > 2 ? '\n\n' : '\n');
}
