import { type RawBuilder, sql } from 'kysely';
import { daysAgo } from '../db/bulk.ts';
import { today } from '../db/counters.ts';
import type { Table } from '../db/schema.ts';
import { Corpus } from '../headers/corpus.ts';
import type { Stage } from '../jobs/stage.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { MIN_KEEP_DAYS } from '../settings.ts';
import { pruneHashes, pruneSets } from './prune-evidence.ts';
import { pruneCatalog, prunePending } from './prune-releases.ts';

type Step = (batch: Batch, limit: number) => Promise<number>;

const BATCH_SIZE = 2000;
/** A signature that has not earned a verdict is forgotten when no climb has counted on it for this long. */
const SIGNATURE_DAYS = 30;
/** A verdict that is lifted later than this does not bring its losses back. */
const LOSS_DAYS = 90;
const COUNTER_DAYS = 400;

function rowsWhere(table: Table, expired: () => RawBuilder<unknown>): Step {
  return async ({ trx }, limit) => {
    const { numAffectedRows } = await sql`
      delete from ${sql.table(table)} where ctid = any(array(
        select ctid from ${sql.table(table)} where ${expired()} limit ${limit} for update skip locked))`.execute(trx);
    return Number(numAffectedRows);
  };
}

const STEPS: Record<string, Step> = {
  'par2 sets': pruneSets,
  hashes: pruneHashes,
  pending: prunePending,
  catalog: pruneCatalog,
  sidecars: rowsWhere('fold_candidates', () => sql`stored_at < ${daysAgo(MIN_KEEP_DAYS)}`),
  signatures: rowsWhere(
    'pending_signatures',
    () => sql`verdict = 'unexplored' and seen_at < ${daysAgo(SIGNATURE_DAYS)}`,
  ),
  'lost ranges': rowsWhere('lost_ranges', () => sql`marked_at < ${daysAgo(LOSS_DAYS)}`),
  'past failures': rowsWhere('failures', () => sql`retry_at < ${daysAgo(MIN_KEEP_DAYS)}`),
  counters: rowsWhere('counters', () => sql`day between 1 and ${today() - COUNTER_DAYS}`),
};

/** Removes what has served or waited too long. The kinds take turns, so that a backlog of one holds up no other. */
export const prune: Stage = {
  verb: 'prune',
  unit: 'rows',
  async work(job) {
    const turns = Object.entries(STEPS);
    while (turns.length > 0) {
      const limit = job.room(BATCH_SIZE);
      if (limit === 0) break;
      const [what, step] = turns.shift()!;
      const rows = await inBatch(job, (batch) => step(batch, limit));
      job.count(what, rows);
      job.advance(rows);
      if (rows > 0) turns.push([what, step]);
    }
    const { corpusDir, corpusBytes } = job.settings;
    if (!corpusDir) return;
    const corpus = new Corpus(corpusDir);
    job.count('corpus files', job.dryRun ? (await corpus.surplus(corpusBytes)).length : await corpus.trim(corpusBytes));
  },
};
