import { maxBy, partition } from '../lists.ts';
import type { Family, KnownFile } from './family.ts';

/** A run of numbers that the file counter promises and that have not turned up, with the files on either side. */
export interface CounterHole {
  files: number;
  before: KnownFile | undefined;
  after: KnownFile | undefined;
}

export interface CounterHoles {
  holes: CounterHole[];
  /** The payload files that came under another counter, and may fill holes. */
  fills: number;
}

const placeOf = ({ posted }: KnownFile): number => posted.about.fileIndex ?? 0;

/** In the counter of a release's largest file. Null where that has none. */
export function holesOf({ files }: Family): CounterHoles | null {
  const counted = files.filter(({ posted }) => !posted.echoes);
  const total = maxBy(counted, ({ sidecar, size }) => (sidecar ? 0 : size))?.posted.about.fileTotal;
  if (!total) return null;
  const [under, others] = partition(counted, ({ posted }) => posted.about.fileTotal === total);
  const places = new Set(under.map(placeOf));
  // File 0 is an extra, unless the counter runs from 0 to one short of its total.
  const first = places.has(0) && !places.has(total) ? 0 : 1;
  const inOrder = under.filter((file) => placeOf(file) >= first).sort((a, b) => placeOf(a) - placeOf(b));
  const holes = [undefined, ...inOrder].map((before, index) => {
    const after = inOrder[index];
    return { before, after, files: (after ? placeOf(after) : first + total) - (before ? placeOf(before) + 1 : first) };
  });
  const fills = others.filter(({ sidecar }) => !sidecar).length;
  // A counter may start anywhere, as long as it has as many numbers as its total.
  const isFull = new Set(inOrder.map(placeOf)).size >= total;
  return { holes: isFull ? [] : holes.filter((hole) => hole.files > 0), fills };
}

/** Whether these files follow each other in the counter with no number between. */
export function areConsecutive(files: KnownFile[]): boolean {
  const places = files.map(placeOf).sort((a, b) => a - b);
  return places.at(-1)! - places[0]! === files.length - 1;
}
