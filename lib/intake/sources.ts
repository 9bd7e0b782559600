import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { BadNzb, MAX_NZB_BYTES, readNzb, tooLarge } from '../formats/nzb-reader.ts';
import { type Upload, uploadOf } from './upload.ts';

/** A file or folder that could not be imported. */
export interface Refusal {
  path: string;
  cause: string;
}

const NZB_FILE = /\.nzb(?:\.gz)?$/i;

function refusal(path: string, error: unknown): Refusal {
  if (error instanceof BadNzb) return { path, cause: error.message };
  const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  if (cause === undefined) throw error;
  return { path, cause };
}

/** Links to folders are followed only where they are named, so that no walk goes in a circle. */
function* readPath(path: string, { followsFolder }: { followsFolder: boolean }): Generator<Upload | Refusal> {
  try {
    const found = statSync(path);
    if (found.isDirectory() && followsFolder) return yield* readFolder(path);
    if (!found.isFile()) throw new BadNzb('it is not a regular file');
    if (found.size > MAX_NZB_BYTES) throw tooLarge();
    yield uploadOf(readNzb(readFileSync(path)), path);
  } catch (error) {
    yield refusal(path, error);
  }
}

function* readFolder(folder: string): Generator<Upload | Refusal> {
  const entries = readdirSync(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const isFolder = entry.isDirectory();
    if (isFolder || NZB_FILE.test(entry.name)) yield* readPath(join(folder, entry.name), { followsFolder: isFolder });
  }
}

/** What each of these files holds, whatever its name, and each NZB in or below these folders. */
export function* readSources(paths: string[]): Generator<Upload | Refusal> {
  for (const path of paths) yield* readPath(path, { followsFolder: true });
}
