import { upsertRows } from '../db/bulk.ts';
import { CLASS_VERSION } from '../db/pending-class.ts';
import type { Row } from '../db/schema.ts';
import type { ClimbState } from '../db/tables/learning.ts';
import type { Assessment } from '../releases/assess.ts';
import { climbOf, type Family } from '../releases/family.ts';
import type { Release } from '../releases/release.ts';
import type { Batch } from './batch.ts';
import { classOf, neighbourhoodOf, signaturesOf } from './traits.ts';

export type Climb = Row<'pending_releases'>;

export interface ClimbChange {
  before: Climb | undefined;
  after: Climb;
}

/** What a caller knows beyond what is stored. */
export interface Circumstances {
  /** Lone files whose posters have others nearby. */
  withNeighbours?: Set<number>;
  /** Discarded releases are to wait again. */
  revive?: boolean;
}

/** The column `counted`: what a climb has added to the records. Nothing, a climb, or a climb and a name. */
const UNCOUNTED = 0;
const CLIMB = 1;
const NAME = 2;

export const isWaiting = (state: ClimbState | undefined): boolean => state === 'waiting' || state === 'spared';

function rootState(
  { names, block, target, catalogued }: Assessment,
  old: Climb | undefined,
  staysOut: boolean,
): ClimbState {
  if (names.length > 0) return 'named';
  if (block) return 'blocked';
  // Its probes are the catalog's affair now.
  if (catalogued) return 'merged';
  if (!target) return 'unnamed';
  return old?.state === 'spared' || (old?.state === 'discarded' && staysOut) ? old.state : 'waiting';
}

/** A climb that fetched nothing does not count: a sick provider must not teach. A later name counts for every member. */
function countFor({ fetched, counted }: Climb, state: ClimbState, hasEnded: boolean): number {
  if (!fetched) return UNCOUNTED;
  if (state === 'named') return NAME;
  return hasEnded || counted !== UNCOUNTED ? CLIMB : UNCOUNTED;
}

function newClimb(root: Release, targetBytes: number, hasNeighbours: boolean): Climb {
  return {
    release_id: root.id,
    state: 'waiting',
    since: new Date(),
    due_at: null,
    lease: null,
    target_bytes: targetBytes,
    klass: null,
    class_version: null,
    neighbourhood: hasNeighbours ? neighbourhoodOf(root) : null,
    posted_at: hasNeighbours ? root.first_posted : null,
    fetched: false,
    counted: UNCOUNTED,
  };
}

/** The climbs of a family's members as they should now stand, where that differs from how they do. */
export function planClimbs(
  family: Family,
  assessment: Assessment,
  { withNeighbours, revive }: Circumstances,
): ClimbChange[] {
  const { completeness, target, catalogued, names } = assessment;
  const stored = climbOf(family);
  const isNew = !stored && family.settled && !catalogued;
  if (!isNew && family.climbs.length === 0) return [];
  const climbs = isNew
    ? [newClimb(family.root, 0, withNeighbours?.has(family.id) ?? false), ...family.climbs]
    : family.climbs;
  const isWhole = family.payload.length > 0 && completeness.parts >= completeness.expected;

  return climbs.flatMap((climb) => {
    const isRoot = climb.release_id === family.id;
    const before = isRoot ? stored : climb;
    // A climb stays in the class where it has counted.
    const keepsClass = climb.class_version === CLASS_VERSION && climb.klass !== null && (!isRoot || climb.fetched);
    const klass = keepsClass ? climb.klass : classOf(family, completeness, climb.neighbourhood !== null);
    const memberState = names.length > 0 ? 'named' : 'merged';
    const state = isRoot ? rootState(assessment, stored, klass === climb.klass && !revive) : memberState;
    const isFirstTarget = isRoot && target && !catalogued && (!climb.fetched || climb.target_bytes === 0);
    const after: Climb = {
      ...climb,
      state,
      klass,
      class_version: CLASS_VERSION,
      since: state === climb.state ? climb.since : new Date(),
      target_bytes: isFirstTarget ? target.article.bytes : climb.target_bytes,
      counted: countFor(climb, state, names.length === 0 && !assessment.block && !target),
      // A named file goes on calling to its neighbours only while its upload lacks something.
      neighbourhood: state === 'named' && isWhole ? null : climb.neighbourhood,
    };
    const isSame =
      before && (Object.keys(after) as (keyof Climb)[]).every((column) => before[column] === after[column]);
    return isSame ? [] : [{ before, after }];
  });
}

/** Enters a climb in its class's record, or with -1 takes it back out. */
function account({ records, counters }: Batch, { counted, state, klass }: Climb, sign: 1 | -1): void {
  const climbs = counted >= CLIMB ? sign : 0;
  const names = counted === NAME ? sign : 0;
  const waiting = isWaiting(state) ? sign : 0;
  records.addToClass(klass, { climbs, names, waiting });
  counters.daily('climbs', climbs);
  counters.daily('names', names);
  counters.daily('pending', waiting);
}

export function accountSignatures({ records }: Batch, release: Release, { before, after }: ClimbChange): void {
  const was = before?.counted ?? UNCOUNTED;
  if (was === after.counted) return;
  const change = {
    climbs: Number(after.counted >= CLIMB) - Number(was >= CLIMB),
    names: Number(after.counted === NAME) - Number(was === NAME),
  };
  for (const signature of signaturesOf(release)) records.addToSignature(signature, change);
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

export function moveTo(state: ClimbState, climbs: Climb[]): ClimbChange[] {
  const since = new Date();
  return climbs.map((before) => ({ before, after: { ...before, state, since, lease: null, due_at: null } }));
}
