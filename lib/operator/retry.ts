import type { Db } from '../db/schema.ts';
import { retryGaps } from '../headers/gaps.ts';
import { retryOffers } from '../intake/offers.ts';
import { IS_HELD_BACK } from '../jobs/failures.ts';
import { retryPutOff } from '../jobs/put-off.ts';
import type { Batch } from '../learning/batch.ts';
import { retryMissed } from '../probe/missed.ts';
import { retryChecks } from '../releases/checks.ts';

/** Failed items stay in their queues, so forgetting the failures is all it takes. */
async function retryFailures(trx: Db): Promise<number> {
  const { numDeletedRows } = await trx.deleteFrom('failures').where(IS_HELD_BACK).executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}

/** Makes all that was set aside, put off or given up due at once. Returns how many items that is. */
export async function retryAll({ trx }: Batch): Promise<number> {
  let retried = 0;
  for (const retry of [retryFailures, retryMissed, retryChecks, retryOffers, retryGaps, retryPutOff])
    retried += await retry(trx);
  return retried;
}
