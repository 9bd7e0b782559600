import type { Family } from '../releases/family.ts';
import { isSevenZipStart, showsNameOrOpenArchive } from '../releases/stretch.ts';
import { inOrder, type Shred } from '../shreds/shred.ts';
import { mayEndFile } from '../shreds/trace.ts';
import type { KeptAnswer } from './answers.ts';

type AskKept = (shred: Shred) => Promise<KeptAnswer | undefined>;

/** So many articles of the right size are tried for the set's last, the nearest to its predicted place first. */
const TAIL_TRIES = 12;

async function isLocked(start: Shred, shreds: Shred[], probe: AskKept): Promise<boolean> {
  const first = await probe(start);
  const archiveSize = first?.inspection.contents?.archiveSize;
  if (!first?.answer || !archiveSize) return false;
  const { size, total, partSize } = first.answer;
  const lastVolume = ((archiveSize - 1) % size) + 1;
  const lastParts = Math.ceil(lastVolume / partSize);
  const end = shreds.indexOf(start) + ((archiveSize - lastVolume) / size) * total + lastParts - 1;
  // Other posters' articles put the place off, so what the subjects say counts too.
  const mayBeLast = ({ part, total: claimed }: Shred): boolean =>
    start.total <= 1 || (claimed === lastParts && (part === 1 || part === lastParts));
  const likely = shreds
    .map((shred, place) => ({ shred, away: Math.abs(place - end) }))
    .filter(({ shred }) => mayBeLast(shred) && mayEndFile(shred, start, { size: lastVolume, partSize }))
    .sort((a, b) => a.away - b.away);
  for (const { shred } of likely.slice(0, TAIL_TRIES)) {
    const last = await probe(shred);
    if (last?.tail && last.answer?.size === lastVolume) return last.tail.encrypted !== 'none';
  }
  return false;
}

/**
 * Whether a stretch's only promise is that of 7z sets that are locked after all. A set says so at its end, and its start
 * predicts the size and place of that article.
 */
export async function holdsOnlyLockedSets(
  { files, inspections }: Family,
  shreds: Shred[],
  probe: AskKept,
): Promise<boolean> {
  if (inspections.some(showsNameOrOpenArchive)) return false;
  const starts = files.filter(({ start }) => start && isSevenZipStart(start));
  for (const { posted } of starts) {
    const start = shreds.find(({ header }) => header.messageId === posted.samples[0]!.messageId);
    if (!start || !(await isLocked(start, shreds.toSorted(inOrder), probe))) return false;
  }
  return starts.length > 0;
}
