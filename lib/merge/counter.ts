import { distinct, idOf } from '../lists.ts';
import { roleOf } from '../names/files.ts';
import { loadReleases } from '../releases/load.ts';
import { mainSubject, type Release } from '../releases/release.ts';
import { type Counted, countedIn } from '../releases/run-member.ts';
import { loadNeighbours } from './neighbours.ts';
import {
  type JoinRule,
  type Lead,
  leaveApart,
  oneOfEach,
  PAUSE_SECONDS,
  rootIdOf,
  splitAtPauses,
  WINDOW_SECONDS,
} from './rule.ts';
import { planRun } from './run-plan.ts';

const numbersIn = (posting: Counted[]): number => new Set(posting.map(({ number }) => number)).size;
const releasesOf = (posting: Counted[]): Release[] => distinct(posting.map(({ release }) => release));

/** The files around `seed` that no pause parts from it, in order. A file and its repost count once. */
export function postingOf(seed: Release, releases: Release[], pause = PAUSE_SECONDS): Counted[] {
  const byNumber = releases.flatMap(countedIn).sort((a, b) => a.number - b.number);
  const postings = splitAtPauses(byNumber, pause, ({ file }) => [file.postedAt, file.lastAt]);
  const posting = postings.find((each) => each.some(({ release }) => release.id === seed.id)) ?? [];
  return oneOfEach(posting, ({ release, number }) => `${rootIdOf(release)} ${release.key.toString('hex')} ${number}`);
}

/** Beside other runs, one must come in order, with the one before it finished and the one after it not begun. */
function runAmongOthers(seed: Release, posting: Counted[]): Counted[] {
  const total = seed.file_total;
  const at = posting.findIndex(({ release }) => release.id === seed.id);
  const start = at - (posting[at]?.number ?? 0) + 1;
  const run = posting.slice(Math.max(0, start), start + total);
  const [previous, next] = [posting[start - 1], posting[start + total]];
  const isClear =
    run.every(({ number }, index) => number === index + 1) &&
    (!previous || (previous.number === total && run.every(({ file }) => previous.file.lastAt < file.postedAt))) &&
    (!next || (next.number === 1 && run.every(({ file }) => file.lastAt < next.file.postedAt)));
  return isClear ? run : [];
}

/** The releases of the run that `seed` is in, or the doubt about it. Alone in its posting, a run may come in any order. */
export function findRun(seed: Release, posting: Counted[]): Release[] | string {
  const [total, numbers] = [seed.file_total, numbersIn(posting)];
  if (numbers < total) return `has ${numbers} of its counter's ${total} files; waiting for par2 or a stem`;
  const run = posting.length === total ? posting : runAmongOthers(seed, posting);
  const releases = releasesOf(run);
  const isExact = run.length === total && releases.flatMap(countedIn).length === total;
  return isExact ? releases : 'counter runs overlap; waiting for par2 or a stem';
}

/** The label of a release whose file has a random name of its own, if that label is all that names it. */
export function labelOver(release: Release): string | null {
  const { name, labelTitle, doubtful, fileName } = mainSubject(release);
  return doubtful && name === labelTitle && roleOf(fileName) === 'unknown' ? labelTitle : null;
}

/** A label that is too doubtful for a key still bridges pauses, where its files count from 1 to their total in order. */
export function findSlowRun(seed: Release, releases: Release[]): Release[] | null {
  const label = labelOver(seed);
  if (label === null) return null;
  const alike = releases.filter((release) => mainSubject(release).labelTitle === label);
  const run = runAmongOthers(seed, postingOf(seed, alike, WINDOW_SECONDS));
  const found = findRun(seed, run);
  return typeof found === 'string' ? null : found;
}

function leadFor({ id: seed }: Release, run: Release[] | string): Lead {
  if (typeof run === 'string') return { seed, ids: [], plan: () => leaveApart(seed, run) };
  return { seed, ids: run.map(idOf), plan: (families) => planRun(run, families) };
}

/** Releases of one poster and group whose files count from 1 to their total become one, before any probe. */
export const counterRule: JoinRule = {
  task: 'counter',
  via: 'counter',
  async leads(db, seeds) {
    const leads: Lead[] = [];
    const judged = new Set<number>();
    for (const seed of await loadReleases(db, seeds)) {
      if (judged.has(seed.id) || countedIn(seed).length === 0) continue;
      const total = seed.file_total;
      const reach = labelOver(seed) ? WINDOW_SECONDS : Math.min(WINDOW_SECONDS, 3 * total * PAUSE_SECONDS);
      // Enough on each side to hold the seed's run, what borders on it, and the files of the seed's own second.
      const around = await loadNeighbours(db, seed, {
        before: reach,
        after: reach + seed.last_posted - seed.first_posted,
        limit: 2 * total + 100,
        where: (eb) => eb('file_total', '=', total),
      });
      const posting = postingOf(seed, around);
      const isShort = numbersIn(posting) < total;
      const [run, posted] = [(isShort && findSlowRun(seed, around)) || findRun(seed, posting), releasesOf(posting)];
      // A run, or a posting that is short of one, would come out the same from any of its members.
      if (typeof run !== 'string') for (const { id } of run) judged.add(id);
      else if (isShort) for (const { id } of posted) judged.add(id);
      const isRepeat = typeof run === 'string' && posted.some(({ id }) => id === leads.at(-1)?.seed);
      if (!isRepeat && (typeof run === 'string' ? posted : run).length > 1) leads.push(leadFor(seed, run));
    }
    return leads;
  },
};
