import { hash } from 'node:crypto';
import { cleanText } from '../formats/text.ts';
import type { Context } from '../jobs/job.ts';
import { Plan, type Fate } from './plan.ts';
import { readSources, type Refusal } from './sources.ts';
import type { Upload } from './upload.ts';

export type Tally = Record<Fate, number> & { refused: Refusal[] };

/** Takes a batch of uploads, and says what became of each. */
export type Destination = (uploads: Upload[]) => Promise<Fate[]>;

/** A transaction ends at either of these, so that memory is bounded and a scan never waits long. */
const BATCH_UPLOADS = 500;
const BATCH_ARTICLES = 100_000;

/** For a dry run where there is no store yet. */
export const nowhere: Destination = (uploads) => {
  const plan = new Plan();
  return Promise.resolve(uploads.map((upload) => plan.add(upload)));
};

const fingerprint = ({ messageIds }: Upload): string => hash('md5', messageIds.toSorted().join('\n'), 'base64');

/** Imports these files and folders. One that cannot be read is reported, and the rest go in. */
export async function importNzbs(
  paths: string[],
  destination: Destination,
  { signal, warn, progress }: Pick<Context, 'signal' | 'warn' | 'progress'>,
): Promise<Tally> {
  const tally: Tally = { imported: 0, completed: 0, duplicate: 0, refused: [] };
  // A dry run stores no batch for the next to find its duplicates in.
  const seen = new Set<string>();
  let batch: Upload[] = [];
  let [articles, files] = [0, 0];

  async function flush(): Promise<void> {
    for (const fate of await destination(batch)) tally[fate]++;
    [batch, articles] = [[], 0];
  }

  for (const source of readSources(paths)) {
    signal.throwIfAborted();
    progress('import', ++files, null);
    if ('cause' in source) {
      tally.refused.push(source);
      warn(`Cannot import ${cleanText(source.path)}: ${source.cause}`);
      continue;
    }
    const mark = fingerprint(source);
    if (seen.has(mark)) {
      tally.duplicate++;
      continue;
    }
    seen.add(mark);
    batch.push(source);
    articles += source.messageIds.length;
    if (batch.length >= BATCH_UPLOADS || articles >= BATCH_ARTICLES) await flush();
  }
  if (batch.length > 0) await flush();
  return tally;
}
