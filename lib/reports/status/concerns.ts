import { groupBy } from '../../lists.ts';
import { isAboutAllowance, OutOfAllowance } from '../../provider/allowance.ts';
import { DAY, formatCount, formatDuration, HOUR, MINUTE, plural } from '../../units.ts';
import { formatDate, percent } from '../layout.ts';
import { isLagging } from './groups.ts';
import { recentProbes, type Status } from './status.ts';

/** Something that needs a person. */
export interface Concern {
  problem: string;
  remedy: string;
}

/** Jobs run every few minutes, and `prune` at least daily. */
const MAX_JOB_PAUSE = HOUR;
const MAX_PRUNE_PAUSE_DAYS = 2;
/** An older failure is of a verb that was run once by hand, or shows as a job that is overdue. */
const FAILURE_MEMORY = DAY;
/** More groups than this that are behind have one cause, and are told of once. */
const MAX_LAGGING_TOLD = 3;
/** A provider's hiccup is over before a person could act on it. */
const MAX_OUTAGE = 15 * MINUTE;
/** A good provider lacks a few articles in a hundred. Fewer probes than this prove nothing. */
const MAX_MISSING_SHARE = 0.2;
const MIN_PROBES = 100;

/** The jobs that have work, each with how long it may go without running. A job without work need never run. */
function expectedJobs({ groupCount, queues, pending, days }: Status): [verb: string, maxPause: number][] {
  const work = { scan: groupCount, ...queues, probe: queues.probe + pending.waiting };
  const frequent = Object.entries(work).flatMap(([verb, items]): [string, number][] =>
    items > 0 ? [[verb, MAX_JOB_PAUSE]] : [],
  );
  const hasAged = days.slice(0, -1 - MAX_PRUNE_PAUSE_DAYS).some(({ headers }) => headers > 0);
  return hasAged && groupCount > 0 ? [...frequent, ['prune', MAX_PRUNE_PAUSE_DAYS * DAY]] : frequent;
}

function overdueJobs(status: Status): Concern[] {
  const overdue = expectedJobs(status).flatMap(([verb, maxPause]) => {
    // A job that an upgrade has added gets its first turn in the next `run`.
    const last = status.jobs.find((job) => job.verb === verb) ?? status.jobs.find((job) => job.verb === 'run');
    if (!last) return [{ verb, when: 'never ran' }];
    return last.agoSeconds > maxPause ? [{ verb, when: `last ran ${formatDuration(last.agoSeconds)} ago` }] : [];
  });
  return [...groupBy(overdue, ({ when }) => when)].map(([when, jobs]) => ({
    problem: `${jobs.map(({ verb }) => verb).join(', ')} ${when}`,
    remedy: 'is cron running? See crontab.example, or try: indexer run',
  }));
}

/** One outage fails several jobs in the same words, and is told once. */
function failedJobs({ jobs }: Status): Concern[] {
  const failed = jobs.filter(({ stopped, agoSeconds }) => stopped === 'failed' && agoSeconds < FAILURE_MEMORY);
  return [...groupBy(failed, ({ message }) => message)].map(([message, alike]) => ({
    problem: `${alike.map(({ verb }) => verb).join(', ')} failed: ${message}`,
    remedy: 'indexer doctor',
  }));
}

/** Jobs are meant to use their share of the allowance up. It is only when new headers go unread that posts are missed. */
function pausedJobs({ jobs }: Pick<Status, 'jobs'>): Concern[] {
  return jobs.flatMap(({ verb, stopped, message, agoSeconds }) => {
    if (stopped !== 'paused' || verb === 'run' || agoSeconds > MAX_JOB_PAUSE) return [];
    const problem = `${verb} is paused: ${message}`;
    if (!isAboutAllowance(message)) return { problem, remedy: 'indexer doctor' };
    const missesPosts = verb === 'scan' && message === new OutOfAllowance('headers').message;
    return missesPosts ? { problem, remedy: 'raise that setting, or scan fewer groups' } : [];
  });
}

function laggingScan({ jobs, groups, laggingCount }: Status): Concern[] {
  const scan = jobs.find(({ verb }) => verb === 'scan');
  // A scan that does not run, or is paused, is told of already, and explains any lag.
  if (!scan || scan.stopped === 'failed' || scan.agoSeconds > MAX_JOB_PAUSE || pausedJobs({ jobs: [scan] }).length > 0)
    return [];
  const lagging = groups
    .filter(isLagging)
    .map(({ name, behindSeconds }) => `${name} is ${formatDuration(behindSeconds!)} behind`);
  const problems = laggingCount > MAX_LAGGING_TOLD ? [`${formatCount(laggingCount)} groups are far behind`] : lagging;
  return problems.map((problem) => ({ problem, remedy: 'indexer scan --until-idle' }));
}

/** The first provider's outage fails `scan`, and is told with that. A further one's fails no job. */
function downProviders({ providers }: Status): Concern[] {
  return providers.flatMap(({ number, address, outage }) => {
    if (number === 1 || !outage || Date.now() - +outage.since < MAX_OUTAGE * 1000) return [];
    return {
      problem: `${address} has been down since ${formatDate(outage.since)} UTC: ${outage.error}`,
      remedy: 'indexer doctor',
    };
  });
}

export function concernsHeading({ length }: Concern[]): string {
  if (length === 0) return 'Nothing needs you';
  return length === 1 ? '1 thing needs you' : `${length} things need you`;
}

export function concernsOf(status: Status): Concern[] {
  const { groupCount, catalog, setAside } = status;
  const { probes, missing } = recentProbes(status);
  const concerns = [
    ...failedJobs(status),
    ...overdueJobs(status),
    ...pausedJobs(status),
    ...laggingScan(status),
    ...downProviders(status),
  ];
  if (groupCount === 0 && Object.values(catalog).every((releases) => releases === 0))
    concerns.push({ problem: 'no group is being scanned', remedy: 'indexer groups:add GROUP' });
  if (probes >= MIN_PROBES && missing > MAX_MISSING_SHARE * probes)
    concerns.push({
      problem: `${percent(missing, probes)} of probed articles are missing`,
      remedy: "check the provider's retention",
    });
  if (setAside > 0)
    concerns.push({ problem: `${plural(setAside, 'item')} set aside`, remedy: 'indexer status --errors' });
  for (const { words, needsPerson } of status.held) {
    if (needsPerson) concerns.push({ problem: words, remedy: 'indexer status --retry' });
  }
  return concerns;
}
