import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Environment, loadSettings, type Settings } from '../settings.ts';

const POLL_MS = 2000;

const servedBy = ({ databaseUrl, apiKey, personalKeys, publicUrl }: Settings): unknown[] => [
  databaseUrl,
  apiKey,
  personalKeys,
  publicUrl,
];

/** Resolves once the settings name another store, other keys or another address than `current`, or on `signal`. */
export async function settingsChange(environment: Environment, current: Settings, signal: AbortSignal): Promise<void> {
  while (await sleep(POLL_MS, true, { signal }).catch(() => false)) {
    try {
      if (!isDeepStrictEqual(servedBy(loadSettings(environment)), servedBy(current))) return;
    } catch {
      // The file is being edited, or has a fault that every other verb reports.
    }
  }
}
