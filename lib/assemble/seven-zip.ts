import type { Family } from '../releases/family.ts';
import { isSevenZipStart, showsNameOrOpenArchive } from '../releases/stretch.ts';
import type { Shred } from '../shreds/shred.ts';
import type { KeptAnswer } from './answers.ts';

type Probe = (shred: Shred) => Promise<KeptAnswer | undefined>;

/** So many of the articles that are nearest in size are tried for the set's last. */
const TAIL_TRIES = 3;

async function isLocked(start: Shred, shreds: Shred[], probe: Probe): Promise<boolean> {
  const first = await probe(start);
  const archiveSize = first?.inspection.contents?.archiveSize;
  if (!first?.answer || !archiveSize) return false;
  const { size, partSize } = first.answer;
  const lastVolume = ((archiveSize - 1) % size) + 1;
  const bytes = (start.header.bytes * (((lastVolume - 1) % partSize) + 1)) / partSize;
  const miss = ({ header }: Shred): number => Math.abs(header.bytes - bytes);
  for (const shred of shreds.toSorted((a, b) => miss(a) - miss(b)).slice(0, TAIL_TRIES)) {
    const last = await probe(shred);
    if (last?.tail && last.answer?.size === lastVolume) return last.tail.encrypted !== 'none';
  }
  return false;
}

/**
 * Whether a stretch's only promise is that of 7z sets that are locked after all. A set says so at its end, and its start
 * predicts the size of that article.
 */
export async function holdsOnlyLockedSets(
  { files, inspections }: Family,
  shreds: Shred[],
  probe: Probe,
): Promise<boolean> {
  if (inspections.some(showsNameOrOpenArchive)) return false;
  for (const { posted } of files.filter(({ start }) => start && isSevenZipStart(start))) {
    const start = shreds.find(({ header }) => header.messageId === posted.samples[0]!.messageId);
    if (!start || !(await isLocked(start, shreds, probe))) return false;
  }
  return true;
}
