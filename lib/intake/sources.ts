import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { BadNzb, MAX_NZB_BYTES, readNzb, tooLarge } from '../formats/nzb-reader.ts';
import { cleanText } from '../formats/text.ts';
import { splitPassword } from '../names/password.ts';
import { isNzbName } from '../releases/posted-file.ts';
import { type Upload, uploadOf } from './upload.ts';

/** A file or folder that could not be imported. */
export interface RefusedPath {
  path: string;
  cause: string;
}

export interface Source {
  path: string;
  upload: Upload;
}

/** A path to show: the file's name may hold a password. */
function shown(path: string): string {
  const [, start = '', ending = ''] = /^(.*?)((?:\.nzb|\.xml)?(?:\.gz)?)$/is.exec(path)!;
  return cleanText(splitPassword(start).text + ending);
}

function refusal(path: string, error: unknown): RefusedPath {
  if (error instanceof BadNzb) return { path: shown(path), cause: error.message };
  const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  if (cause === undefined) throw error;
  return { path: shown(path), cause };
}

function readSource(path: string): Source | RefusedPath {
  try {
    const found = statSync(path);
    if (!found.isFile()) throw new BadNzb('it is not a regular file');
    if (found.size > MAX_NZB_BYTES) throw tooLarge();
    const provenance = {
      source: 'import',
      evidence: '',
      made_at: new Date(),
      fileName: cleanText(basename(path)),
    } as const;
    return { path: shown(path), upload: uploadOf(readNzb(readFileSync(path)), provenance) };
  } catch (error) {
    return refusal(path, error);
  }
}

type Reader = () => Source | RefusedPath;

/** Links to folders are followed only where they are named, so that no walk goes in a circle. */
function* readPath(path: string, { mayBeFolder }: { mayBeFolder: boolean }): Generator<Reader> {
  try {
    if (mayBeFolder && statSync(path).isDirectory()) yield* readFolder(path);
    else yield () => readSource(path);
  } catch (error) {
    yield () => refusal(path, error);
  }
}

function* readFolder(folder: string): Generator<Reader> {
  const entries = readdirSync(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const mayBeFolder = entry.isDirectory();
    if (mayBeFolder || isNzbName(entry.name)) yield* readPath(join(folder, entry.name), { mayBeFolder });
  }
}

/** A reader for each of these files, whatever its name, and for each NZB in or below these folders. */
export function* readSources(paths: string[]): Generator<Reader> {
  for (const path of paths) yield* readPath(path, { mayBeFolder: true });
}
