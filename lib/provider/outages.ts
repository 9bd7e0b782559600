import { hash } from 'node:crypto';
import { NOW } from '../db/bulk.ts';
import type { Db, Row } from '../db/schema.ts';
import type { Failure } from '../errors.ts';
import { LoginRefused } from '../nntp/errors.ts';
import type { ProviderSettings } from '../settings.ts';
import { MINUTE } from '../units.ts';

/** Providers lock an account that keeps failing to log in, and cron would try every minute. */
const REST_SECONDS = 15 * MINUTE;

export type Outage = Row<'providers'>;

/** Enough to notice that the settings have changed, and too little to give the password away. */
const loginMark = ({ server }: ProviderSettings): string => hash('sha256', JSON.stringify(server)).slice(0, 4);

/** The providers that failed when they were last used. */
export function loadOutages(db: Db): Promise<Outage[]> {
  return db.selectFrom('providers').selectAll().orderBy('number').execute();
}

const refusalMark = (provider: ProviderSettings, error: Failure): string | null =>
  error instanceof LoginRefused ? loginMark(provider) : null;

/** A refused login calls for other steps than a server that is down, and so does each further login that is refused. */
export const isPartOf = (outage: Outage | undefined, provider: ProviderSettings, error: Failure): boolean =>
  outage?.refused_login === refusalMark(provider, error);

export async function beginOutage(db: Db, provider: ProviderSettings, error: Failure): Promise<void> {
  const latest = { failed_at: NOW, error: error.message, refused_login: refusalMark(provider, error) };
  await db
    .insertInto('providers')
    .values({ number: provider.number, failing_since: NOW, ...latest })
    .onConflict((conflict) => conflict.column('number').doUpdateSet(latest))
    .execute();
}

export async function endOutage(db: Db, { number }: ProviderSettings): Promise<void> {
  await db.deleteFrom('providers').where('number', '=', number).execute();
}

/** What to fail with, without troubling the server, if it refused this very login a short while ago. */
export function recentRefusal(provider: ProviderSettings, outage: Outage | undefined): LoginRefused | null {
  if (outage?.refused_login !== loginMark(provider) || Date.now() - +outage.failed_at > REST_SECONDS * 1000)
    return null;
  return new LoginRefused(
    `${outage.error} (not tried again for ${REST_SECONDS / MINUTE} minutes, except by \`indexer doctor\`)`,
  );
}
