import { groupBy } from '../lists.ts';
import { completenessOf } from '../releases/completeness.ts';
import { type Family, familyOf } from '../releases/family.ts';
import { hasNzb, type Release } from '../releases/release.ts';
import { isRunMember } from '../releases/run-member.ts';
import type { Span } from '../releases/spans.ts';
import type { PendingSettings } from '../settings.ts';
import type { Batch } from './batch.ts';
import { isNeighbour, neighbourSpan, withNeighbour } from './neighbours.ts';
import { classOf, isSampled, neighbourhoodOf, placeOf } from './traits.ts';

/** Releases that the rule set keeps out of the pending store, each with its class. */
export type Garbage = Map<Release, number>;

/** This many lone files of one poster in a batch, all garbage, are a flood whatever lies beyond the batch. */
const FLOOD = 100;

function garbageClass(
  family: Family,
  hasNeighbours: boolean,
  dropped: number[],
  { sample }: PendingSettings,
): number | null {
  const { root } = family;
  if (root.chunked || root.subject_name !== null || family.claims.length > 0) return null;
  // A posted NZB names other releases, whatever its own class.
  if (hasNzb(root)) return null;
  const klass = classOf(family, completenessOf(family), hasNeighbours);
  return dropped.includes(klass) && !isSampled(root, sample) ? klass : null;
}

function isComplete(family: Family): boolean {
  const { parts, expected } = completenessOf(family);
  return parts >= expected;
}

/**
 * The new releases whose class is dropped, as far as one batch proves their class: that takes every file of the
 * counter or, for a lone file, a sight of its neighbours. `settle` judges the rest.
 */
export function garbageInBatch(
  releases: Release[],
  [from, until]: Span,
  dropped: number[],
  settings: PendingSettings,
): Garbage {
  const garbage: Garbage = new Map();
  if (dropped.length === 0) return garbage;
  for (const ofPoster of groupBy(releases, ({ poster }) => poster).values()) {
    ofPoster.sort((a, b) => a.first_posted - b.first_posted);
    const judged = ofPoster.map((release, index) => {
      const family = familyOf([release]);
      const hasNeighbours = isNeighbour(release, ofPoster[index - 1]) || isNeighbour(release, ofPoster[index + 1]);
      return {
        release,
        hasNeighbours,
        klass: isComplete(family) ? garbageClass(family, hasNeighbours, dropped, settings) : null,
      };
    });
    // A lone file may be a piece of whatever else its poster has posted that is worth probing.
    const hasHope = judged.some(({ release, klass }) => klass === null && !isSampled(release, settings.sample));
    for (const { release, hasNeighbours, klass } of judged) {
      const [earliest, latest] = neighbourSpan(release);
      const isInView = earliest >= from && latest <= until;
      const isProven =
        release.files.length > 1
          ? release.file_total > 0
          : !(hasNeighbours && hasHope) && (isInView || ofPoster.length >= FLOOD);
      if (klass !== null && isProven) garbage.set(release, klass);
    }
  }
  return garbage;
}

/**
 * The settling families whose class is dropped, but for lone files with a neighbour that is being probed or named, and
 * for those that the counter rule may yet join into a release of another class.
 */
export async function garbageAtSettling(
  { trx, settings }: Batch,
  families: Family[],
  withNeighbours: Set<number>,
  dropped: number[],
): Promise<Garbage> {
  const garbage: Garbage = new Map();
  if (dropped.length === 0) return garbage;
  const hopeful = new Set<number>();
  for (const family of families) {
    const klass =
      family.members.length === 1
        ? garbageClass(family, withNeighbours.has(family.id), dropped, settings.pending)
        : null;
    if (klass !== null) garbage.set(family.root, klass);
    else if (!isSampled(family.root, settings.pending.sample)) hopeful.add(neighbourhoodOf(family.root));
  }
  const lone = [...garbage.keys()].filter(({ id }) => withNeighbours.has(id));
  const places = lone.map((release) => ({ release_id: release.id, ...placeOf(release) }));
  const named = await withNeighbour(trx, places, 'named');
  const waiting = await withNeighbour(trx, places, 'waiting', dropped);
  for (const release of lone) {
    const hasHope = hopeful.has(neighbourhoodOf(release)) || named.has(release.id) || waiting.has(release.id);
    if (hasHope || isRunMember(release)) garbage.delete(release);
  }
  return garbage;
}
