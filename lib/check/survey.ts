import { getOrSet } from '../lists.ts';
import type { Presence } from '../provider/providers.ts';
import { absentFiles } from '../releases/absent-files.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { protectionOf } from '../releases/own-par2.ts';
import type { Article } from '../releases/posted-file.ts';
import { isRepairable, type LostParts, repairOf } from '../releases/repair.ts';

// Finds out with as few questions as will do whether enough of a release is still there.

/** How many of the payload's articles have been asked for after each step. The later steps follow only a miss. */
export const STEPS = [12, 100, 5000, 100_000];
/** An estimate from a sample decides only where it is off the limit by this factor. */
const SURE = 4;
/** Fewer misses than this are no ground for an estimate. */
const MIN_MISSES = 4;

export interface FileArticle extends Article {
  file: KnownFile;
}

/** How to ask for an article of the payload and for one of a par2 file, and in which steps. */
export interface Inquiry {
  askPayload: PresenceQuestion;
  askPar2: PresenceQuestion;
  steps: number[];
}

export type PresenceQuestion = (article: Article) => Promise<Presence>;

export interface Survey {
  /** `unknown`: too much is missing, but a provider that may have it could not be asked. */
  verdict: 'there' | 'gone' | 'unknown';
  asked: number;
  missing: number;
}

function articlesIn(files: KnownFile[], articles: FileArticle[]): FileArticle[] {
  const wanted = new Set(files);
  return articles.filter(({ file }) => wanted.has(file));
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
  { askPayload, askPar2, steps }: Inquiry,
): Promise<Survey> {
  const absent = absentFiles(family);
  const known = repairOf(family, absent);
  const protection = protectionOf(family);
  const [payload, par2] = [articlesIn(protection.payload, articles), articlesIn(protection.par2, articles)];
  const phase = Math.random();
  const asked = new Set<FileArticle>();
  const lost: LostParts = new Map();
  let [missing, isInDoubt] = [0, false];

  async function askFor(some: FileArticle[], ask: PresenceQuestion): Promise<number> {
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

  let hasAskedPar2 = false;
  for (const step of steps) {
    const some = spread(payload, step - asked.size, phase, asked);
    for (const article of some) asked.add(article);
    missing += await askFor(some, askPayload);
    if (missing === 0 && known.damaged === 0) break;

    // Missing articles touch the fewest slices if they lie in a row, and the most if they are scattered.
    const sampled = asked.size / Math.max(1, payload.length) || 1;
    const fewest = (missing / Math.max(1, asked.size)) * known.slices;
    if (missing >= MIN_MISSES && fewest > SURE * known.recovery) return outcome(false);
    if (!hasAskedPar2) await askFor(spread(par2, STEPS.at(-1)!, phase, new Set()), askPar2);
    hasAskedPar2 = true;

    const repair = repairOf(family, absent, lost);
    const most = known.damaged + (repair.damaged - known.damaged) / sampled;
    if (!isRepairable(repair)) return outcome(false);
    if (sampled === 1 || step === steps.at(-1) || missing === 0) return outcome(most <= repair.recovery);
    if (step > steps[0]! && SURE * most <= repair.recovery) break;
  }
  return outcome(true);
}
