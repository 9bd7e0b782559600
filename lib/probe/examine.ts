import { hash } from 'node:crypto';
import type { ProbeOutcome } from '../db/tables/probes.ts';
import { type Contents, readContents, readPar2Piece, readSevenZipTail } from '../formats/contents.ts';
import { RECOVERY_SLICE } from '../formats/par2.ts';
import { readStoredSevenZipTail } from '../formats/sevenzip-tail.ts';
import { decodeYenc, type YencPart } from '../formats/yenc.ts';
import { readZip } from '../formats/zip.ts';
import { largestOf } from '../lists.ts';
import { roleOf } from '../names/files.ts';
import type { Article } from '../releases/posted-file.ts';
import { isStretch } from '../releases/stretch.ts';
import type { Target } from '../releases/target.ts';

/** What one probe found, before it is stored. It keeps nothing of the bodies. */
export interface FreshInspection {
  outcome: ProbeOutcome;
  /** The bytes fetched for it. */
  bytes: number;
  yenc?: { name: string; size: number | null };
  /** The MD5 of the file's first 16 KiB, if the article starts the file. */
  hash?: Buffer;
  contents?: Contents;
  /** It holds par2 recovery data, and so is a volume and not an index. */
  recovery?: boolean;
}

export interface FetchedPart extends Pick<FreshInspection, 'outcome' | 'bytes'> {
  /** Null also where the article was read and is not yEnc. */
  part: YencPart | null;
}

/** Null where no provider has the article. */
export type FetchBody = (article: Article) => Promise<Buffer | null>;

/** As par2 describes files. */
const HASHED_BYTES = 16 * 1024;
const MAX_FETCHES = 4;

/** An intact part, or why there is none. A body that fails its CRC is fetched again, and never believed. */
export async function fetchPart(fetchBody: FetchBody, article: Article): Promise<FetchedPart> {
  let bytes = 0;
  for (let fetches = 0; fetches < MAX_FETCHES; fetches++) {
    const body = await fetchBody(article);
    if (!body) return { outcome: 'missing', bytes, part: null };
    bytes += body.length;
    const part = decodeYenc(body);
    if (!part || part.intact) return { outcome: 'read', bytes, part };
  }
  return { outcome: 'corrupt', bytes, part: null };
}

/** What one article shows by itself. `place` is where its subject, or its neighbours, put it in its file. */
export function inspectPart(
  { outcome, bytes, part }: FetchedPart,
  place: { part: number; parts: number },
): FreshInspection {
  if (!part) return { outcome, bytes };
  const { data, name, offset } = part;
  const size = place.parts === 1 && offset === 0 ? data.length : part.size;
  const isStart = offset === 0 && place.part === 1;
  const contents = isStart ? readContents(data) : (readPar2Piece(data) ?? undefined);
  const isHashed = isStart && size && data.length >= Math.min(size, HASHED_BYTES);
  return {
    outcome,
    bytes,
    yenc: { name, size },
    hash: isHashed ? hash('md5', data.subarray(0, HASHED_BYTES), 'buffer') : undefined,
    contents,
    recovery: contents?.par2 && data.includes(RECOVERY_SLICE),
  };
}

/** A 7z's listing is at its end, and may begin an article or two earlier. A zip repeats its own there. */
async function inspectTail(
  fetchBody: FetchBody,
  { file, before, isInner }: Target,
  last: YencPart,
  bytes: number,
): Promise<FreshInspection> {
  const inspection: FreshInspection = { outcome: 'read', bytes, yenc: { name: last.name, size: last.size } };
  const zip = file.start?.kind === 'zip' && !isInner && readZip(last.data, () => {});
  if (zip) return { ...inspection, contents: zip };
  const read = isInner ? readStoredSevenZipTail : readSevenZipTail;
  let tail = last.data;
  let listing = read(tail);
  for (const [index, article] of before.entries()) {
    // An end that is not recognised at all may be the last few bytes of a header, which is worth one more article.
    if (listing !== 'short' && (listing !== null || index > 0)) break;
    const earlier = await fetchPart(fetchBody, article);
    inspection.outcome = earlier.outcome;
    inspection.bytes += earlier.bytes;
    if (!earlier.part) break;
    tail = Buffer.concat([earlier.part.data, tail]);
    listing = read(tail);
  }
  if (listing === 'short' || listing === null) return inspection;
  const largest = largestOf(listing.files);
  const stored = largest && roleOf(largest.name) !== 'payload' && !isInner ? readStoredSevenZipTail(tail) : null;
  return { ...inspection, contents: stored ? { ...listing, inner: { ...largest!, contents: stored } } : listing };
}

/** Fetches a target and reads what it shows. */
export async function examine(fetchBody: FetchBody, target: Target): Promise<FreshInspection> {
  const { kind, article, file } = target;
  const fetched = await fetchPart(fetchBody, article);
  if (kind === '7z-tail' && fetched.part) return inspectTail(fetchBody, target, fetched.part, fetched.bytes);
  const inspection = inspectPart(fetched, { part: article.part, parts: file.posted.parts });
  // A shred that passes for a file of its own lies somewhere in a par2 file, and must not be merged as a holder of the set.
  const isMisplaced = !!fetched.part?.offset && (fetched.part.part ?? article.part) !== article.part;
  return isMisplaced && !isStretch(file.release) ? { ...inspection, contents: undefined } : inspection;
}
