import { idOf } from '../lists.ts';
import type { Family } from '../releases/family.ts';
import { loadReleases } from '../releases/load.ts';
import type { Release } from '../releases/release.ts';
import { counterNumber, isRunMember } from '../releases/run-member.ts';
import { loadNeighbours } from './neighbours.ts';
import {
  familiesOf,
  type JoinPlan,
  type JoinRule,
  type Lead,
  leaveApart,
  NO_PLAN,
  oneOfEach,
  PAUSE_SECONDS,
  releaseIn,
  rootIdOf,
  splitAtPauses,
  WINDOW_SECONDS,
} from './rule.ts';
import { areSeveralWorks } from './works.ts';

/** The releases around `seed` that no pause parts from it, in order. A file and its repost count once. */
function postingOf(seed: Release, releases: Release[]): Release[] {
  const inOrder = releases.toSorted((a, b) => a.first_posted - b.first_posted || counterNumber(a) - counterNumber(b));
  const postings = splitAtPauses(inOrder, PAUSE_SECONDS, ({ first_posted, last_posted }) => [
    first_posted,
    last_posted,
  ]);
  const posting = postings.find((each) => each.some(({ id }) => id === seed.id)) ?? [];
  return oneOfEach(posting, (release) => `${rootIdOf(release)} ${release.key.toString('hex')}`);
}

/**
 * The run that `seed` is in, or the doubt about it. Alone in its posting, a run may come in any order. Beside others
 * it must come in order, with the one before it finished and the one after it not begun.
 */
export function findRun(seed: Release, posting: Release[]): Release[] | string {
  const total = seed.file_total;
  const numbers = new Set(posting.map(counterNumber));
  if (numbers.size < total) return `has ${numbers.size} of its counter's ${total} files; waiting for par2 or a stem`;
  if (posting.length === total) return posting;

  const start = posting.findIndex(({ id }) => id === seed.id) - counterNumber(seed) + 1;
  const run = posting.slice(Math.max(0, start), start + total);
  const [previous, next] = [posting[start - 1], posting[start + total]];
  const isClear =
    run.length === total &&
    run.every((release, index) => counterNumber(release) === index + 1) &&
    (!previous || (counterNumber(previous) === total && previous.last_posted < run[0]!.first_posted)) &&
    (!next || (counterNumber(next) === 1 && run.every(({ last_posted }) => last_posted < next.first_posted)));
  return isClear ? run : 'counter runs overlap; waiting for par2 or a stem';
}

/** A file that a poster adds to every upload is a repost, and so may be in another run's family already. */
function holdsAnotherRun(join: Family[], ids: number[], total: number): boolean {
  const counted = join.flatMap(({ members }) =>
    members.filter((member) => member.file_total === total && isRunMember(member)),
  );
  const inRun = new Set(ids);
  const keys = new Set(counted.filter(({ id }) => inRun.has(id)).map(({ key }) => key.toString('hex')));
  return counted.some(({ key }) => !keys.has(key.toString('hex')));
}

export function planRun(seed: Release, ids: number[], families: Map<number, Family>): JoinPlan {
  const join = familiesOf(ids, families);
  const isAsSeen = ids.every((id) => releaseIn(families, id)?.files.length === 1);
  // Until all have settled, another run may yet turn out to overlap. The last to settle asks again.
  if (!isAsSeen || !join.every(({ settled }) => settled)) return NO_PLAN;
  if (holdsAnotherRun(join, ids, seed.file_total)) return NO_PLAN;
  if (areSeveralWorks(join)) return leaveApart(ids[0]!, 'its counter runs over different titles');
  return { join, evidence: `counters 1–${seed.file_total} unbroken`, apart: [] };
}

function leadFor(seed: Release, run: Release[] | string): Lead {
  if (typeof run === 'string') return { seed: seed.id, ids: [], plan: () => leaveApart(seed.id, run) };
  const ids = run.map(idOf);
  return { seed: seed.id, ids, plan: (families) => planRun(seed, ids, families) };
}

/** One-file releases of one poster and group whose counters run from 1 to their total become one, before any probe. */
export const counterRule: JoinRule = {
  task: 'counter',
  via: 'counter',
  async leads(db, seeds) {
    const leads: Lead[] = [];
    const judged = new Set<number>();
    for (const seed of (await loadReleases(db, seeds)).filter(isRunMember)) {
      if (judged.has(seed.id)) continue;
      const total = seed.file_total;
      const reach = Math.min(WINDOW_SECONDS, 3 * total * PAUSE_SECONDS);
      // Enough on each side to hold the seed's run, what borders on it, and the files of the seed's own second.
      const around = await loadNeighbours(db, seed, {
        before: reach,
        after: reach,
        limit: 2 * total + 100,
        where: (eb) => eb('file_total', '=', total),
      });
      const posting = postingOf(seed, around.filter(isRunMember));
      const run = findRun(seed, posting);
      const isShort = new Set(posting.map(counterNumber)).size < total;
      // A run, or a posting that is short of one, would come out the same from any of its members.
      if (typeof run !== 'string') for (const { id } of run) judged.add(id);
      else if (isShort) for (const { id } of posting) judged.add(id);
      const isRepeat = typeof run === 'string' && posting.some(({ id }) => id === leads.at(-1)?.seed);
      if (!isRepeat && posting.length > 1) leads.push(leadFor(seed, run));
    }
    return leads;
  },
};
