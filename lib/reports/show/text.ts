import chalk from 'chalk';
import { formatBytes, formatCount, plural } from '../../units.ts';
import { whyHidden } from '../hidden.ts';
import { columns, formatDate, labelled, paragraphs } from '../layout.ts';
import { eventsOf } from './events.ts';
import { filesToShow, headingOf, lacksText, namesToShow, nextSteps, storyFacts } from './facts.ts';
import type { ContentFacts } from './files.ts';
import type { Story } from './story.ts';

/** Without --all, a list is cut here, so that a report fits on a screen or two. */
const SHORT_LIST = 8;

function shortened(lines: string[], limit: number): string[] {
  if (lines.length <= limit + 1) return lines;
  return [...lines.slice(0, limit), `and ${formatCount(lines.length - limit)} more (--all)`];
}

function contentLines({ file, kind, largest, more }: ContentFacts): string[] {
  const rows = columns(largest.map(({ name, size }) => [name, formatBytes(size)]));
  return [
    `${file ?? 'a file'} (${kind}):`,
    ...[...rows, ...(more > 0 ? [`and ${formatCount(more)} more`] : [])].map((row) => `  ${row}`),
  ];
}

/** A release for people: how it stands and why, what has happened to it, and what to type next. */
export function describeStory(story: Story, { all }: { all?: boolean }): string {
  const limit = all ? Infinity : SHORT_LIST;
  const list = (label: string, lines: string[]): string[] => labelled(label, ...shortened(lines, limit));
  const cause = whyHidden(story);
  const files = filesToShow(story).map((file) => [
    file.name ?? file.subject,
    formatBytes(file.bytes),
    plural(file.parts, 'part'),
    lacksText(file, limit),
  ]);
  return paragraphs(
    [
      `${chalk.bold(headingOf(story))}  ${story.id}`,
      cause ? `${chalk.yellow('Not listed')}: ${cause}` : chalk.green('Listed'),
      ...storyFacts(story).flatMap((fact) => labelled(...fact)),
    ],
    list(
      'Names',
      columns(namesToShow(story).map(({ sources, name, standing }) => [sources.join(', '), name, standing])),
    ),
    list('Files', columns(files)),
    list('Inside', story.contents.flatMap(contentLines)),
    eventsOf(story).flatMap((events) =>
      list(
        events[0]!.kind,
        events.map(({ at, words }) => `${formatDate(at)}  ${words}`.trimEnd()),
      ),
    ),
    columns(nextSteps(story)),
  );
}
