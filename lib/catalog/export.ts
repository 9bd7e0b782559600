import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Db } from '../db/schema.ts';
import { UsageError } from '../errors.ts';
import { nzbPieces } from '../formats/nzb.ts';
import type { Context } from '../jobs/job.ts';
import { releaseIdOf } from '../lists.ts';
import { type Family, hasArticles } from '../releases/family.ts';
import { byMember, loadFamilies, noSuchRelease } from '../releases/load.ts';
import { writeWhole } from '../whole-file.ts';
import { currentId } from './current-id.ts';
import { nzbOf, safeFileName } from './nzb.ts';
import { catalogPages } from './pages.ts';

export interface Selection {
  /** These releases, listed or not. None means the whole catalog. */
  ids: number[];
  /** Of the whole catalog, also what is not listed. */
  hidden: boolean;
}

const PAGE_SIZE = 100;

async function* selected(db: Db, { ids, hidden }: Selection): AsyncGenerator<Family> {
  if (ids.length > 0) {
    const current = await Promise.all(ids.map((id) => currentId(db, id)));
    const families = byMember(await loadFamilies(db, current));
    for (const id of current) {
      const family = families.get(id);
      if (!family) throw noSuchRelease(id);
      if (!hasArticles(family))
        throw new UsageError(`Release ${id} is not in the catalog yet: \`indexer show ${id}\` says why`);
    }
    return yield* new Set(families.values());
  }
  for await (const page of catalogPages(db, PAGE_SIZE)) {
    const wanted = page.filter((entry) => hidden || entry.hidden === null).map(releaseIdOf);
    yield* (await loadFamilies(db, wanted)).filter(hasArticles);
  }
}

/** Writes an NZB for each selected release, and calls `onFile` with its path. The id in a file's name keeps it its own. */
export async function exportNzbs(
  context: Context,
  selection: Selection,
  folder: string,
  onFile: (path: string) => void,
): Promise<void> {
  const { db, dryRun, signal } = context;
  if (!dryRun) await mkdir(folder, { recursive: true });

  for await (const family of selected(db, selection)) {
    signal.throwIfAborted();
    const path = join(folder, `${safeFileName(family.entry?.name ?? null)}.${family.id}.nzb`);
    if (!dryRun) await writeWhole(path, nzbPieces(await nzbOf(db, family)));
    onFile(path);
  }
}
