import { type DailyCounter, today } from '../db/counters.ts';
import type { Engine } from '../db/engine.ts';
import { groupProgress, type GroupProgress } from '../db/groups.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Context } from '../jobs/job.ts';
import { droppedAmong, loadClasses } from '../learning/records.ts';
import { partition, sumOf } from '../lists.ts';
import { hostAndPort } from '../nntp/address.ts';
import { loadUsage, type Usage } from '../provider/usage.ts';
import { nowSeconds } from '../units.ts';
import { type Queue, readGauges, secondsSince } from './gauges.ts';

export const HISTORY_DAYS = 14;

export interface GroupStatus extends GroupProgress {
  behindSeconds: number | null;
  headersToday: number;
  /** Posts that are no binaries, or could not be read. */
  skippedToday: number;
  /** Releases of dropped classes. */
  garbageToday: number;
  listedToday: number;
}

export interface JobStatus extends Omit<Row<'job_runs'>, 'ended_at'> {
  agoSeconds: number;
}

/** What happened on one day, in UTC. */
export interface Day {
  headers: number;
  headerBytes: number;
  probes: number;
  probeBytes: number;
  missing: number;
  climbs: number;
  names: number;
  pendingChange: number;
}

export interface Status {
  store: Pick<Engine, 'kind' | 'location'> & { bytes: number };
  provider: string | null;
  dailyBytes: number;
  groups: GroupStatus[];
  jobs: JobStatus[];
  /** What waits for each job. The probe's queue is that of the catalog; the rest is `pending`. */
  queues: Record<Queue, number>;
  /** How many releases are `listed`, and how many hidden for each reason. */
  catalog: Record<string, number>;
  pending: { waiting: number; oldestSeconds: number | null; droppedClasses: number };
  /** Oldest first, ending with today. */
  days: Day[];
  setAside: number;
}

type Counted = Row<'counters'>[];

function total(counters: Counted, day: number, name: DailyCounter, groupId?: number): number {
  const own = counters.filter((row) => row.day === day && row.name === name);
  return sumOf(own, (row) => (groupId === undefined || row.group_id === groupId ? row.value : 0));
}

function dayOf(counters: Counted, usage: Usage[], day: number): Day {
  const [headers, probes] = partition(
    usage.filter((row) => row.day === day),
    ({ purpose }) => purpose === 'headers' || purpose === 'backfill',
  );
  const of = (name: DailyCounter): number => total(counters, day, name);
  return {
    headers: of('headers'),
    headerBytes: sumOf(headers, ({ bytes }) => bytes),
    probes: of('probes'),
    probeBytes: sumOf(probes, ({ bytes }) => bytes),
    missing: of('missing'),
    climbs: of('climbs'),
    names: of('names'),
    pendingChange: of('pending'),
  };
}

async function catalogTotals(db: Db): Promise<Status['catalog']> {
  const rows = await db.selectFrom('counters').selectAll().where('day', '=', 0).orderBy('name').execute();
  const totals = rows.flatMap(({ name, value }) => {
    const [subject, state] = name.split(':');
    return subject === 'catalog' ? [[state!, value] as const] : [];
  });
  return { listed: 0, ...Object.fromEntries(totals) };
}

function loadJobs(db: Db): Promise<JobStatus[]> {
  return db
    .selectFrom('job_runs')
    .select((eb) => [
      'verb',
      'seconds',
      'done',
      'stopped',
      'message',
      secondsSince(eb.ref('ended_at')).as('agoSeconds'),
    ])
    .orderBy('verb')
    .execute();
}

/** How things stand, from stored counters and bounded look-ups: it takes as long for a large store as for a small one. */
export async function loadStatus({ db, engine, settings }: Context): Promise<Status> {
  const day = today();
  const firstDay = day - HISTORY_DAYS + 1;
  const counters = await db.selectFrom('counters').selectAll().where('day', '>=', firstDay).execute();
  const { setAside, oldestSeconds, bytes, ...queues } = await readGauges(db);
  const classes = await loadClasses(db);
  const usage = await loadUsage(db, firstDay);
  const [first] = settings.providers;
  return {
    store: { kind: engine.kind, location: engine.location, bytes },
    provider: first ? hostAndPort(first.server) : null,
    dailyBytes: sumOf(settings.providers, ({ dailyBytes }) => dailyBytes),
    groups: (await groupProgress(db)).map((group) => ({
      ...group,
      behindSeconds: group.scannedUntil === null ? null : Math.max(0, nowSeconds() - group.scannedUntil),
      headersToday: total(counters, day, 'headers', group.id),
      skippedToday: total(counters, day, 'skipped', group.id),
      garbageToday: total(counters, day, 'garbage', group.id),
      listedToday: total(counters, day, 'listed', group.id),
    })),
    jobs: await loadJobs(db),
    queues,
    catalog: await catalogTotals(db),
    pending: {
      waiting: sumOf(classes, ({ waiting }) => waiting),
      oldestSeconds,
      droppedClasses: droppedAmong(classes).length,
    },
    days: Array.from({ length: HISTORY_DAYS }, (_, index) => dayOf(counters, usage, firstDay + index)),
    setAside,
  };
}

/** The probes of today and yesterday, so that the figure does not start from nothing at midnight. */
export function recentProbes({ days }: Status): Pick<Day, 'probes' | 'missing'> {
  const recent = days.slice(-2);
  return { probes: sumOf(recent, ({ probes }) => probes), missing: sumOf(recent, ({ missing }) => missing) };
}
