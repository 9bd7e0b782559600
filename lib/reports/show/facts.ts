// A story in words, for the terminal and the page alike.
import type { Hidden, NameSource } from '../../db/tables/facts.ts';
import { distinct, groupBy, partition, sumOf } from '../../lists.ts';
import { isRepairable } from '../../releases/repair.ts';
import type { Span } from '../../releases/spans.ts';
import { formatBytes, formatCount, formatDuration, formatTime, plural } from '../../units.ts';
import { awaitsJob } from '../hidden.ts';
import { dotted, type Fact, formatDate, percent, saysSomething } from '../layout.ts';
import type { FileFacts } from './files.ts';
import type { CheckFacts, ClaimFacts, ClimbFacts, Story } from './story.ts';

export const headingOf = ({ name, stretch }: Story): string => name ?? (stretch ? '(shreds)' : '(unnamed)');

export const NAME_SOURCES: Record<NameSource, string> = {
  operator: 'the operator',
  import: 'an imported NZB',
  subject: 'its subject',
  par2: 'its par2 set',
  listing: "its archive's listing",
  yenc: 'its yEnc header',
  spot: 'a spot',
  nzb: 'a posted NZB',
  'video-title': "its video's title",
  label: 'a doubtful label',
  twin: 'a release with the same file',
};

function passwordText({ encrypted, hasPassword, isKnownOpen }: Story): string | false {
  if (hasPassword) return encrypted ? 'encrypted, and its password is known' : 'comes with a password';
  return encrypted ? 'encrypted' : isKnownOpen && 'not encrypted';
}

function completeText({ files, parts, expectedParts, repair }: Story): string {
  const absent = expectedParts - sumOf(files, (file) => file.parts);
  return dotted(
    `${percent(parts, expectedParts)} (${formatCount(parts)} of ${plural(expectedParts, 'part')})`,
    absent > 0 && `whole files are absent, with about ${plural(absent, 'part')}`,
    repair.damaged > 0 &&
      isRepairable(repair) &&
      `par2 can mend it, with ${repair.damaged} of its ${plural(repair.recovery, 'recovery slice')}`,
  );
}

function postedText({ postedFrom, postedUntil, groups, posters }: Story): string {
  return dotted(
    `${formatTime(postedFrom)} UTC`,
    postedUntil > postedFrom && `within ${formatDuration(postedUntil - postedFrom)}`,
    groups.join(', '),
    posters.length > 1 ? plural(posters.length, 'poster') : (posters[0] ?? null),
  );
}

const isNzb = ({ source }: ClaimFacts): boolean => source !== 'operator' && source !== 'twin';

function originText({ imported, claims }: Story): string {
  const nzbs = distinct(claims.filter(isNzb).map(({ source }) => NAME_SOURCES[source])).join(' and ');
  if (imported) return nzbs || NAME_SOURCES.import;
  return nzbs ? `scanned headers, and ${nzbs}` : 'scanned headers';
}

function checkText({ at, asked, missing, gone, dead }: CheckFacts): string {
  return dotted(
    `${formatDate(at)} UTC`,
    missing > 0 ? `${missing} of ${asked} sampled articles missing` : `all ${asked} sampled articles are there`,
    gone && 'gone',
    !gone && dead.length > 0 && 'an earlier posting is gone, and a repost is served',
  );
}

function byHand({ claims }: Story): string[] {
  const own = claims.filter(({ source }) => source === 'operator');
  const listed = own.find((claim) => claim.listed !== null)?.listed;
  const words = dotted(
    own.some(({ name }) => name !== null) && 'name',
    own.some(({ givesPassword }) => givesPassword) && 'password',
    own.some(({ category }) => category !== null) && 'category',
    listed !== undefined && `${listed ? 'listed' : 'hidden'}, whatever the rules say`,
  );
  return words ? [words] : [];
}

/** How releases like it have fared. It matters only while it waits for a probe, or where it never got one. */
function outlook(climb: ClimbFacts | null): string[] {
  if (!climb?.klass || !['waiting', 'spared', 'sampled', 'discarded'].includes(climb.state)) return [];
  const { description, verdict, names, climbs } = climb.klass;
  const record = `${formatCount(names)} of ${formatCount(climbs)} like it got a name`;
  const words = {
    unexplored: 'too few like it have been probed to tell whether that pays',
    open: record,
    dropped: `${record}, so only a sample of them is probed`,
  }[verdict];
  return [`${words} (${description})`];
}

export function storyFacts(story: Story): Fact[] {
  const posted: Fact = ['Posted', postedText(story)];
  if (story.stretch) return [posted];
  const facts: Fact[] = [
    ['Size', dotted(formatBytes(story.bytes), plural(story.files.length, 'file'), story.category, passwordText(story))],
    ['Complete', completeText(story)],
    ['Checked', ...(story.check ? [checkText(story.check)] : [])],
    posted,
    ['Subject', story.subject],
    ['From', originText(story)],
    ['By hand', ...byHand(story)],
    ['Outlook', ...outlook(story.climb)],
  ];
  return facts.filter(saysSomething);
}

/** Each name once, with all the sources that give it. */
export function namesToShow({ names }: Story): (Story['names'][number] & { sources: NameSource[] })[] {
  return [...groupBy(names, ({ name }) => name).values()].map((alike) => ({
    ...alike[0]!,
    sources: distinct(alike.map(({ source }) => source)),
  }));
}

/** A file with holes all through it would otherwise fill the screen. */
const MAX_SPANS = 8;

/** Such as `lacks 1, 4–5`; empty for a whole file. */
export function lacksText({ missing }: FileFacts, limit = MAX_SPANS): string {
  const spanText = ([from, to]: Span): string => (from === to ? String(from) : `${from}–${to}`);
  const more = missing.length > limit ? ' and more' : '';
  return missing.length > 0 ? `lacks ${missing.slice(0, limit).map(spanText).join(', ')}${more}` : '';
}

/** The files that lack something come first, so that a short list has them. */
export const filesToShow = ({ files }: Story): FileFacts[] =>
  partition(files, ({ missing }) => missing.length > 0).flat();

const MAY_BE_OF_USE: Hidden[] = ['incomplete', 'gone', 'program', 'withdrawn'];

/** What an operator may wish to do about it, and the command for each. */
export function nextSteps(story: Story): [wish: string, command: string][] {
  const { id, name, hidden, block, nextTarget, climb, merges, failures } = story;
  const awaitsProbe = hidden === 'unnamed' && nextTarget !== null && climb?.state !== 'discarded';
  const steps: [wish: string, applies: boolean, command: string][] = [
    ['Go on', awaitsJob(hidden) || awaitsProbe, 'run'],
    ['Try again', failures.some(({ setAside }) => setAside), 'status --retry'],
    ['Unblock', block !== null, `rules:block --remove ${block?.id}`],
    ['Give the password', hidden === 'encrypted', `edit ${id} --password PASSWORD`],
    ['Scan its other groups', hidden === 'incomplete' && story.groups.length > 1, 'groups:add GROUP --since WHEN'],
    ['Join its other part', hidden === 'incomplete', `edit ${id} --join ID`],
    ['Ask again', hidden === 'gone', `check ${id}`],
    ['List it anyway', hidden !== null && MAY_BE_OF_USE.includes(hidden), `edit ${id} --list`],
    ['Leave it to the rules', hidden === 'by-hand', `edit ${id} --by-rules`],
    ['NZB', story.hasArticles, `export ${id}`],
    ['Wrong merge', merges.some(({ undoneAt }) => !undoneAt), `unmerge ${id} --dry-run`],
    ['Wrong name', name !== null, `rename ${id} --reject`],
    ['Name it', name === null && !story.stretch, `rename ${id} NAME`],
    ['Hide it', hidden === null, `edit ${id} --hide`],
  ];
  return steps.filter(([, applies]) => applies).map(([wish, , command]) => [wish, `indexer ${command}`]);
}
