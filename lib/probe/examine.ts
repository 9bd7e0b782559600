import { hash } from 'node:crypto';
import { type Contents, readContents, readPar2Piece, readSevenZipTail } from '../formats/contents.ts';
import { decodeYenc, type YencPart } from '../formats/yenc.ts';
import type { Target } from '../releases/ladder.ts';
import type { Article } from '../releases/posted-file.ts';

/** What one probe found. It keeps nothing of the bodies. */
export interface Finding {
  outcome: 'read' | 'missing' | 'corrupt';
  /** The bytes fetched for it. */
  bytes: number;
  yenc?: { name: string; size: number | null };
  /** The MD5 of the file's first 16 KiB, if the article starts the file. */
  hash?: Buffer;
  contents?: Contents;
  /** It holds par2 recovery data, and so is a volume and not an index. */
  recovery?: boolean;
}

/** As par2 describes files. */
const HASHED_BYTES = 16 * 1024;
const MAX_FETCHES = 4;
const RECOVERY_PACKET = Buffer.from('PAR 2.0\0RecvSlic');

/** An intact part, or why there is none. A body that fails its CRC is fetched again, and never believed. */
export type FetchBody = (article: Article) => Promise<Buffer | null>;

async function fetchPart(fetchBody: FetchBody, article: Article, finding: Finding): Promise<YencPart | null> {
  for (let fetches = 0; fetches < MAX_FETCHES; fetches++) {
    const body = await fetchBody(article);
    finding.outcome = body ? 'read' : 'missing';
    if (!body) return null;
    finding.bytes += body.length;
    const part = decodeYenc(body);
    if (!part || part.intact) return part;
  }
  finding.outcome = 'corrupt';
  return null;
}

/** A 7z's listing is at its end, and may begin an article or two earlier. */
async function readTail(
  fetchBody: FetchBody,
  { before }: Target,
  last: Buffer,
  finding: Finding,
): Promise<Contents | undefined> {
  let tail = last;
  let listing = readSevenZipTail(tail);
  for (const [index, article] of before.entries()) {
    // An end that is not recognised at all may be the last few bytes of a header, which is worth one more article.
    if (listing !== 'short' && (listing !== null || index > 0)) break;
    const part = await fetchPart(fetchBody, article, finding);
    if (!part) break;
    tail = Buffer.concat([part.data, tail]);
    listing = readSevenZipTail(tail);
  }
  finding.outcome = 'read';
  return listing === 'short' || listing === null ? undefined : listing;
}

/** Fetches a target and reads what it shows. */
export async function examine(fetchBody: FetchBody, target: Target): Promise<Finding> {
  const finding: Finding = { outcome: 'missing', bytes: 0 };
  const part = await fetchPart(fetchBody, target.article, finding);
  if (!part) return finding;
  const { data, name, offset } = part;
  const size = target.file.posted.parts === 1 && offset === 0 ? data.length : part.size;
  finding.yenc = { name, size };

  if (target.kind === '7z-tail') {
    finding.contents = await readTail(fetchBody, target, data, finding);
  } else if (offset === 0 && target.article.part === 1) {
    finding.contents = readContents(data);
    if (size && data.length >= Math.min(size, HASHED_BYTES))
      finding.hash = hash('md5', data.subarray(0, HASHED_BYTES), 'buffer');
  } else {
    finding.contents = readPar2Piece(data) ?? undefined;
  }
  if (finding.contents?.par2) finding.recovery = data.includes(RECOVERY_PACKET);
  return finding;
}
