import type { Batch } from '../batch/batch.ts';
import { IS_HELD_BACK } from '../jobs/troubles.ts';

/** Failed items stay in their queues, so forgetting the failures is all it takes. Returns how many there were. */
export async function retryFailures({ trx }: Batch): Promise<number> {
  const { numDeletedRows } = await trx.deleteFrom('troubles').where(IS_HELD_BACK).executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}
