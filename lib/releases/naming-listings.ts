import { sumOf } from '../lists.ts';
import { readsAsTitle } from '../names/judge-title.ts';
import { ABOUT_LARGEST } from '../names/largest-files.ts';
import { type ListedNames, mostTelling, nameFromFolder, nameFromMembers, nameOfWhole } from '../names/usable.ts';
import { exactSize, type Family, type Inspection } from './family.ts';
import { holdsAllEntries, type Listing } from './listing.ts';

/**
 * A list speaks for a release only if it accounts for this share of it. A cut-short list has to do so with its largest
 * entry, or a readme ahead of the payload would pass for the largest file.
 */
const FAIR_SHARE = 0.25;
/** What accounts for less of a release leaves room for another episode. Samples and unrecognised par2 files take less. */
export const MOST = 0.6;
/** An episode or a track that is a smaller share than this is a teaser. */
const LEAST_MEMBER = 0.005;

function listedIn(listing: Listing): ListedNames {
  const { version, largest, sidecars = [], shared } = listing;
  // Version 1 kept what a par2's files share without their quality. If that is a season, its three entries tell more.
  const isKept = version ? !holdsAllEntries(listing) : shared !== undefined && !readsAsTitle(shared);
  return { entries: largest, sidecars, shared: isKept ? (shared ?? null) : undefined };
}

/** Whether a release has more files of about their size than a whole par2 set describes. */
function hasUndescribed({ payload }: Family, { complete, payloadBytes, payloadFiles }: Listing): boolean {
  const least = (ABOUT_LARGEST * payloadBytes) / payloadFiles;
  return complete && payload.filter(({ size }) => size >= least).length > payloadFiles;
}

function nameInListing(family: Family, listing: Listing, kind: Inspection['kind']): string | null {
  const { complete, payloadBytes, largest } = listing;
  if (!largest[0]) return null;
  const shareOf = (bytes: number): number => bytes / sumOf(family.payload, (file) => exactSize(file) ?? file.size);
  const listed = listedIn(listing);
  if (shareOf(payloadBytes) < MOST) {
    const ofSet = shareOf(payloadBytes) >= LEAST_MEMBER ? nameFromMembers(listed) : undefined;
    if (ofSet !== undefined) return ofSet;
    if (kind === 'par2' && hasUndescribed(family, listing)) return null;
  }
  if (shareOf(complete ? payloadBytes : largest[0].size) >= FAIR_SHARE) return nameOfWhole(listed);
  return complete ? null : nameFromFolder(listed);
}

/** A listing's name, or that of the archive within it where that says more. */
function nameAtAnyDepth(family: Family, listing: Listing, kind: Inspection['kind']): string | null {
  const { inner } = listing;
  return mostTelling([nameInListing(family, listing, kind), inner && nameAtAnyDepth(family, inner, kind)]);
}

/** The names that these inspections' listings give a family, that of the largest list first. */
export function listedNames(family: Family, inspections: Inspection[]): string[] {
  const named = inspections.flatMap(({ listing, kind }) => {
    const name = listing && nameAtAnyDepth(family, listing, kind);
    return name ? [{ name, bytes: listing.payloadBytes }] : [];
  });
  return named.sort((a, b) => b.bytes - a.bytes || (a.name < b.name ? -1 : 1)).map(({ name }) => name);
}
