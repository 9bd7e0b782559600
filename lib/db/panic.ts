import type { PGlite } from '@electric-sql/pglite';

interface Backend {
  _PostgresMainLoopOnce: () => void;
  stackRestore: (pointer: number) => void;
}

/** How WebAssembly ends: `abort()` is a trap, and `exit(1)` throws its status. Ordinary SQL errors have another. */
function isDeath(error: unknown): boolean {
  const { name, status } = Object(error) as { name?: string; status?: number };
  return name === 'RuntimeError' || status === 1;
}

/**
 * When PostgreSQL panics, as it does when its log finds no room on the disk, PGlite swallows that and calls the dead
 * backend again for ever, deaf even to signals. This makes that query and all later ones throw what `onPanic` gives.
 */
export function throwOnPanic(database: PGlite, onPanic: (error: unknown) => Error): void {
  const backend = database.Module as unknown as Backend;
  const { _PostgresMainLoopOnce: step, stackRestore } = backend;
  let failure: Error | undefined;
  backend._PostgresMainLoopOnce = () => {
    if (failure) throw failure;
    try {
      step();
    } catch (error) {
      if (isDeath(error)) failure = onPanic(error);
      throw error;
    }
  };
  // It is the one call in PGlite's catch block, and so the only way out of its loop.
  backend.stackRestore = (pointer) => {
    if (failure) throw failure;
    stackRestore(pointer);
  };
}
