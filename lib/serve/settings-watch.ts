import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../errors.ts';
import type { Context } from '../jobs/job.ts';
import { type Environment, loadSettings } from '../settings.ts';
import { type Access, accessFrom, holdersIn } from './access.ts';

const POLL_MS = 2000;

/** It throws where the settings have a fault, unless they have left the store or withdrawn a key: that cannot wait. */
function hasChanged({ settings }: Context, access: Access, environment: Environment): boolean {
  const now = loadSettings(environment);
  const keys = new Set(holdersIn(now).map(({ key }) => key));
  if (now.databaseUrl !== settings.databaseUrl || access.holders.some(({ key }) => !keys.has(key))) return true;
  return !isDeepStrictEqual(accessFrom(now), access);
}

/** Resolves once the settings name another store, other keys or another address, or when the program is stopped. */
export async function settingsChange(context: Context, access: Access, environment: Environment): Promise<void> {
  let told: string | undefined;
  while (await sleep(POLL_MS, true, { signal: context.signal }).catch(() => false)) {
    let fault: string | undefined;
    try {
      if (hasChanged(context, access, environment)) return;
    } catch (error) {
      fault = messageOf(error);
    }
    if (fault && fault !== told) context.warn(`indexer serve: going on with the earlier keys and settings. ${fault}`);
    told = fault;
  }
}
