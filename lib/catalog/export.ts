import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { loadGroupNames } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { UsageError } from '../errors.ts';
import { writeNzb } from '../formats/nzb.ts';
import type { Context } from '../jobs/job.ts';
import type { Family } from '../releases/family.ts';
import { byMember, loadFamilies } from '../releases/load.ts';
import { writeWhole } from '../whole-file.ts';
import { nzbOf, safeFileName } from './nzb.ts';

export interface Selection {
  /** These releases, listed or not. None means the whole catalog. */
  ids: number[];
  /** Of the whole catalog, also what is not listed. */
  hidden: boolean;
}

const PAGE_SIZE = 100;

const hasArticles = ({ members }: Family): boolean => members.some(({ chunked }) => chunked);

async function* selected(db: Db, { ids, hidden }: Selection): AsyncGenerator<Family> {
  if (ids.length > 0) {
    const families = byMember(await loadFamilies(db, ids));
    for (const id of ids) {
      const family = families.get(id);
      if (!family) throw new UsageError(`There is no release ${id}: find its id with \`indexer search\``);
      if (!hasArticles(family))
        throw new UsageError(`Release ${id} is not in the catalog yet: \`indexer show ${id}\` says why`);
    }
    return yield* new Set(families.values());
  }
  for (let after = 0; ;) {
    const query = db.selectFrom('catalog').select(['release_id', 'hidden']).where('release_id', '>', after);
    const page = await query.orderBy('release_id').limit(PAGE_SIZE).execute();
    if (page.length === 0) return;
    after = page.at(-1)!.release_id;
    const wanted = page.filter((entry) => hidden || entry.hidden === null).map(({ release_id }) => release_id);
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
  const groupNames = await loadGroupNames(db);
  for await (const family of selected(db, selection)) {
    signal.throwIfAborted();
    const path = join(folder, `${safeFileName(family.entry?.name ?? null)}.${family.id}.nzb`);
    if (!dryRun) await writeWhole(path, writeNzb(await nzbOf(db, family, groupNames)));
    onFile(path);
  }
}
