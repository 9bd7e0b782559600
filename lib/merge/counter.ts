import { sql } from 'kysely';
import { idOf } from '../lists.ts';
import { loadReleases } from '../releases/load.ts';
import type { Release } from '../releases/release.ts';
import { counterNumber, isRunMember } from '../releases/run-member.ts';
import { MINUTE } from '../units.ts';
import { nearby } from './nearby.ts';
import { familiesOf, type Lead, leaveApart, NO_PLAN, type Rule, WINDOW_SECONDS } from './rule.ts';

/** A longer pause ends a run. */
const PAUSE_SECONDS = 10 * MINUTE;

/** The releases around `seed` that no pause parts from it, in the order of their posting. */
function sessionOf(seed: Release, releases: Release[]): Release[] {
  let session: Release[] = [];
  let until = -Infinity;
  for (const release of releases.toSorted(
    (a, b) => a.first_posted - b.first_posted || counterNumber(a) - counterNumber(b),
  )) {
    if (release.first_posted - until > PAUSE_SECONDS) {
      if (session.some(({ id }) => id === seed.id)) break;
      session = [];
    }
    session.push(release);
    until = Math.max(until, release.last_posted);
  }
  return session.some(({ id }) => id === seed.id) ? session : [];
}

/**
 * The run that `seed` is in, or the doubt about it. Alone in its session, a run may come in any order. Beside others
 * it must come in order, with the one before it finished and the one after it not begun.
 */
export function findRun(seed: Release, session: Release[]): Release[] | string {
  const total = seed.file_total;
  const numbers = new Set(session.map(counterNumber));
  if (numbers.size < total)
    return `has ${numbers.size} of its counter's ${total} files nearby; waiting for par2 or a stem`;
  if (session.length === total) return session;

  const start = session.findIndex(({ id }) => id === seed.id) - counterNumber(seed) + 1;
  const run = session.slice(Math.max(0, start), start + total);
  const [previous, next] = [session[start - 1], session[start + total]];
  const isClear =
    run.length === total &&
    run.every((release, index) => counterNumber(release) === index + 1) &&
    (!previous || (counterNumber(previous) === total && previous.last_posted < run[0]!.first_posted)) &&
    (!next || (counterNumber(next) === 1 && run.every(({ last_posted }) => last_posted < next.first_posted)));
  return isClear ? run : 'counter runs overlap; waiting for par2 or a stem';
}

function leadFor(seed: Release, run: Release[] | string): Lead {
  if (typeof run === 'string') return { seed: seed.id, ids: [], plan: () => leaveApart(seed.id, run) };
  const ids = run.map(idOf);
  return {
    seed: seed.id,
    ids,
    plan(families) {
      const join = familiesOf(ids, families);
      const isAsSeen = ids.every(
        (id) => families.get(id)?.members.find((member) => member.id === id)?.files.length === 1,
      );
      // Until all have settled, another run may yet turn out to overlap. The last to settle asks again.
      if (!isAsSeen || !join.every(({ settled }) => settled)) return NO_PLAN;
      return { join, evidence: `counters 1–${seed.file_total} unbroken`, apart: [] };
    },
  };
}

/** One-file releases of one poster and group whose counters run from 1 to their total become one, before any probe. */
export const counterRule: Rule = {
  via: 'counter',
  async leads(db, seeds) {
    const leads: Lead[] = [];
    const judged = new Set<number>();
    for (const seed of (await loadReleases(db, seeds)).filter(isRunMember)) {
      if (judged.has(seed.id)) continue;
      const total = seed.file_total;
      const reach = Math.min(WINDOW_SECONDS, 3 * total * PAUSE_SECONDS);
      // Enough on each side to hold the seed's run, what borders on it, and the files of the seed's own second.
      const around = await nearby(db, seed, {
        before: reach,
        after: reach,
        limit: 2 * total + 100,
        where: sql`file_total = ${total}`,
      });
      const session = sessionOf(seed, around.filter(isRunMember));
      const run = findRun(seed, session);
      const isShort = new Set(session.map(counterNumber)).size < total;
      // A run, or a session that is short of one, would come out the same from any of its members.
      if (typeof run !== 'string') for (const { id } of run) judged.add(id);
      else if (isShort) for (const { id } of session) judged.add(id);
      const isRepeat = typeof run === 'string' && session.some(({ id }) => id === leads.at(-1)?.seed);
      if (!isRepeat && session.length > 1) leads.push(leadFor(seed, run));
    }
    return leads;
  },
};
