import { hash } from 'node:crypto';
import { pendingClass, stretchClass } from '../db/pending-class.ts';
import type { Row } from '../db/schema.ts';
import { guessTool, TOOLS } from '../names/tool.ts';
import type { Completeness } from '../releases/completeness.ts';
import { type Family, postedBytes } from '../releases/family.ts';
import { groupsOf, mainSubject, type Release, shortHash, type Whereabouts } from '../releases/release.ts';
import { isStretch } from '../releases/stretch.ts';
import { MINUTE } from '../units.ts';

/** Files of one poster that are no further apart than this are neighbours: they may be one scattered upload. */
export const NEIGHBOUR_SECONDS = 10 * MINUTE;
/** The sample is drawn by periods of post time, so that it holds an upload's scattered files together. */
const SAMPLE_PERIOD_SECONDS = 10 * MINUTE;

/** `hasNeighbours` is whether its poster has other releases among its neighbours. */
export function classOf(family: Family, { parts, expected }: Completeness, hasNeighbours: boolean): number {
  if (isStretch(family.root)) return stretchClass(family.root.stretch.bytes);
  const bytes = postedBytes(family);
  const partial = parts < expected || (hasNeighbours && family.files.length === 1);
  return pendingClass(bytes, mainSubject(family.root).key, partial);
}

/** Its tool and group, without and with its poster. */
export function signaturesOf(release: Release): [string, string] {
  // Junk in shreds says nothing of the same tool's other uploads. A stretch's poster is its stream.
  const tool = isStretch(release) ? 'shreds' : TOOLS[guessTool(release.files[0]?.samples[0]?.messageId ?? '')];
  const wide = `${tool} ${groupsOf(release)[0]}`;
  return [wide, `${wide} ${release.poster}`];
}

/** What the lone files of one scattered upload have in common: poster, group and counter total. */
export function neighbourhoodOf(release: Release): number {
  return shortHash(`${release.poster} ${groupsOf(release)[0]} ${release.files[0]?.about.fileTotal}`);
}

/** Where a lone file's neighbours find its climb. */
export type Place = Pick<Row<'pending_releases'>, 'neighbourhood' | 'posted_at'>;

export const placeOf = (release: Release): Place => ({
  neighbourhood: neighbourhoodOf(release),
  posted_at: release.first_posted,
});

export function isSampled(release: Whereabouts, share: number): boolean {
  const period = `${groupsOf(release)[0]} ${Math.floor(release.first_posted / SAMPLE_PERIOD_SECONDS)}`;
  return hash('md5', period, 'buffer').readUInt32BE() < share * 2 ** 32;
}
