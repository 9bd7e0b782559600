import { freeBytes } from '../free-space.ts';
import { formatBytes } from '../units.ts';
import type { Context, Job } from './job.ts';

/** Why the embedded store or the corpus may not grow; null if both may. */
export function diskShortage({ settings, engine }: Pick<Context, 'settings' | 'engine'>): string | null {
  for (const folder of [engine.kind === 'embedded' ? settings.home : null, settings.corpusDir]) {
    const free = folder ? freeBytes(folder) : Infinity;
    if (free < settings.minFreeBytes)
      return `the disk of ${folder} has ${formatBytes(free)} free, less than MIN_FREE_BYTES`;
  }
  return null;
}

/** Without room, the job is paused, and says so. */
export function hasDiskRoom(job: Job): boolean {
  const reason = diskShortage(job);
  if (reason === null) return true;
  job.pause(reason);
  job.warn(`${job.outcome.verb} is paused: ${reason}. Free some space.`);
  return false;
}
