import type { Batch } from '../learning/batch.ts';
import { IS_HELD_BACK } from '../jobs/failures.ts';

/** Failed items stay in their queues, so forgetting the failures is all it takes. Returns how many there were. */
export async function retryFailures({ trx }: Batch): Promise<number> {
  const { numDeletedRows } = await trx.deleteFrom('failures').where(IS_HELD_BACK).executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}
