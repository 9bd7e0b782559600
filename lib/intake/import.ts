import { hash } from 'node:crypto';
import { anyOf } from '../db/bulk.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { articlesIn } from '../formats/nzb.ts';
import type { Context } from '../jobs/job.ts';
import type { Batch } from '../learning/batch.ts';
import { matchReleases } from './match.ts';
import { type Fate, isBatchFull, type Placement, takeUploads } from './place.ts';
import { readSources, type RefusedPath, type Source } from './sources.ts';
import type { Upload } from './upload.ts';

export interface Tally extends Record<Fate, number> {
  /** How many known releases got a password. */
  passwords: number;
  refused: RefusedPath[];
  /** The NZBs whose releases are not listed. */
  hidden: { path: string; release: number; reason: Hidden }[];
}

type Imported = Placement & { hidden: Hidden | null };

/** Takes a batch of uploads, and says what became of each. */
export type Destination = (uploads: Upload[]) => Promise<Imported[]>;

/** For a dry run where there is no store yet. */
export const nowhere: Destination = (uploads) =>
  Promise.resolve(uploads.map(() => ({ fate: 'imported', release: null, addedPassword: false, hidden: null })));

export async function importBatch(batch: Batch, uploads: Upload[]): Promise<Imported[]> {
  const placements = await takeUploads(batch, uploads);
  const ids = placements.flatMap(({ release }) => release ?? []);
  await matchReleases(batch, ids);
  const entries = await batch.trx
    .selectFrom('catalog')
    .select(['release_id', 'hidden'])
    .where('release_id', '=', anyOf(ids))
    .execute();
  const reasons = new Map<number | null, Hidden | null>(entries.map(({ release_id, hidden }) => [release_id, hidden]));
  return placements.map((placement) => ({ ...placement, hidden: reasons.get(placement.release) ?? null }));
}

function fingerprint({ files }: Upload): string {
  const firsts = files.map(({ segments }) => segments[0]!.messageId).sort();
  return hash('md5', [articlesIn(files), ...firsts].join('\n'), 'base64');
}

/** Imports these files and folders. One that cannot be read is reported, and the rest go in. */
export async function importNzbs(
  paths: string[],
  destination: Destination,
  { dryRun, signal, warn, progress }: Pick<Context, 'dryRun' | 'signal' | 'warn' | 'progress'>,
): Promise<Tally> {
  const tally: Tally = { imported: 0, completed: 0, duplicate: 0, passwords: 0, refused: [], hidden: [] };
  // A dry run stores no batch for the next to find its duplicates in.
  const seen = new Set<string>();
  const batch: Source[] = [];
  const uploads = (): Upload[] => batch.map(({ upload }) => upload);

  async function flush(): Promise<void> {
    for (const [index, { fate, release, addedPassword, hidden }] of (await destination(uploads())).entries()) {
      tally[fate]++;
      if (addedPassword) tally.passwords++;
      if (hidden && release) tally.hidden.push({ path: batch[index]!.path, release, reason: hidden });
    }
    batch.length = 0;
  }

  function take(source: Source | RefusedPath): void {
    if ('cause' in source) {
      tally.refused.push(source);
      warn(`Cannot import ${source.path}: ${source.cause}`);
    } else if (dryRun && seen.size === seen.add(fingerprint(source.upload)).size) tally.duplicate++;
    else batch.push(source);
  }

  let files = 0;
  // A file is read only in `take`'s call, so that the one before it can be let go of first.
  for (const read of readSources(paths)) {
    signal.throwIfAborted();
    progress('import', ++files, null);
    take(read());
    if (isBatchFull(uploads())) await flush();
  }
  if (batch.length > 0) await flush();
  return tally;
}
