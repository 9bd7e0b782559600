import chalk from 'chalk';
import type { Hidden } from '../db/tables/facts.ts';
import { partition, sumOf } from '../lists.ts';
import { MIN_COMPLETENESS } from '../releases/assess.ts';
import { shortSetId } from '../releases/sets.ts';
import type { Span } from '../releases/spans.ts';
import { formatBytes, formatCount, formatDuration, formatTime, plural } from '../units.ts';
import { columns, dotted, formatDate, labelled, paragraphs, percent } from './layout.ts';
import type { ClimbFacts, FileFacts, ProbeFacts, Story } from './story.ts';

/** Without --all, a list is cut here, so that a report fits on a screen or two. */
const SHORT_LIST = 8;

function shortened(lines: string[], limit: number): string[] {
  if (lines.length <= limit + 1) return lines;
  return [...lines.slice(0, limit), `and ${formatCount(lines.length - limit)} more (--all)`];
}

function whyUnnamed({ climb, nextTarget, encrypted }: Story): string {
  if (climb?.state === 'discarded') {
    const kind = climb.klass?.verdict === 'dropped' ? 'of its class' : 'from its poster or posting tool';
    return `it was discarded, since releases ${kind} hardly ever yield a name`;
  }
  if (nextTarget) return `it has no name yet, and waits for a probe (${nextTarget})`;
  return encrypted
    ? 'it is encrypted, and has no name'
    : 'it has no name, and nothing is left to probe; a merge or a twin may still name it';
}

function whyHidden(story: Story, hidden: Hidden): string {
  const { block } = story;
  return {
    blocked: `block ${block?.id} matches it (${block?.kind} ${block?.pattern})`,
    unsettled: 'it has not settled: more of it may still come',
    unnamed: whyUnnamed(story),
    unread: 'it is named, and waits for `name` to read its articles into the catalog',
    'no-payload': 'it has only sidecars, such as par2 or nfo files',
    encrypted: 'it is encrypted, and its password is not known',
    'by-hand': 'it was hidden by hand',
    withdrawn: 'its spot was withdrawn',
    program: "it is a program under a video's name",
    gone: 'too many of its articles are gone from every provider',
    unchecked: "it is from a stranger's NZB, and waits for `check`",
    incomplete: `it is less than ${percent(MIN_COMPLETENESS, 1)} complete`,
  }[hidden];
}

function classLines(climb: ClimbFacts | null): string[] {
  if (!climb?.klass) return [];
  const { description, verdict, names, climbs } = climb.klass;
  return [`${description}: ${verdict}, with ${formatCount(names)} of ${plural(climbs, 'climb')} named`];
}

function summary(story: Story): string[] {
  const { hidden, files, parts, expectedParts, postedFrom, postedUntil, posters } = story;
  const absent = expectedParts - sumOf(files, (file) => file.parts);
  return [
    `${chalk.bold(story.name ?? '(unnamed)')}  ${story.id}`,
    hidden ? `${chalk.yellow('Not listed')}: ${whyHidden(story, hidden)}` : chalk.green('Listed'),
    ...labelled('Size', dotted(formatBytes(story.bytes), plural(files.length, 'file'), story.encrypted && 'encrypted')),
    ...labelled(
      'Complete',
      dotted(
        `${percent(parts, expectedParts)} (${formatCount(parts)} of ${plural(expectedParts, 'part')})`,
        absent > 0 && `whole files are absent, with about ${plural(absent, 'part')}`,
      ),
    ),
    ...labelled(
      'Posted',
      dotted(
        `${formatTime(postedFrom)} UTC`,
        postedUntil > postedFrom && `within ${formatDuration(postedUntil - postedFrom)}`,
        story.groups.join(', '),
        posters.length === 1 ? posters[0]! : plural(posters.length, 'poster'),
      ),
    ),
    ...labelled('Subject', story.subject),
    ...labelled('Class', ...classLines(story.climb)),
  ];
}

const spanText = ([from, to]: Span): string => (from === to ? String(from) : `${from}–${to}`);

/** The files that lack something come first, so that a short list has them. */
function fileLines(files: FileFacts[], limit: number): string[] {
  const rows = partition(files, ({ missing }) => missing.length > 0)
    .flat()
    .map(({ name, subject, bytes, parts, missing }) => [
      name ?? subject,
      formatBytes(bytes),
      plural(parts, 'part'),
      missing.length > 0 ? `lacks ${shortened(missing.map(spanText), limit).join(', ')}` : '',
    ]);
  return shortened(columns(rows), limit);
}

function probeText({ target, file, part, bytes, outcome, kind, encrypted, setId, largestListed }: ProbeFacts): string {
  const found = dotted(
    outcome === 'read' ? formatBytes(bytes) : outcome,
    setId ? `par2 set ${shortSetId(setId)}` : kind !== 'other' && kind,
    largestListed && `lists ${largestListed}`,
    encrypted !== null && encrypted !== 'none' && `encrypted ${encrypted}`,
  );
  return `${target} ${file ?? 'file'} (${part}): ${found}`;
}

function timeline(events: [at: Date, words: string][]): string[] {
  return events.toSorted(([a], [b]) => a.getTime() - b.getTime()).map(([at, words]) => `${formatDate(at)}  ${words}`);
}

function history({ probes, merges, failures, listedAt }: Story, limit: number): string[] {
  const probed = timeline(probes.map((probe) => [probe.at, probeText(probe)]));
  const merged = timeline(
    merges.map(({ id, at, undoneAt, via, evidence, releases }) => [
      at,
      `merge ${id} via ${via}${undoneAt ? ', since undone' : ''}: ${plural(releases.length, 'release')} joined · ${evidence}`,
    ]),
  );
  const failed = timeline(
    failures.map(({ task, at, attempts, setAside, error }) => [
      at,
      `${task}, ${plural(attempts, 'time')}${setAside ? ', set aside' : ''}: ${error}`,
    ]),
  );
  return [
    ...labelled('Probes', ...shortened(probed, limit)),
    ...labelled('Merges', ...shortened(merged, limit)),
    ...labelled('Failed', ...shortened(failed, limit)),
    ...(listedAt ? labelled('Listed', formatDate(listedAt)) : []),
  ];
}

function nextSteps({ id, name, hidden, block, hasArticles, nextTarget, climb, merges, failures }: Story): string[] {
  const awaitsProbe = hidden === 'unnamed' && nextTarget !== null && climb?.state !== 'discarded';
  const steps: [wish: string, applies: boolean, command: string][] = [
    ['Go on', hidden === 'unsettled' || hidden === 'unread' || awaitsProbe, 'run'],
    ['Try again', failures.some(({ setAside }) => setAside), 'status --retry'],
    ['Unblock', block !== null, `rules:block --remove ${block?.id}`],
    ['NZB', hasArticles, `export ${id}`],
    ['Wrong merge', merges.some(({ undoneAt }) => !undoneAt), `unmerge ${id} --dry-run`],
    ['Wrong name', name !== null, `rename ${id} --reject`],
    ['Name it', name === null, `rename ${id} NAME`],
  ];
  return columns(steps.filter(([, applies]) => applies).map(([wish, , command]) => [wish, `indexer ${command}`]));
}

/** A release for people: how it stands and why, what has happened to it, and what to type next. */
export function describeStory(story: Story, { all }: { all: boolean }): string {
  const limit = all ? Infinity : SHORT_LIST;
  const names = columns(story.names.map(({ source, name, standing }) => [source, name, standing]));
  return paragraphs(
    summary(story),
    labelled('Names', ...shortened(names, limit)),
    labelled('Files', ...fileLines(story.files, limit)),
    history(story, limit),
    nextSteps(story),
  );
}
