import { sql } from 'kysely';
import { daysAgo } from '../db/bulk.ts';
import { today } from '../db/counters.ts';
import { Corpus } from '../headers/corpus.ts';
import { pruneOffers } from '../intake/offers.ts';
import type { Stage } from '../jobs/stage.ts';
import { MIN_KEEP_DAYS } from '../settings.ts';
import { pruneHashes, pruneSets } from './prune-evidence.ts';
import { pruneCatalog, prunePending, pruneWithoutPayload } from './prune-releases.ts';
import { inOneBatch, type PruneStep, rowsWhere } from './prune-step.ts';

const BATCH_SIZE = 2000;
/** A signature that has not earned a verdict is forgotten when no climb has counted on it for this long. */
const SIGNATURE_DAYS = 30;
/** A verdict that is lifted later than this does not bring its losses back. */
const LOSS_DAYS = 90;
const COUNTER_DAYS = 400;

const STEPS: Record<string, PruneStep> = {
  'par2 sets': pruneSets,
  hashes: pruneHashes,
  pending: prunePending,
  catalog: pruneCatalog,
  'without payload': pruneWithoutPayload,
  sidecars: rowsWhere('fold_candidates', (eb) => eb('stored_at', '<', daysAgo(MIN_KEEP_DAYS))),
  volumes: rowsWhere('volume_sets', (eb) => eb('stored_at', '<', daysAgo(MIN_KEEP_DAYS))),
  offers: inOneBatch(pruneOffers),
  signatures: rowsWhere('pending_signatures', (eb) =>
    eb('verdict', '=', sql.lit('unexplored')).and('seen_at', '<', daysAgo(SIGNATURE_DAYS)),
  ),
  'lost ranges': rowsWhere('lost_ranges', (eb) => eb('marked_at', '<', daysAgo(LOSS_DAYS))),
  'past failures': rowsWhere('failures', (eb) => eb('retry_at', '<', daysAgo(MIN_KEEP_DAYS))),
  counters: rowsWhere('counters', (eb) => eb.between('day', 1, today() - COUNTER_DAYS)),
  usage: rowsWhere('provider_usage', (eb) => eb('day', '<=', today() - COUNTER_DAYS)),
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
      const { seen, removed } = await step(job, limit);
      job.count(what, removed);
      job.advance(seen);
      if (seen > 0) turns.push([what, step]);
    }
    const { corpusDir, corpusBytes } = job.settings;
    if (!corpusDir) return;
    const corpus = new Corpus(corpusDir);
    job.count('corpus files', job.dryRun ? (await corpus.surplus(corpusBytes)).length : await corpus.trim(corpusBytes));
  },
};
