import type { NameSource } from '../db/tables/facts.ts';
import { distinct, partition, sumOf } from '../lists.ts';
import { isCoded } from '../names/random.ts';
import { readsAsTitle, readsAsVideoTitle } from '../names/release-title.ts';
import { packTitle } from '../names/shared-stem.ts';
import { titleInVideo } from '../names/title.ts';
import {
  ABOUT_LARGEST,
  type ListedNames,
  nameFromFolder,
  nameFromMembers,
  nameOfWhole,
  usableName,
} from '../names/usable.ts';
import { wordCount } from '../names/words.ts';
import { isWithdrawn, rankOf } from './claims.ts';
import { exactSize, type Family, type Inspection, type KnownFile } from './family.ts';
import { speaksForHost } from './folded.ts';
import { holdsAllEntries, type Listing } from './listing.ts';
import { subjectNames } from './naming-subjects.ts';

export interface Naming {
  name: string;
  source: NameSource;
}

/**
 * A list speaks for a release only if it accounts for this share of it. A cut-short list has to do so with its largest
 * entry, or a readme ahead of the payload would pass for the largest file.
 */
const FAIR_SHARE = 0.25;
/** A list that accounts for less leaves room for another episode. Samples and unrecognised par2 files take less. */
const MOST = 0.6;
/** An "episode" that is smaller than this share is a teaser. */
const LEAST_MEMBER = 0.005;

/** One word in lower case, as scene groups shorten a title for its files: `elk-tinlan`. */
const ABBREVIATION = /^[a-z\d-]+$/;

export function isAboutLargest({ payload }: Family, file: KnownFile): boolean {
  return !file.sidecar && payload.every(({ size }) => file.size >= ABOUT_LARGEST * size);
}

function listedIn(listing: Listing): ListedNames {
  const { version, largest, sidecars = [], shared } = listing;
  // Version 1 kept what all of a par2's files share, but without their quality: its entries tell more of one season.
  const isKept = version ? !holdsAllEntries(listing) : shared !== undefined && !readsAsTitle(shared);
  return { entries: largest, sidecars, shared: isKept ? (shared ?? null) : undefined };
}

function nameInListing(family: Family, listing: Listing, isPar2: boolean): string | null {
  const { complete, payloadBytes, payloadFiles, largest } = listing;
  const total = Math.max(
    1,
    sumOf(family.payload, (file) => exactSize(file) ?? file.size),
  );
  const listed = listedIn(listing);
  if (payloadBytes < MOST * total) {
    const ofSet = payloadBytes >= LEAST_MEMBER * total ? nameFromMembers(listed) : undefined;
    if (ofSet !== undefined) return ofSet;
    const leavesFilesOut =
      isPar2 &&
      complete &&
      payloadFiles < family.payload.filter(({ size }) => size >= (ABOUT_LARGEST * payloadBytes) / payloadFiles).length;
    if (leavesFilesOut) return null;
  }
  if ((complete ? payloadBytes : largest[0]!.size) >= Math.max(1, FAIR_SHARE * total)) return nameOfWhole(listed);
  return complete ? null : nameFromFolder(listed);
}

function listedNames(family: Family, inspections: Inspection[]): string[] {
  return inspections
    .flatMap(({ listing, kind }) => (listing?.largest[0] ? [{ listing, kind }] : []))
    .sort((a, b) => b.listing.payloadBytes - a.listing.payloadBytes)
    .flatMap(({ listing, kind }) => nameInListing(family, listing, kind === 'par2') ?? []);
}

/** A lone file speaks for its upload, and so does a volume, whose name and contents all the volumes share. */
function speaksForAll(family: Family, file: KnownFile): boolean {
  if (!isAboutLargest(family, file)) return false;
  const isVolume = file.role === 'archive' || file.role === 'volume';
  return isVolume || family.payload.every((other) => other === file || !isAboutLargest(family, other));
}

/** The Title of a video that is one of several names their pack, if it is an episode's. */
function videoTitles(family: Family, files: KnownFile[]): string[] {
  const total = sumOf(family.payload, ({ size }) => size);
  return files.flatMap((file) => {
    const listing: Listing | null | undefined = file.start?.listing;
    const title = listing?.videoTitle ? titleInVideo(listing.videoTitle) : null;
    if (title === null || !readsAsVideoTitle(title) || !isAboutLargest(family, file)) return [];
    const stored = listing!.largest[0];
    const isWhole = stored ? stored.size >= MOST * total : speaksForAll(family, file);
    return isWhole ? [title] : (packTitle(title) ?? []);
  });
}

/** Every name that a family has, strongest first, rejected ones included. */
export function namesOf(family: Family): Naming[] {
  const { trusted, doubtful } = subjectNames(family);
  const inspections = family.inspections.filter((inspection) => speaksForHost(family, inspection));
  const [ofPar2, ofArchives] = partition(inspections, ({ kind }) => kind === 'par2');
  const probed = family.payload.filter(({ start }) => start && inspections.includes(start));
  const yencNames = probed
    .filter((file) => speaksForAll(family, file))
    .flatMap(({ start, size }) => usableName([{ name: start!.yenc_name ?? '', size }]) ?? []);

  // A code inside is no better than the label, nor is an abbreviation than a label of several words.
  const saysLess = (name: string): boolean =>
    doubtful.length > 0 &&
    (isCoded(name) || (ABBREVIATION.test(name) && !readsAsTitle(name) && wordCount(doubtful[0]!) > 1));
  const from = (source: NameSource, names: string[]): Naming[] => distinct(names).map((name) => ({ name, source }));
  const inside = [
    ...from('par2', listedNames(family, ofPar2)),
    ...from('listing', listedNames(family, ofArchives)),
    ...from('yenc', yencNames),
    ...from('video-title', videoTitles(family, probed)),
  ];
  const standing = family.claims.filter(
    (claim) => !isWithdrawn(claim) && (claim.source !== 'twin' || holdsLargest(family, claim.release_id)),
  );
  return [
    ...standing.flatMap(({ name, source }) => (name === null ? [] : [{ name, source }])),
    ...from('subject', trusted),
    ...inside.filter(({ name }) => !saysLess(name)),
    ...from(
      'label',
      doubtful.filter((name) => !trusted.includes(name)),
    ),
  ].sort((a, b) => rankOf(a.source) - rankOf(b.source));
}

function holdsLargest(family: Family, releaseId: number): boolean {
  return family.payload.some((file) => file.release.id === releaseId && isAboutLargest(family, file));
}

export function isRejected({ members }: Family, { name, source }: Naming): boolean {
  return source !== 'operator' && members.some(({ rejected_names }) => rejected_names?.includes(name));
}
