import type { Row } from '../db/schema.ts';
import { groupBy, sumOf } from '../lists.ts';
import { type FileRole, isPar2, isSidecar, MIN_GALLERY, roleOf } from '../names/files.ts';
import { MB } from '../units.ts';
import type { CheckRecord } from './checks.ts';
import type { Claim } from './claims.ts';
import type { Listing } from './listing.ts';
import type { PostedFile } from './posted-file.ts';
import { servedFiles } from './postings.ts';
import type { Release } from './release.ts';
import { sizeOf, type Span } from './spans.ts';

export interface Inspection extends Omit<Row<'inspections'>, 'listing'> {
  listing: Listing | null;
}

/** A posted file in the light of what probes have shown of it. */
export interface KnownFile {
  release: Release;
  /** Its place among its release's files. */
  position: number;
  posted: PostedFile;
  /** The same file in other postings, which have what this one may lack. */
  copies: KnownFile[];
  /** The parts that it has, with those of its copies. */
  seen: Span[];
  inspections: Inspection[];
  /** The inspection of its lowest part, if that could be read. */
  start: Inspection | undefined;
  /** The subject's name, or the yEnc name where that tells more. */
  name: string | null;
  role: FileRole;
  sidecar: boolean;
  /** The size of the whole file, decoded: an estimate from the headers. */
  size: number;
}

/** A release together with those that were merged into it: what users see as one. Most have one member. */
export interface Family {
  id: number;
  root: Release;
  /** The root first. */
  members: Release[];
  /** Each once, however often it was posted. */
  files: KnownFile[];
  /** The files that are not sidecars. */
  payload: KnownFile[];
  inspections: Inspection[];
  /** Strongest first. */
  claims: Claim[];
  check: CheckRecord | undefined;
  settled: boolean;
  climbs: Row<'pending_releases'>[];
  candidate: Row<'probe_candidates'> | undefined;
  entry: Row<'catalog'> | undefined;
}

/** Escapes, line ends and headers make an article this much larger than its data. */
export const YENC_OVERHEAD = 1.03;
/** A size estimated from headers is good to within this share, and what each article's own header lines may add. */
export const SIZE_TOLERANCE = 0.04;
const HEADER_BYTES = 1500;
/** A larger "nfo" is a payload in disguise. */
const MAX_SIDECAR_BYTES = 20 * MB;

/** Names lie, so the contents have the last word. */
function roleByContents(named: FileRole, size: number, start: Inspection | undefined): FileRole {
  const isNamedPar2 = isPar2(named);
  if (start?.kind === 'par2') return isNamedPar2 ? named : 'par2-index';
  if (start?.listing?.isNzb) return 'sidecar';
  if (start?.kind && start.kind !== 'other') return start.listing?.volume === 'later' ? 'volume' : 'archive';
  const isDisguised = isNamedPar2 ? start?.kind === 'other' : named === 'sidecar' && size > MAX_SIDECAR_BYTES;
  return isDisguised ? 'unknown' : named;
}

function knownFile(release: Release, position: number, inspections: Inspection[]): KnownFile {
  const posted = release.files[position]!;
  const start = inspections.find(
    ({ part, outcome, target }) => part === posted.samples[0]?.part && outcome === 'read' && target !== '7z-tail',
  );
  const { fileName } = posted.about;
  const name = start?.yenc_name && roleOf(fileName) === 'unknown' ? start.yenc_name : fileName;
  const seen = sizeOf(posted.seen);
  const size = Math.round(((posted.bytes / Math.max(1, seen)) * Math.max(seen, posted.parts)) / YENC_OVERHEAD);
  const role = roleByContents(roleOf(name), size, start);
  const sidecar = role === 'image' ? isSidecar(name, size) : role === 'sidecar' || isPar2(role);
  return { release, position, posted, copies: [], seen: posted.seen, inspections, start, name, role, sidecar, size };
}

/** A family as its members' headers and inspections show it, before any state of its work is added. */
export function familyOf(members: Release[], inspections: Inspection[] = [], dead: number[] = []): Family {
  const byFile = groupBy(inspections, ({ release_id, file }) => `${release_id} ${file}`);
  const posted = members.flatMap((release) =>
    release.files.map((_, position) => knownFile(release, position, byFile.get(`${release.id} ${position}`) ?? [])),
  );
  const files = members.length > 1 ? servedFiles(posted, dead) : posted;
  const images = files.filter(({ role }) => role === 'image');
  if (images.length >= MIN_GALLERY && files.every(({ sidecar }) => sidecar)) {
    for (const image of images) image.sidecar = false;
  }
  const root = members[0]!;
  const payload = files.filter(({ sidecar }) => !sidecar);
  const state = { claims: [], check: undefined, settled: false, climbs: [], candidate: undefined, entry: undefined };
  return { id: root.id, root, members, files, payload, inspections, ...state };
}

export function isAboutSize(file: KnownFile, size: number): boolean {
  return Math.abs(size - file.size) <= SIZE_TOLERANCE * size + HEADER_BYTES * file.posted.parts;
}

/** The size that a file's yEnc header gives, if its articles bear that out: some posters falsify it. */
export function exactSize(file: KnownFile): number | null {
  const stated = file.start?.yenc_size;
  return stated && isAboutSize(file, stated) ? stated : null;
}

export function climbOf({ id, climbs }: Family): Row<'pending_releases'> | undefined {
  return climbs.find(({ release_id }) => release_id === id);
}

export function postedFrom({ members }: Family): number {
  return members.reduce((time, { first_posted }) => Math.min(time, first_posted), Infinity);
}

export function postedUntil({ members }: Family): number {
  return members.reduce((time, { last_posted }) => Math.max(time, last_posted), 0);
}

/** The size of the articles seen, as posted. */
export function postedBytes({ files }: Family): number {
  return sumOf(files, ({ posted }) => posted.bytes);
}

/** How many articles have been seen. */
export const articleCount = ({ files }: Family): number => sumOf(files, ({ seen }) => sizeOf(seen));

/** Whether any member has chunks, and so whether an NZB can be made of it. */
export function hasArticles({ members }: Family): boolean {
  return members.some(({ chunked }) => chunked);
}
