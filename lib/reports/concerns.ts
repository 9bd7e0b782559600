import { groupBy } from '../lists.ts';
import { DAY, formatDuration, HOUR, plural } from '../units.ts';
import { percent } from './layout.ts';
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
/** A burst of posts puts a group behind for a while; this is more than a burst. */
const MAX_BEHIND = 6 * HOUR;
/** A good provider lacks a few articles in a hundred. Fewer probes than this prove nothing. */
const MAX_MISSING_SHARE = 0.2;
const MIN_PROBES = 100;

/** The jobs that have work, each with how long it may go without running. A job without work need never run. */
function expectedJobs({ groups, queues, pending, days }: Status): [verb: string, maxPause: number][] {
  const work = { scan: groups.length, ...queues, probe: queues.probe + pending.waiting };
  const frequent = Object.entries(work).flatMap(([verb, items]): [string, number][] =>
    items > 0 ? [[verb, MAX_JOB_PAUSE]] : [],
  );
  const hasAged = days.slice(0, -1 - MAX_PRUNE_PAUSE_DAYS).some(({ headers }) => headers > 0);
  return hasAged && groups.length > 0 ? [...frequent, ['prune', MAX_PRUNE_PAUSE_DAYS * DAY]] : frequent;
}

function overdueJobs(status: Status): Concern[] {
  const overdue = expectedJobs(status).flatMap(([verb, maxPause]) => {
    const last = status.jobs.find((job) => job.verb === verb);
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

/** Probing is meant to use the allowance up. It is only when scanning stops that posts go unseen. */
function laggingScan({ jobs, groups }: Status): Concern[] {
  const scan = jobs.find(({ verb }) => verb === 'scan');
  // A scan that does not run is told of already, and explains any lag.
  if (!scan || groups.length === 0 || scan.stopped === 'failed' || scan.agoSeconds > MAX_JOB_PAUSE) return [];
  if (scan.stopped === 'paused')
    return [{ problem: `scan is paused: ${scan.message}`, remedy: 'make room, or change that setting' }];
  return groups
    .filter(({ behindSeconds }) => (behindSeconds ?? 0) > MAX_BEHIND)
    .map(({ name, behindSeconds }) => ({
      problem: `${name} is ${formatDuration(behindSeconds!)} behind`,
      remedy: 'indexer scan --until-idle',
    }));
}

export function concernsOf(status: Status): Concern[] {
  const { groups, catalog, setAside } = status;
  const { probes, missing } = recentProbes(status);
  const concerns = [...failedJobs(status), ...overdueJobs(status), ...laggingScan(status)];
  if (groups.length === 0 && Object.values(catalog).every((releases) => releases === 0))
    concerns.push({ problem: 'no group is being scanned', remedy: 'indexer groups:add GROUP' });
  if (probes >= MIN_PROBES && missing > MAX_MISSING_SHARE * probes)
    concerns.push({
      problem: `${percent(missing, probes)} of probed articles are missing`,
      remedy: "check the provider's retention",
    });
  if (setAside > 0)
    concerns.push({ problem: `${plural(setAside, 'item')} set aside`, remedy: 'indexer status --errors' });
  return concerns;
}
