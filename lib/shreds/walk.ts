import { partition } from '../lists.ts';
import { Answers, type Ask, type WalkedFile } from './answers.ts';
import { walkCounted } from './counted.ts';
import type { Shred } from './shred.ts';
import { walkStamped } from './stamped.ts';

/**
 * Puts shreds of one stream together as files, with about two probes for each. It depends on nothing but the headers
 * and the answers. What it cannot prove, it leaves out.
 */
export async function walk(shreds: Shred[], ask: Ask): Promise<WalkedFile[]> {
  const answers = new Answers(ask, shreds.length);
  // Some subjects show a true total, and part 1 throughout.
  const countedTotals = new Set(shreds.filter(({ part }) => part > 1).map(({ total }) => total));
  const [counted, others] = partition(shreds, ({ total, stamp }) => stamp === null || countedTotals.has(total));
  return [...(await walkStamped(others, answers)), ...(await walkCounted(counted, answers))];
}
