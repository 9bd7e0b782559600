// Under random names a recovery volume can pass for a missing file of its set, by its size or just by their number.
import { largestOf } from '../lists.ts';
import { absentFiles } from './absent-files.ts';
import { medianSize } from './archives.ts';
import { holesOf } from './counter-holes.ts';
import type { Family } from './family.ts';
import { bytesOf, isUnidentified, protectionOf } from './own-par2.ts';
import { repairOf } from './repair.ts';
import { hasFirstArticle, startOf, type Target } from './target.ts';

/** Volumes have one size, so a file that is none of them is among the few that are furthest from it. */
const MAX_PROBED = 8;
/** A recovery volume of about a file's size mends that file, but for this share at most. */
const SHORTFALL = 0.15;

/** The files to probe where the counter misses more than the set does, and par2 could not make up for a mistake. */
export function* lookalikes(family: Family): Iterable<Target> {
  if (!family.payload.some(isUnidentified)) return;
  const { payload, mainSet } = protectionOf(family);
  if (!mainSet) return;
  const absent = absentFiles(family);
  const unexplained = holesOf(family) ? absent.files - absent.payloadFiles : 1;
  const { slices, damaged, recovery } = repairOf(family, absent);
  const slicesPerFile = (slices * largestOf(payload)!.size) / bytesOf(payload);
  const atStake = unexplained * Math.ceil(SHORTFALL * slicesPerFile);
  if (damaged > recovery || damaged + atStake <= recovery) return;

  const usual = medianSize(payload);
  const oddest = payload.toSorted((a, b) => Math.abs(b.size - usual) - Math.abs(a.size - usual)).slice(0, MAX_PROBED);
  for (const file of oddest.filter(isUnidentified).filter(hasFirstArticle)) yield* startOf('par2', file);
}
