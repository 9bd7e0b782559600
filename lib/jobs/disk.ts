import { freeBytes } from '../free-space.ts';
import type { Job } from './job.ts';
import { formatBytes } from '../units.ts';

/** Whether the embedded store and the corpus may grow. If not, the job is paused, and says so. */
export function hasDiskRoom(job: Job): boolean {
  const { home, corpusDir, minFreeBytes } = job.settings;
  for (const folder of [job.engine.kind === 'embedded' ? home : null, corpusDir]) {
    const free = folder ? freeBytes(folder) : Infinity;
    if (free >= minFreeBytes) continue;
    const reason = `the disk of ${folder} has ${formatBytes(free)} free, less than MIN_FREE_BYTES`;
    job.pause(reason);
    job.warn(`${job.outcome.verb} is paused: ${reason}. Free some space.`);
    return false;
  }
  return true;
}
