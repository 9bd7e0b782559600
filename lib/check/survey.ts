// Finds out with as few questions as will do whether enough of a release is still there.
import { getOrSet } from '../lists.ts';
import type { Presence } from '../provider/providers.ts';
import { absentFiles } from '../releases/absent-files.ts';
import type { Family, KnownFile } from '../releases/family.ts';
import { protectionOf } from '../releases/own-par2.ts';
import { isRepairable, type PartsByFile, type Repair, repairOf } from '../releases/repair.ts';
import { Sample } from './sample.ts';

/** How many articles a check asks for while none is missing: a quick one, and a thorough one at most. */
export const FIRST_STEP = { quick: 12, thorough: 200 };
/** How many it goes on to after a miss. */
export const LATER_STEPS = [500, 5000, 100_000];
/** The chance that a thorough check may have of passing over a loss that is just beyond repair. */
const SLIP = 0.01;
/** It counts on the par2 files, so it asks for this many of their articles too. */
const PAR2_ARTICLES = 3;
/** An estimate from a sample decides only where it is off the limit by this factor. */
const SURE = 4;
/** Fewer misses than this are no ground for an estimate. */
const MIN_MISSES = 4;

export type Question = (parts: PartsByFile) => Promise<{ file: KnownFile; part: number; presence: Presence }[]>;

/** How to ask for articles of the payload and for those of par2 files, and in which steps. */
export interface Inquiry {
  askPayload: Question;
  askPar2: Question;
  isThorough: boolean;
  laterSteps: number[];
}

export interface Survey {
  /** `unknown`: too much is missing, but a provider that may have it could not be asked. */
  verdict: 'there' | 'gone' | 'unknown';
  /** Of the payload's articles. */
  asked: number;
  missing: number;
}

/** How many of these articles must be there to show that no more are lost than par2 could mend, however they lie. */
function enoughOf(articles: number, { slices, damaged, recovery }: Repair): number {
  const slicesPerArticle = Math.ceil(slices / articles) + 1;
  const fatalShare = (Math.floor(Math.max(0, recovery - damaged) / slicesPerArticle) + 1) / articles;
  return Math.max(FIRST_STEP.quick, Math.min(FIRST_STEP.thorough, Math.ceil(-Math.log(SLIP) / fatalShare)));
}

/** A probe or the last check found an article missing. */
function hasMissedBefore({ payload, check }: Family): boolean {
  return (
    !!check?.missing || payload.some(({ inspections }) => inspections.some(({ outcome }) => outcome === 'missing'))
  );
}

export async function survey(
  family: Family,
  { askPayload, askPar2, isThorough, laterSteps }: Inquiry,
): Promise<Survey> {
  const absent = absentFiles(family);
  const known = repairOf(family, absent);
  const { payload, par2 } = protectionOf(family);
  const [sample, ofPar2] = [new Sample(payload), new Sample(par2)];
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

  async function ask(count: number): Promise<void> {
    const answers = await askPayload(sample.draw(count, { withEnds: count > FIRST_STEP.quick }));
    asked += answers.length;
    missing += noteLost(answers);
  }

  const [first, firstOfPar2] = isThorough ? [enoughOf(sample.total, known), PAR2_ARTICLES] : [FIRST_STEP.quick, 0];
  const [, ofRecovery] = await Promise.all([ask(first), askPar2(ofPar2.draw(firstOfPar2))]);
  const isSuspect = noteLost(ofRecovery) > 0 || hasMissedBefore(family);
  if (isSuspect && missing === 0 && laterSteps[0]) await ask(laterSteps[0]);
  // Only a release that is whole by the help of its par2 files depends on all of those.
  if (missing === 0 && (known.damaged === 0 || !isRepairable(known))) return outcome(true);

  for (let step = 0; ; step++) {
    // Missing articles touch the fewest slices if they lie in a row, and the most if they are scattered.
    const fewest = (missing / Math.max(1, asked)) * known.slices;
    if (missing >= MIN_MISSES && fewest > SURE * known.recovery) return outcome(false);
    noteLost(await askPar2(ofPar2.draw(LATER_STEPS.at(-1)!)));

    const repair = repairOf(family, absent, lost);
    const worst = known.damaged + (repair.damaged - known.damaged) / sample.share;
    if (!isRepairable(repair)) return outcome(false);
    const next = laterSteps[step];
    if (sample.share === 1 || !next || missing === 0) return outcome(worst <= repair.recovery);
    if (step > 0 && SURE * worst <= repair.recovery) return outcome(true);
    await ask(next);
  }
}
