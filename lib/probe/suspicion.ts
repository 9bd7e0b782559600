import { lacksControls } from '../check/suspicion.ts';
import type { Db } from '../db/schema.ts';
import type { Providers } from '../provider/providers.ts';
import type { Probed } from './record.ts';

/** When this share of at least this many probes fails, the provider may be at fault. */
const SUSPECT_SHARE = 0.9;
const SUSPECT_PROBES = 20;

/** The reason to pause, if nearly all these probes failed and nothing shows that their uploads are really gone. */
export async function whyProviderIsSuspect(db: Db, providers: Providers, probed: Probed[]): Promise<string | null> {
  const tried = probed.filter(({ inspection }) => inspection);
  const failed = tried.filter(({ inspection }) => inspection!.outcome !== 'read');
  if (tried.length < SUSPECT_PROBES || failed.length < SUSPECT_SHARE * tried.length) return null;
  // That other articles are there does not show that they would come whole.
  const isDamaged = failed.some(({ inspection }) => inspection!.outcome === 'corrupt');
  const releases = failed.map(({ target }) => target!.file.release);
  if (!isDamaged && (await lacksControls(db, providers, releases).catch(() => null)) === false) return null;
  return (
    `${failed.length} of ${tried.length} articles were missing or damaged, so the provider may be in trouble; ` +
    'they are tried again later, or at once after `indexer status --retry`'
  );
}
