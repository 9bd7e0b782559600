// A count proves a stamped file unless a stranger stands in for an article that is missing. A stranger comes from a
// file that lacks it, so the files beyond such a file's end are probed again.
import type { Answers, WalkedFile } from './answers.ts';
import { isBorneOut } from './numbering.ts';
import type { Shred } from './shred.ts';
import { BY_SIZE, isFullLike } from './trace.ts';

/** The outermost known article of a file that lacks its start or its end, and the side on which the rest would lie. */
export interface LooseEnd {
  end: Shred;
  side: 1 | -1;
}

/** An article of a proven file, and its index among that file's parts. */
interface Held {
  stamp: number;
  file: WalkedFile;
  place: number;
}

/** The files that have one of this many articles beyond a loose end are probed again. */
const NEAR_ARTICLES = 8;

function mayHaveRest({ parts }: WalkedFile, end: Shred, answers: Answers): boolean {
  const [first, last] = [parts[0]!.shred, parts.at(-1)!.shred];
  if (parts.length <= 2 || first === end || last === end) return false;
  return isFullLike(first, end, BY_SIZE) || (end.header.bytes < first.header.bytes && answers.has(end));
}

/** The files just beyond a loose end, each with the place at which it is nearest. `held` is in order of stamp. */
function filesBeyond({ end, side }: LooseEnd, held: Held[], answers: Answers): Map<WalkedFile, number> {
  const isBeyond = ({ stamp }: Held): boolean => side * (stamp - end.stamp!) >= 0;
  const near = new Map<WalkedFile, number>();
  let at = side > 0 ? held.findIndex(isBeyond) : held.findLastIndex(isBeyond);
  for (let count = 0; count < NEAR_ARTICLES && held[at]; at += side) {
    const { file, place } = held[at]!;
    if (!mayHaveRest(file, end, answers)) continue;
    if (!near.has(file)) near.set(file, place);
    count++;
  }
  return near;
}

/** Places from `start` on towards one side, close together at first, where a stranger is likeliest. */
function placesFrom(start: number, side: 1 | -1, length: number): number[] {
  const places: number[] = [];
  for (let away = 0; away < length; away += 1 + (away >> 2)) places.push(start + side * away);
  return places;
}

export async function withoutDoubtful(files: WalkedFile[], loose: LooseEnd[], answers: Answers): Promise<WalkedFile[]> {
  const held = files
    .flatMap((file) => file.parts.map(({ shred }, place) => ({ stamp: shred.stamp!, file, place })))
    .sort((a, b) => a.stamp - b.stamp);
  const doubtful = new Set<WalkedFile>();
  for (const end of loose) {
    for (const [file, place] of filesBeyond(end, held, answers)) {
      if (doubtful.has(file)) continue;
      const { length } = file.parts;
      // Among gaps, a stranger need not move any other article's number.
      const hasGaps = file.parts.at(-1)!.part - file.parts[0]!.part >= length;
      if (hasGaps || !(await isBorneOut(file, placesFrom(place, end.side, length), answers))) doubtful.add(file);
    }
  }
  return files.filter((file) => !doubtful.has(file));
}
