import { constants, gunzipSync } from 'node:zlib';
import { sumOf } from '../lists.ts';
import { escapeExactly, escapeXml } from './xml.ts';

export interface NzbSegment {
  part: number;
  bytes: number;
  /** Without angle brackets. */
  messageId: string;
}

export interface NzbFile {
  poster: string;
  /** Unix seconds. */
  date: number;
  subject: string;
  groups: string[];
  segments: NzbSegment[];
}

export interface Nzb {
  name: string | null;
  password?: string | null;
  files: NzbFile[];
}

export const articlesIn = (files: NzbFile[]): number => sumOf(files, ({ segments }) => segments.length);

const GZIP_MAGIC = '\x1f\x8b';
/** Room for the declarations and comments before the first tag. */
const START_BYTES = 2048;
const NZB_START = /^(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?nzb[\s>]/;

export const isGzipped = (file: Buffer): boolean => file.toString('latin1', 0, GZIP_MAGIC.length) === GZIP_MAGIC;

/** Whether a file's first bytes are those of an NZB, gzipped or not. */
export function startsAsNzb(head: Buffer): boolean {
  try {
    const start = head.subarray(0, START_BYTES);
    const xml = isGzipped(start) ? gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }) : start;
    return NZB_START.test(xml.toString('latin1', 0, START_BYTES));
  } catch {
    return false;
  }
}

/** Segments are written this many at a time. */
const RUN = 1000;
/** The size that most posting tools give an article. */
const USUAL_BYTES = 740_000;

function* fileText({ poster, date, subject, groups, segments }: NzbFile): Generator<string> {
  yield `  <file poster="${escapeXml(poster)}" date="${date}" subject="${escapeXml(subject)}">
    <groups>${groups.map((group) => `<group>${escapeXml(group)}</group>`).join('')}</groups>
    <segments>\n`;
  // SABnzbd drops a segment of 0 bytes, so one of unknown size is taken to be like the others.
  const likely = segments.find(({ bytes }) => bytes > 0)?.bytes ?? USUAL_BYTES;
  const line = ({ part, bytes, messageId }: NzbSegment): string =>
    `      <segment bytes="${bytes || likely}" number="${part}">${escapeXml(messageId)}</segment>\n`;
  for (let start = 0; start < segments.length; start += RUN) {
    yield segments
      .slice(start, start + RUN)
      .map(line)
      .join('');
  }
  yield '    </segments>\n  </file>\n';
}

function head({ name, password }: Nzb): string {
  // A password must come back letter for letter, so it is not tidied as other text is.
  const metas = [
    name === null ? '' : `<meta type="name">${escapeXml(name)}</meta>`,
    password ? `<meta type="password">${escapeExactly(password)}</meta>` : '',
  ].join('');
  return metas && `  <head>${metas}</head>\n`;
}

/** A piece is about this long: few enough to write quickly, and none a burden on the heap. */
const PIECE_LENGTH = 2 ** 16;

/** An NZB 1.1 document, piece by piece. */
export function* nzbPieces(nzb: Nzb): Generator<string> {
  let piece = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nzb PUBLIC "-//newzBin//DTD NZB 1.1//EN" "http://www.newzbin.com/DTD/nzb/nzb-1.1.dtd">
<nzb xmlns="http://www.newzbin.com/DTD/2003/nzb">\n${head(nzb)}`;
  for (const file of nzb.files) {
    for (const text of fileText(file)) {
      piece += text;
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = '';
    }
  }
  yield `${piece}</nzb>\n`;
}
