import { hash } from 'node:crypto';
import { recall, remember } from '../db/memos.ts';
import type { Db } from '../db/schema.ts';
import type { ServerAddress } from '../nntp/address.ts';
import { LoginRefused } from '../nntp/errors.ts';
import { MINUTE, nowSeconds } from '../units.ts';

/** Providers lock an account that keeps failing to log in, and cron would try every minute. */
const REST_SECONDS = 15 * MINUTE;
export const REFUSAL_MEMO = 'refused login';

interface Refusal {
  login: string;
  at: number;
  message: string;
}

/** Enough to notice that the settings have changed, and too little to give the password away. */
const loginMark = (address: ServerAddress): string => hash('sha256', JSON.stringify(address)).slice(0, 4);

export function rememberRefusal(db: Db, address: ServerAddress, { message }: LoginRefused): Promise<void> {
  return remember(db, REFUSAL_MEMO, { login: loginMark(address), at: nowSeconds(), message } satisfies Refusal);
}

/** Throws, without troubling the server, if it refused this very login a short while ago. */
export async function requireNotRefused(db: Db, address: ServerAddress): Promise<void> {
  const refusal = await recall<Refusal>(db, REFUSAL_MEMO);
  if (refusal?.login !== loginMark(address) || nowSeconds() - refusal.at > REST_SECONDS) return;
  const minutes = REST_SECONDS / MINUTE;
  throw new LoginRefused(`${refusal.message} (not tried again for ${minutes} minutes, except by \`indexer doctor\`)`);
}
