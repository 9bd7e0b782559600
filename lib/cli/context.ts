import { migrate, requireCurrent, storeVersion } from '../db/migrations.ts';
import { connect, type Use } from '../db/store.ts';
import { rehearse } from '../db/transaction.ts';
import type { Context } from '../jobs/job.ts';
import { type Batch, inBatch } from '../learning/batch.ts';
import { loadSettings } from '../settings.ts';
import type { Call } from './verb.ts';

/**
 * What a verb does about the store's schema. Most need it `current`, so that a cron job with a wrong setting fails
 * instead of starting a second index. So does `reading`, which changes nothing. `create` starts a store where there is
 * none; `any` leaves it all to the verb.
 */
const USES = {
  current: { mayCreate: false, work: 'job' },
  reading: { mayCreate: false, work: 'reading' },
  create: { mayCreate: true, work: 'job' },
  any: { mayCreate: true, work: 'whole-store' },
} satisfies Record<string, Use>;

type Needs = keyof typeof USES;

/** Opens the store for the length of `work`. A dry run never creates one. */
export async function withStore<T>(call: Call, needs: Needs, work: (context: Context) => Promise<T>): Promise<T> {
  const { options, terminal, signal } = call;
  const settings = loadSettings(call.environment);
  const dryRun = options.dryRun ?? false;
  const use = USES[needs];
  const store = call.store ?? (await connect(settings, { ...use, mayCreate: use.mayCreate && !dryRun }));
  const close = (): Promise<void> => (call.store ? Promise.resolve() : store.engine.close());
  try {
    if (needs === 'create' && !dryRun && (await storeVersion(store)) === 0) await migrate(store);
    if (needs !== 'any') await requireCurrent(store);
    const progress = options.quiet ? () => {} : terminal.progress;
    const result = await work({ ...store, settings, dryRun, signal, warn: terminal.err, progress });
    await close();
    return result;
  } catch (error) {
    // What broke the work may well break the closing too, and the first error is the one to tell.
    await close().catch(() => {});
    throw error;
  }
}

/** Makes an operator's change in one transaction, which a dry run rolls back. */
export function change<T>(context: Context, work: (batch: Batch) => Promise<T>): Promise<T> {
  return context.dryRun ? rehearse(context.db, (db) => inBatch({ ...context, db }, work)) : inBatch(context, work);
}
