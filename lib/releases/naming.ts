import type { NameSource } from '../db/tables/facts.ts';
import { distinct, largestOf, partition, sumOf } from '../lists.ts';
import { isPar2 } from '../names/files.ts';
import { sharedStem, usableName } from '../names/usable.ts';
import { isWithdrawn, rankOf } from './claims.ts';
import { exactSize, type Family, type Inspection, type KnownFile } from './family.ts';

export interface Naming {
  name: string;
  source: NameSource;
}

/**
 * A list speaks for a release only if it accounts for this share of it. A cut-short list has to do so with its largest
 * entry, or a readme ahead of the payload would pass for the largest file.
 */
const FAIR_SHARE = 0.25;
/** A file that is this large beside the largest is not "a smaller file". */
const ABOUT_LARGEST = 0.5;

export function isAboutLargest({ payload }: Family, file: KnownFile): boolean {
  return !file.sidecar && payload.every(({ size }) => file.size >= ABOUT_LARGEST * size);
}

/** What only came along, such as an nfo or a sample under a subject of its own, never names the rest. */
function subjectNames(family: Family): string[] {
  if (family.members.length === 1) return family.root.subject_name ? [family.root.subject_name] : [];
  const threshold = ABOUT_LARGEST * (largestOf(family.payload)?.size ?? 0);
  const speaking = family.files.filter(
    ({ release, sidecar, role, size }) =>
      release.merged_via !== 'sidecar' && (sidecar ? isPar2(role) : size >= threshold),
  );
  const namesOf = (files: KnownFile[]): string[] =>
    distinct(files.flatMap(({ release }) => release.subject_name ?? []));
  const ofPayload = namesOf(speaking.filter(({ sidecar }) => !sidecar)).sort();
  const ofPar2 = namesOf(speaking.filter(({ sidecar }) => sidecar)).sort();
  if (ofPayload.length <= 1) return [...ofPayload, ...ofPar2];
  // Tracks or episodes, each under its own title.
  const shared = sharedStem(ofPayload.map((name) => `${name}.bin`));
  return [...ofPar2, ...(shared ? [shared] : []), ...ofPayload];
}

function listedNames(family: Family, inspections: Inspection[]): string[] {
  const fair = FAIR_SHARE * sumOf(family.payload, (file) => exactSize(file) ?? file.size);
  const isJoinedBySet = family.members.some(({ merged_via }) => merged_via === 'par2');
  return inspections
    .flatMap(({ listing }) => (listing?.largest[0] ? [listing] : []))
    .filter(({ complete, payloadBytes, largest }) => (complete ? payloadBytes : largest[0]!.size) >= Math.max(1, fair))
    .sort((a, b) => b.payloadBytes - a.payloadBytes)
    .flatMap(({ shared, largest }) => (isJoinedBySet ? shared : undefined) ?? usableName(largest) ?? []);
}

/** The yEnc name of a lone file, or of a volume, which all the volumes share. */
function yencNames(family: Family): string[] {
  return family.payload.flatMap((file) => {
    const name = file.start?.yenc_name;
    if (!name || !isAboutLargest(family, file)) return [];
    const isVolume = file.role === 'archive' || file.role === 'volume';
    const isLone = family.payload.every((other) => other === file || !isAboutLargest(family, other));
    return isVolume || isLone ? (usableName([{ name, size: file.size }]) ?? []) : [];
  });
}

/** Every name that a family has, strongest first, rejected ones included. */
export function namesOf(family: Family): Naming[] {
  const { claims, inspections } = family;
  const [ofPar2, ofArchives] = partition(inspections, ({ kind }) => kind === 'par2');
  const from = (source: NameSource, names: string[]): Naming[] => distinct(names).map((name) => ({ name, source }));
  const standing = claims.filter(
    (claim) => !isWithdrawn(claim) && (claim.source !== 'twin' || holdsLargest(family, claim.release_id)),
  );
  return [
    ...standing.flatMap(({ name, source }) => (name === null ? [] : [{ name, source }])),
    ...from('subject', subjectNames(family)),
    ...from('par2', listedNames(family, ofPar2)),
    ...from('listing', listedNames(family, ofArchives)),
    ...from('yenc', inspections.length > 0 ? yencNames(family) : []),
  ].sort((a, b) => rankOf(a.source) - rankOf(b.source));
}

function holdsLargest(family: Family, releaseId: number): boolean {
  return family.payload.some((file) => file.release.id === releaseId && isAboutLargest(family, file));
}

export function isRejected({ members }: Family, { name, source }: Naming): boolean {
  return source !== 'operator' && members.some(({ rejected_names }) => rejected_names?.includes(name));
}
