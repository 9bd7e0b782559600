import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';

/** The room on the disk that an absolute path is on, or would be on once it is created. */
export function freeBytes(path: string): number {
  if (!existsSync(path) && dirname(path) !== path) return freeBytes(dirname(path));
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}
