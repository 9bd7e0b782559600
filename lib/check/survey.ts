// Finds out with as few questions as will do whether enough of a release is still there.
import { getOrSet } from '../lists.ts';
import type { Presence } from '../provider/providers.ts';
import { absentFiles } from '../releases/absent-files.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { protectionOf } from '../releases/own-par2.ts';
import { isRepairable, type PartsByFile, repairOf } from '../releases/repair.ts';
import { Sample } from './sample.ts';

/** How many of the payload's articles each step asks for. The later steps follow only a miss. */
export const STEPS = [12, 100, 5000, 100_000];
/** An estimate from a sample decides only where it is off the limit by this factor. */
const SURE = 4;
/** Fewer misses than this are no ground for an estimate. */
const MIN_MISSES = 4;

export type Question = (parts: PartsByFile) => Promise<{ file: KnownFile; part: number; presence: Presence }[]>;

/** How to ask for articles of the payload and for those of par2 files, and in which steps. */
export interface Inquiry {
  askPayload: Question;
  askPar2: Question;
  steps: number[];
}

export interface Survey {
  /** `unknown`: too much is missing, but a provider that may have it could not be asked. */
  verdict: 'there' | 'gone' | 'unknown';
  /** Of the payload's articles. */
  asked: number;
  missing: number;
}

export async function survey(family: Family, { askPayload, askPar2, steps }: Inquiry): Promise<Survey> {
  const absent = absentFiles(family);
  const known = repairOf(family, absent);
  const { payload, par2 } = protectionOf(family);
  const [sample, ofPar2] = [new Sample(payload), new Sample(par2)];
  // A probe's 430 is a miss too, and the first step may not come upon another.
  const wasRefused = payload.some(({ inspections }) => inspections.some(({ outcome }) => outcome === 'missing'));
  const lost: PartsByFile = new Map();
  let [asked, missing, isInDoubt] = [0, 0, false];

  /** Returns how many of them are missing. */
  function noteLost(answers: Awaited<ReturnType<Question>>): number {
    const lacking = answers.filter(({ presence }) => presence !== 'there');
    for (const { file, part } of lacking) getOrSet(lost, file, []).push(part);
    isInDoubt ||= lacking.some(({ presence }) => presence === 'unknown');
    return lacking.length;
  }
  const outcome = (isThere: boolean): Survey => {
    const otherwise = isInDoubt ? 'unknown' : 'gone';
    return { verdict: isThere ? 'there' : otherwise, asked, missing };
  };

  for (const step of steps) {
    const answers = await askPayload(sample.draw(step));
    asked += answers.length;
    missing += noteLost(answers);
    if (missing === 0 && step === steps[0] && step !== steps.at(-1) && wasRefused) continue;
    if (missing === 0 && known.damaged === 0) break;

    // Missing articles touch the fewest slices if they lie in a row, and the most if they are scattered.
    const fewest = (missing / Math.max(1, asked)) * known.slices;
    if (missing >= MIN_MISSES && fewest > SURE * known.recovery) return outcome(false);
    noteLost(await askPar2(ofPar2.draw(STEPS.at(-1)!)));

    const repair = repairOf(family, absent, lost);
    const most = known.damaged + (repair.damaged - known.damaged) / sample.share;
    if (!isRepairable(repair)) return outcome(false);
    if (sample.share === 1 || step === steps.at(-1) || missing === 0) return outcome(most <= repair.recovery);
    if (step > steps[0]! && SURE * most <= repair.recovery) break;
  }
  return outcome(true);
}
