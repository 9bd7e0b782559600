import { today } from '../../db/counters.ts';
import type { Engine } from '../../db/engine.ts';
import { recall } from '../../db/memos.ts';
import type { Db, Row } from '../../db/schema.ts';
import type { Hidden } from '../../db/tables/facts.ts';
import type { Context } from '../../jobs/job.ts';
import { droppedAmong, loadClasses } from '../../learning/records.ts';
import { sumOf } from '../../lists.ts';
import { hostAndPort } from '../../nntp/address.ts';
import { loadOutages } from '../../provider/outages.ts';
import { loadUsage, type Usage } from '../../provider/usage.ts';
import { TERMS_VERSION } from '../../titles/search-terms.ts';
import { bytesOf, type Day, historyDays, loadDays } from './days.ts';
import { type Queue, readGauges, secondsSince } from './gauges.ts';
import { type Groups, type GroupWindow, loadGroupStatus } from './groups.ts';
import { type HeldWork, loadHeld } from './held.ts';

export interface JobStatus extends Omit<Row<'job_runs'>, 'ended_at'> {
  agoSeconds: number;
}

/** A provider, and what has been fetched from it today. */
export interface ProviderStatus extends Pick<Day, 'headerBytes' | 'probeBytes'> {
  number: number;
  address: string;
  dailyBytes: number;
  /** Null unless it failed when it was last used. */
  outage: { since: Date; error: string } | null;
}

export interface Status extends Groups {
  store: Pick<Engine, 'kind' | 'location'> & { bytes: number };
  /** The address of the first. */
  provider: string | null;
  providers: ProviderStatus[];
  /** Of all providers together. */
  dailyBytes: number;
  jobs: JobStatus[];
  /** What waits for each job. The probe's queue is that of the catalog; the rest is `pending`. */
  queues: Record<Queue, number>;
  /** How many releases are `listed`, and how many hidden for each reason. */
  catalog: Partial<Record<Hidden, number>> & { listed: number };
  pending: { waiting: number; oldestSeconds: number | null; droppedClasses: number };
  /** Oldest first, ending with today. */
  days: Day[];
  /** The items that have failed too often. */
  setAside: number;
  held: HeldWork[];
  /** Stored releases are still as an earlier version's rules left them. */
  needsReadable: boolean;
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
    .select(['verb', 'seconds', 'done', 'stopped', 'message'])
    .select((eb) => secondsSince(eb.ref('ended_at')).as('agoSeconds'))
    .orderBy('verb')
    .execute();
}

/** Other jobs bring a few releases up to date in passing, so one is too few to go by. */
const OLDEST_RELEASES = 100;

/** `readable` goes from the oldest release to the newest, and remembers its place until it is through. */
async function needsReadable(db: Db): Promise<boolean> {
  const oldest = await db
    .selectFrom('catalog')
    .select('terms_version')
    .orderBy('release_id')
    .limit(OLDEST_RELEASES)
    .execute();
  return oldest.some(({ terms_version }) => terms_version < TERMS_VERSION) || (await recall(db, 'readable')) !== null;
}

export async function loadProviders({ db, settings }: Context, usage: Usage[]): Promise<ProviderStatus[]> {
  const outages = await loadOutages(db);
  return settings.providers.map(({ number, server, dailyBytes }) => {
    const outage = outages.find((row) => row.number === number);
    return {
      number,
      address: hostAndPort(server),
      dailyBytes,
      ...bytesOf(usage.filter(({ day, provider }) => day === today() && provider === number)),
      outage: outage ? { since: outage.failing_since, error: outage.error } : null,
    };
  });
}

/** How things stand, from stored counters and bounded look-ups: it takes as long for a large store as for a small one. */
export async function loadStatus(context: Context, groupWindow?: GroupWindow): Promise<Status> {
  const { db, engine } = context;
  const { setAside, oldestSeconds, bytes, ...queues } = await readGauges(db);
  const classes = await loadClasses(db);
  const waiting = sumOf(classes, (record) => record.waiting);
  const usage = await loadUsage(db, historyDays()[0]!);
  const providers = await loadProviders(context, usage);
  return {
    store: { kind: engine.kind, location: engine.location, bytes },
    provider: providers[0]?.address ?? null,
    providers,
    dailyBytes: sumOf(providers, ({ dailyBytes }) => dailyBytes),
    ...(await loadGroupStatus(db, groupWindow)),
    jobs: await loadJobs(db),
    queues,
    catalog: await catalogTotals(db),
    pending: { waiting, oldestSeconds, droppedClasses: droppedAmong(classes).length },
    days: await loadDays(db, usage, waiting),
    setAside,
    held: await loadHeld(db),
    needsReadable: await needsReadable(db),
  };
}

/** The probes of today and yesterday, so that the figure does not start from nothing at midnight. */
export function recentProbes({ days }: Status): Pick<Day, 'probes' | 'missing'> {
  const recent = days.slice(-2);
  return { probes: sumOf(recent, ({ probes }) => probes), missing: sumOf(recent, ({ missing }) => missing) };
}

export interface NameYield {
  named: number;
  /** Probed, and still without a name. */
  unnamed: number;
  unprobed: number;
  waiting: number;
  all: number;
}

/** What became of the releases that came without a name. Leaving out those that were never probed would flatter. */
export function nameYield({ days, pending: { waiting } }: Status): NameYield {
  const sum = (amount: (day: Day) => number): number => Math.max(0, sumOf(days, amount));
  const [named, unnamed, unprobed] = [
    sum((day) => day.names),
    sum((day) => day.climbs - day.names),
    sum((day) => day.unprobed),
  ];
  return { named, unnamed, unprobed, waiting, all: named + unnamed + unprobed + waiting };
}
