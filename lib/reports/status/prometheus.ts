import type { Concern } from './concerns.ts';
import { QUEUE_CAP } from './gauges.ts';
import type { GroupStatus } from './groups.ts';
import type { JobStatus, ProviderStatus, Status } from './status.ts';

/** A value for each value of a label. Null is left out. */
type Samples = [labelValue: string, value: number | null][];

const escaped = (text: string): string => text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');

const heading = (name: string, help: string): string[] => [
  `# HELP indexer_${name} ${help}`,
  `# TYPE indexer_${name} gauge`,
];

function gauge(name: string, help: string, value: number): string[] {
  return [...heading(name, help), `indexer_${name} ${value}`];
}

function gauges(name: string, help: string, label: string, series: Samples): string[] {
  const samples = series.flatMap(([key, value]) =>
    value === null ? [] : `indexer_${name}{${label}="${escaped(key)}"} ${value}`,
  );
  return [...heading(name, help), ...samples];
}

/** The status in Prometheus's text format. Daily figures start again at midnight UTC, so they are gauges too. */
export function prometheusText(status: Status, concerns: Concern[]): string {
  const { groups, jobs, pending } = status;
  const today = status.days.at(-1)!;
  const byGroup = (value: (group: GroupStatus) => number | null): Samples =>
    groups.map((group) => [group.name, value(group)]);
  const byJob = (value: (job: JobStatus) => number): Samples => jobs.map((job) => [job.verb, value(job)]);
  const byProvider = (value: (provider: ProviderStatus) => number): Samples =>
    status.providers.map((provider) => [String(provider.number), value(provider)]);
  // prettier-ignore
  return [
    gauge('concerns', 'Things that need a person.', concerns.length),
    gauge('store_bytes', 'Size of the store.', status.store.bytes),
    gauge('allowance_bytes', 'NNTP_DAILY_BYTES.', status.dailyBytes),
    gauges('today_bytes', 'Bytes fetched today.', 'for', [['headers', today.headerBytes], ['probes', today.probeBytes]]),
    gauges('provider_today_bytes', 'Bytes fetched from a provider today.', 'provider', byProvider((each) => each.headerBytes + each.probeBytes)),
    gauges('provider_down', '1 if a provider failed when it was last used.', 'provider', byProvider((each) => Number(each.outage !== null))),
    gauges('today_spots', 'Spots read today.', 'outcome', [['taken', today.spotsTaken], ['refused', today.spotsRefused]]),
    gauge('today_probes', 'Articles probed today.', today.probes),
    gauge('today_missing', 'Probed articles that were missing today.', today.missing),
    gauge('today_climbs', 'Climbs that ended today.', today.climbs),
    gauge('today_names', 'Climbs that were named today.', today.names),
    gauges('group_behind_seconds', 'How far the scan is behind.', 'group', byGroup((group) => group.behindSeconds)),
    gauges('group_backfill_articles', 'Articles left to backfill.', 'group', byGroup((group) => group.backfillLeft)),
    gauges('group_today_headers', 'Headers read today.', 'group', byGroup((group) => group.headersToday)),
    gauges('group_today_listed', 'Releases listed today.', 'group', byGroup((group) => group.listedToday)),
    gauges('job_age_seconds', 'Time since the last run ended.', 'verb', byJob((job) => job.agoSeconds)),
    gauges('job_failed', '1 if the last run failed.', 'verb', byJob((job) => Number(job.stopped === 'failed'))),
    gauges('queue_items', `Items waiting for a job, counted up to ${QUEUE_CAP}.`, 'verb', Object.entries(status.queues)),
    gauges('catalog_releases', 'Releases listed, or hidden for each reason.', 'state', Object.entries(status.catalog)),
    gauge('pending_releases', 'Unnamed releases waiting for a probe.', pending.waiting),
    gauge('pending_oldest_seconds', 'The longest wait among them.', pending.oldestSeconds ?? 0),
    gauge('dropped_classes', 'Classes not worth probing.', pending.droppedClasses),
    gauges('held_items', 'What is put off or given up, by kind.', 'kind', status.held.map(({ kind, count }) => [kind, count])),
    gauge('set_aside_items', 'Items that failed too often.', status.setAside),
  ].flat().join('\n');
}
