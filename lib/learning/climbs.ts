import { anyOf, NOW, upsertRows } from '../db/bulk.ts';
import { CLASS_VERSION } from '../db/pending-class.ts';
import type { Row } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import { FREE } from '../jobs/lease.ts';
import { releaseIdOf } from '../lists.ts';
import type { Assessment } from '../releases/assess.ts';
import { climbOf, type Family } from '../releases/family.ts';
import type { Release } from '../releases/release.ts';
import { isPromising, isStretch } from '../releases/stretch.ts';
import type { Batch } from './batch.ts';
import { classOf, type Place, placeOf, signaturesOf } from './traits.ts';

export type Climb = Row<'pending_releases'>;

export interface ClimbChange {
  before: Climb | undefined;
  after: Climb;
}

/** What a caller knows beyond what is stored. */
export interface Circumstances {
  /** The lone files that have neighbours. */
  withNeighbours?: Set<number>;
  /** What a verdict has discarded, or left to the sample, is to wait again. */
  revive?: boolean;
}

/** The column `counted`: what a climb has added to the records. Nothing, a climb, or a climb and a name. */
const UNCOUNTED = 0;
const CLIMB = 1;
const NAME = 2;

export const isWaiting = (state: ClimbState | undefined): boolean =>
  state === 'waiting' || state === 'spared' || state === 'sampled';

/** What decides a climb's state. */
interface Standing {
  assessment: Assessment;
  isRoot: boolean;
  /** It has a name, or leads to one: it is a posted NZB, or a stretch that is worth assembling. */
  hasSucceeded: boolean;
  was: ClimbState;
  /** It is in the class that it was judged in, and no sweep has asked for it. */
  verdictHolds: boolean;
}

/** A climb is in the first of these states that applies, and else waiting. */
const STATES: [ClimbState, (standing: Standing) => boolean][] = [
  ['named', ({ hasSucceeded }) => hasSucceeded],
  // The release that it went into climbs for it.
  ['merged', ({ isRoot }) => !isRoot],
  ['blocked', ({ assessment }) => assessment.block !== undefined],
  // It has joined a release in the catalog, whose targets are candidates.
  ['merged', ({ assessment }) => assessment.catalogued],
  ['unnamed', ({ assessment }) => assessment.target === null],
  ['spared', ({ was }) => was === 'spared'],
  ['sampled', ({ was, verdictHolds }) => was === 'sampled' && verdictHolds],
  ['discarded', ({ was, verdictHolds }) => was === 'discarded' && verdictHolds],
];

/** A climb that fetched nothing does not count: a sick provider must not teach. A later name counts for every member. */
function countFor({ fetched, counted }: Climb, state: ClimbState, hasEnded: boolean): number {
  if (!fetched) return UNCOUNTED;
  if (state === 'named') return NAME;
  return hasEnded || counted !== UNCOUNTED ? CLIMB : UNCOUNTED;
}

const NO_PLACE = { neighbourhood: null, posted_at: null };

/** The rest of a named file's upload may come at any time, and is spared if it finds the file. A whole one has no rest. */
function placeOfNamed({ release_id }: Climb, { members, payload }: Family, { completeness }: Assessment): Place {
  const own = members.find(({ id }) => id === release_id)!;
  const isWhole = payload.length > 0 && completeness.parts >= completeness.expected;
  return isWhole || own.files.length > 1 || isStretch(own) ? NO_PLACE : placeOf(own);
}

function newClimb(root: Release, hasNeighbours: boolean): Climb {
  return {
    release_id: root.id,
    state: 'waiting',
    since: new Date(),
    due_at: null,
    lease: null,
    target_bytes: 0,
    klass: null,
    class_version: null,
    ...(hasNeighbours ? placeOf(root) : NO_PLACE),
    fetched: false,
    counted: UNCOUNTED,
  };
}

/** A climb stays in the class where it has counted, and a member in the one that it had when it was merged. */
function classFor(climb: Climb, family: Family, { completeness }: Assessment): number {
  const isFixed = climb.release_id !== family.id || climb.fetched;
  if (isFixed && climb.klass !== null && climb.class_version === CLASS_VERSION) return climb.klass;
  return classOf(family, completeness, climb.neighbourhood !== null);
}

const isOnlyNzb = ({ payload, inspections }: Family): boolean =>
  payload.length === 0 && inspections.some(({ listing }) => listing?.isNzb);

function advanced(climb: Climb, family: Family, assessment: Assessment, { revive }: Circumstances): Climb {
  const { target, catalogued, names, block } = assessment;
  const isRoot = climb.release_id === family.id;
  const klass = classFor(climb, family, assessment);
  const hasSucceeded = names.length > 0 || isPromising(family) || isOnlyNzb(family);
  const standing = {
    assessment,
    isRoot,
    hasSucceeded,
    was: climb.state,
    verdictHolds: klass === climb.klass && !revive,
  };
  const state = STATES.find(([, applies]) => applies(standing))?.[0] ?? 'waiting';
  const isFirstTarget = isRoot && target && !catalogued && (!climb.fetched || climb.target_bytes === 0);
  return {
    ...climb,
    state,
    klass,
    class_version: CLASS_VERSION,
    since: state === climb.state ? climb.since : new Date(),
    target_bytes: isFirstTarget ? target.article.bytes : climb.target_bytes,
    counted: countFor(climb, state, names.length === 0 && !block && !target),
    ...(state === 'named' && placeOfNamed(climb, family, assessment)),
  };
}

/** The climbs of a family's members as they should now stand, where that differs from how they do. */
export function planClimbs(family: Family, assessment: Assessment, circumstances: Circumstances): ClimbChange[] {
  const changes: ClimbChange[] = family.climbs
    .map((before) => ({ before, after: advanced(before, family, assessment, circumstances) }))
    .filter(({ before, after }) => (Object.keys(after) as (keyof Climb)[]).some((key) => before[key] !== after[key]));
  if (climbOf(family) || !family.settled || assessment.catalogued) return changes;
  const fresh = newClimb(family.root, circumstances.withNeighbours?.has(family.id) ?? false);
  return [{ before: undefined, after: advanced(fresh, family, assessment, circumstances) }, ...changes];
}

/** Enters a climb in its class's record, or with -1 takes it back out. */
function account({ records, counters }: Batch, { counted, state, klass, fetched }: Climb, sign: 1 | -1): void {
  const climbs = counted >= CLIMB ? sign : 0;
  const names = counted === NAME ? sign : 0;
  const waiting = isWaiting(state) ? sign : 0;
  records.addToClass(klass, { climbs, names, waiting });
  if (climbs) counters.daily('climbs', sign);
  if (names) counters.daily('names', sign);
  if (waiting) counters.daily('pending', sign);
  if (state === 'discarded' && !fetched) counters.daily('unprobed', sign);
}

export function accountSignatures({ records }: Batch, { members }: Family, { before, after }: ClimbChange): void {
  const was = before?.counted ?? UNCOUNTED;
  if (was === after.counted) return;
  const change = {
    climbs: Number(after.counted >= CLIMB) - Number(was >= CLIMB),
    names: Number(after.counted === NAME) - Number(was === NAME),
  };
  const release = members.find(({ id }) => id === after.release_id)!;
  records.addToSignatures(signaturesOf(release), after.klass, change);
}

/** The caller holds the locks on the rows that exist. */
export function saveClimbs(batch: Batch, changes: ClimbChange[]): Promise<void> {
  for (const { before, after } of changes) {
    // Taking back what the row had added makes counting twice impossible.
    if (before) account(batch, before, -1);
    account(batch, after, 1);
  }
  const rows = changes.map(({ after }) => after);
  return upsertRows(batch.trx, 'pending_releases', ['release_id'], rows);
}

/** Puts locked climbs in another state, and frees them. */
export async function moveClimbs(batch: Batch, state: ClimbState, climbs: Climb[]): Promise<void> {
  if (climbs.length === 0) return;
  for (const climb of climbs) {
    account(batch, climb, -1);
    account(batch, { ...climb, state }, 1);
  }
  const moved = batch.trx.updateTable('pending_releases').set({ state, since: NOW, ...FREE });
  await moved.where('release_id', '=', anyOf(climbs.map(releaseIdOf))).execute();
}
