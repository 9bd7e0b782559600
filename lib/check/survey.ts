import { getOrSet } from '../lists.ts';
import { isPar2 } from '../names/files.ts';
import type { Presence } from '../provider/providers.ts';
import { completenessOf } from '../releases/completeness.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import type { Article } from '../releases/posted-file.ts';
import { isRepairable, type LostParts, repairOf } from '../releases/repair.ts';

// Finds out with as few questions as will do whether enough of a release is still there.

/** How many of the payload's articles have been asked for after each step. The later steps follow only a miss. */
const STEPS = [12, 100, 5000];
/** An estimate from a sample decides only where it is off the limit by this factor. */
const SURE = 4;
/** Fewer misses than this are no ground for an estimate. */
const MIN_MISSES = 4;

export interface FileArticle extends Article {
  file: KnownFile;
}

export type Ask = (article: Article) => Promise<Presence>;

export interface Survey {
  /** `unknown`: too much is missing, but a provider that may have it could not be asked. */
  verdict: 'there' | 'gone' | 'unknown';
  asked: number;
  missing: number;
}

/** The next `count` of these that are not yet taken, evenly spread. `phase`, from 0 to 1, shifts them all. */
function spread<T>(all: T[], count: number, phase: number, taken: Set<T>): T[] {
  const left = taken.size > 0 ? all.filter((item) => !taken.has(item)) : all;
  if (left.length <= count) return left;
  return Array.from({ length: count }, (_, index) => left[Math.floor(((index + phase) * left.length) / count)]!);
}

export async function survey(
  family: Family,
  articles: FileArticle[],
  ask: Ask,
  phase = Math.random(),
): Promise<Survey> {
  const { absent } = completenessOf(family);
  const known = repairOf(family, absent);
  const payload = articles.filter(({ file }) => !file.sidecar);
  const par2 = articles.filter(({ file }) => isPar2(file.role));
  const asked = new Set<FileArticle>();
  const lost: LostParts = new Map();
  let [missing, isInDoubt] = [0, false];

  async function askFor(some: FileArticle[]): Promise<number> {
    const answers = await Promise.all(some.map(ask));
    const lacking = some.filter((_, index) => answers[index] !== 'there');
    for (const { file, part } of lacking) getOrSet(lost, file, []).push(part);
    isInDoubt ||= answers.includes('unknown');
    return lacking.length;
  }
  const outcome = (isThere: boolean): Survey => {
    const otherwise = isInDoubt ? 'unknown' : 'gone';
    return { verdict: isThere ? 'there' : otherwise, asked: asked.size, missing };
  };

  // A release that needs repair as it is depends on its par2 files from the start.
  let hasAskedPar2 = false;
  for (const step of STEPS) {
    const some = spread(payload, step - asked.size, phase, asked);
    for (const article of some) asked.add(article);
    missing += await askFor(some);
    if (missing === 0 && known.damaged === 0) break;

    const isLast = asked.size === payload.length || step === STEPS.at(-1);
    const estimate = (): number =>
      known.damaged +
      ((repairOf(family, absent, lost).damaged - known.damaged) * payload.length) / Math.max(1, asked.size);
    if (missing >= MIN_MISSES && estimate() > SURE * known.recovery) return outcome(false);
    if (!hasAskedPar2) await askFor(spread(par2, STEPS.at(-1)!, phase, new Set()));
    hasAskedPar2 = true;

    const repair = repairOf(family, absent, lost);
    if (!isRepairable(repair)) return outcome(false);
    if (isLast || missing === 0) return outcome(estimate() <= repair.recovery);
    if (step > STEPS[0]! && SURE * estimate() <= repair.recovery) break;
  }
  return outcome(true);
}
