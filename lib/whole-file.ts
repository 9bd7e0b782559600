import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';

/** Writes a file beside its place and moves it in, so that no reader ever sees half of it. */
export async function writeWhole(path: string, contents: string | Buffer | Iterable<string>): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}-tmp`;
  try {
    await writeFile(draft, contents);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
