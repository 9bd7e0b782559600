import { type Expression, type RawBuilder, sql } from 'kysely';
import { anyText, NOW } from '../../db/bulk.ts';
import type { Db } from '../../db/schema.ts';
import type { Task } from '../../db/tables/jobs.ts';
import type { ClimbState } from '../../db/tables/learning.ts';
import { IS_SET_ASIDE } from '../../jobs/failures.ts';

/** Counting is reading, so a queue is counted only this far. */
export const QUEUE_CAP = 10_000;

export type Queue = 'settle' | 'probe' | 'assemble' | 'merge' | 'fold' | 'name' | 'check';

export interface Gauges extends Record<Queue, number> {
  setAside: number;
  oldestSeconds: number | null;
  bytes: number;
}

/** By the store's clock, which wrote the time. */
export const secondsSince = (time: Expression<Date | null>): RawBuilder<number> =>
  sql`extract(epoch from now() - ${time})::float8`;

const ONE = sql.lit(1).as('one');

const capped = (rows: Expression<unknown>): RawBuilder<number> =>
  sql`(select count(*) from (select from ${rows} as found limit ${QUEUE_CAP}) as counted)`;

export function readGauges(db: Db): Promise<Gauges> {
  const tasks = (...kinds: Task[]): RawBuilder<number> =>
    capped(
      db
        .selectFrom('tasks')
        .select('task')
        .where('task', '=', anyText(kinds))
        // One that is put off is no work for now.
        .where((eb) => eb.or([eb('lease', 'is not', null), eb('due_at', 'is', null), eb('due_at', '<=', NOW)])),
    );
  const oldest = (state: ClimbState): Expression<unknown> =>
    db.selectFrom('pending_releases').select('since').where('state', '=', state).orderBy('since').limit(1);
  return db
    .selectNoFrom([
      capped(db.selectFrom('unsettled').select('release_id')).as('settle'),
      capped(
        db
          .selectFrom('probe_candidates')
          .select(ONE)
          .unionAll(db.selectFrom('offers').select(ONE).where('state', '=', sql.lit('waiting'))),
      ).as('probe'),
      tasks('assemble').as('assemble'),
      tasks('key', 'counter', 'volumes', 'par2', 'stem', 'twin').as('merge'),
      tasks('sidecar').as('fold'),
      tasks('name', 'match').as('name'),
      capped(
        db
          .selectFrom('checks')
          .select('release_id')
          .where('due_at', 'is', null)
          .unionAll(db.selectFrom('checks').select('release_id').where('due_at', '<=', NOW)),
      ).as('check'),
      capped(db.selectFrom('failures').select('release_id').where(IS_SET_ASIDE)).as('setAside'),
      secondsSince(sql`least(${oldest('waiting')}, ${oldest('spared')}, ${oldest('sampled')})`).as('oldestSeconds'),
      sql<number>`pg_database_size(current_database())`.as('bytes'),
    ])
    .executeTakeFirstOrThrow();
}
