import { sql } from 'kysely';
import type { Db } from '../db/schema.ts';
import { MINUTE } from '../units.ts';

/** How long `run` may pass over a job that found nothing to do, while its queues stay empty. */
const REST_SECONDS = 5 * MINUTE;

/** The rows that could be work. Which of them really are is for the job to say. */
const QUEUES = {
  tasks: 'tasks',
  unsettled: 'unsettled',
  candidates: 'probe_candidates',
  climbs: `pending_releases where state in ('waiting', 'spared', 'sampled')`,
  missed: 'missed_probes where retry_at <= now()',
  offers: `offers where state in ('waiting', 'adult')`,
  dueOffers: `offers where state = 'missing' and due_at <= now()`,
  newChecks: 'checks where due_at is null',
  dueChecks: 'checks where due_at <= now()',
  losses: 'lost_ranges',
};

export type Queue = keyof typeof QUEUES;

/** Tells, from one query, of any job with these queues whether it may rest. */
export async function loadRests(db: Db): Promise<(verb: string, queues: Queue[]) => boolean> {
  const filled = Object.entries(QUEUES).map(([name, rows]) => `exists (select from ${rows}) as "${name}"`);
  const idle = `select verb from job_runs where stopped = 'idle' and ended_at > now() - interval '${REST_SECONDS} s'`;
  const survey = sql.raw<Record<Queue, boolean> & { idle: string[] }>(
    `select ${filled.join()}, array(${idle}) as idle`,
  );
  const found = (await survey.execute(db)).rows[0]!;
  return (verb, queues) => found.idle.includes(verb) && !queues.some((queue) => found[queue]);
}
