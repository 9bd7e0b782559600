import { isDeepStrictEqual } from 'node:util';
import { sql } from 'kysely';
import { updateRows } from '../db/bulk.ts';
import { describeClass } from '../db/pending-class.ts';
import type { Db } from '../db/schema.ts';
import type { RuleSet } from '../db/tables/learning.ts';
import { enterSection, transact } from '../db/transaction.ts';
import type { Stage } from '../jobs/stage.ts';
import { droppedAmong, loadClasses, verdictOn } from './records.ts';

/** The classes that the newest rule set keeps out of the pending store. */
export async function droppedClasses(db: Db): Promise<number[]> {
  const newest = await db
    .selectFrom('rule_sets')
    .select('rules')
    .orderBy('version', 'desc')
    .limit(1)
    .executeTakeFirst();
  return newest?.rules.droppedClasses ?? [];
}

/** `rules:classes`: publishes the dropped classes as a new version of the rule set, when they have changed. */
export const publishRules: Stage = {
  verb: 'rules:classes',
  unit: 'changes',
  work: (job) =>
    transact(job.db, async (trx) => {
      await enterSection(trx, 'records');
      // The thresholds may have been changed since a class was last judged.
      const stored = await loadClasses(trx);
      const judged = stored.map((record) => ({
        klass: record.klass,
        verdict: verdictOn(record, job.settings.pending),
      }));
      await updateRows(
        trx,
        'pending_classes',
        'klass',
        judged.filter(({ verdict }, index) => verdict !== stored[index]!.verdict),
      );

      const dropped = droppedAmong(judged);
      const published = await droppedClasses(trx);
      if (isDeepStrictEqual(dropped, published)) return;
      await trx
        .insertInto('rule_sets')
        .values((eb) => ({
          version: eb
            .selectFrom('rule_sets')
            .select(({ fn }) => sql<number>`coalesce(${fn.max('version')}, 0) + 1`.as('next')),
          rules: sql<RuleSet>`${JSON.stringify({ droppedClasses: dropped } satisfies RuleSet)}::text::jsonb`,
        }))
        .execute();
      const changes = [
        ...dropped.filter((klass) => !published.includes(klass)).map((klass) => ({ klass, change: 'drop' })),
        ...published.filter((klass) => !dropped.includes(klass)).map((klass) => ({ klass, change: 'lift' })),
      ];
      for (const { klass, change } of changes) job.note({ text: `${change}  ${describeClass(klass)}`, klass, change });
      job.advance(changes.length);
    }),
};
