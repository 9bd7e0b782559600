import type { Generated } from 'kysely';

export type Task =
  'counter' | 'par2' | 'stem' | 'twin' | 'name' | 'volumes' | 'key' | 'sidecar' | 'assemble' | 'fill' | 'match';
/** What bytes are fetched for, in the order in which the day's allowance goes to them. */
export type Purpose = 'headers' | 'finishing' | 'climbs' | 'backfill' | 'sample';

export interface Leased {
  due_at: Date | null;
  lease: number | null;
}

export interface JobTables {
  tasks: Leased & { release_id: number; version: Generated<number>; task: Task };
  failures: {
    task: string;
    release_id: number;
    attempts: number;
    retry_at: Date;
    failed_at: Generated<Date>;
    error: string;
  };
  counters: { day: number; name: string; group_id: number; value: number };
  job_runs: { verb: string; ended_at: Date; seconds: number; done: number; stopped: string; message: string | null };
  providers: { number: number; failing_since: Date; failed_at: Date; refused_login: string | null; error: string };
  provider_usage: { day: number; provider: number; purpose: Purpose; bytes: number };
  connection_slots: {
    lease: number;
    held: number;
    provider: Generated<number>;
    joined_at: Generated<Date>;
    expires_at: Date;
  };
  memos: { name: string; value: string };
}
