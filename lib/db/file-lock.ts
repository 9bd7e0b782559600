import { closeSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';

const { tryLock } = createRequire(import.meta.url)('fs-native-extensions') as { tryLock: (fd: number) => boolean };

/** Takes a kernel lock on a file, if it is free, and returns how to release it. `kill -9` releases it too. */
export function tryFileLock(path: string): (() => void) | null {
  const descriptor = openSync(path, 'a+');
  if (tryLock(descriptor)) return () => closeSync(descriptor);
  closeSync(descriptor);
  return null;
}
