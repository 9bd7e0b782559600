import { parseDate } from './date.ts';

/** An overview line (RFC 3977 §8.3). Subject and poster are bytes, one to a character: see `decodeHeader`. */
export interface Header {
  number: number;
  subject: string;
  poster: string;
  /** 0 where the date cannot be read. */
  time: number;
  /** Without its angle brackets. */
  messageId: string;
  bytes: number;
}

/** RFC 3977 §3.6. */
const MESSAGE_ID = /<[!-=?-~]{1,248}>\t/y;
/** Of a longer subject or poster, both ends are kept. */
const MAX_FIELD_LENGTH = 2000;
/** A size beyond this is a lie, and would not fit its column. */
const MAX_ARTICLE_BYTES = 1e9;
const ZERO = 0x30;

function bounded(field: string): string {
  return field.length > MAX_FIELD_LENGTH
    ? field.slice(0, MAX_FIELD_LENGTH / 2) + field.slice(-MAX_FIELD_LENGTH / 2)
    : field;
}

/** The number whose digits start at `start`, or 0. */
function digitsAt(text: string, start: number): number {
  let value = 0;
  for (let at = start, digit; (digit = text.charCodeAt(at) - ZERO) >= 0 && digit <= 9; at++) value = value * 10 + digit;
  return value;
}

/** Reads the lines of an OVER reply. A line without a number or a message-id is counted, and left out. */
export function parseOverview(reply: Buffer): { headers: Header[]; unparsable: number } {
  const text = reply.toString('latin1');
  const headers: Header[] = [];
  let unparsable = 0;
  let [lastDate, time, poster] = ['', 0, ''];
  for (let start = 0, end; start < text.length; start = end + 1) {
    end = text.indexOf('\n', start);
    if (end < 0) end = text.length;
    const line = text.slice(start, end);
    const subjectAt = line.indexOf('\t') + 1;
    const posterAt = subjectAt && line.indexOf('\t', subjectAt) + 1;
    const dateAt = posterAt && line.indexOf('\t', posterAt) + 1;
    const idAt = dateAt && line.indexOf('\t', dateAt) + 1;
    const referencesAt = idAt && line.indexOf('\t', idAt) + 1;
    const bytesAt = referencesAt && line.indexOf('\t', referencesAt) + 1;

    const number = digitsAt(line, 0);
    MESSAGE_ID.lastIndex = idAt;
    if (!bytesAt || number === 0 || number > Number.MAX_SAFE_INTEGER || !MESSAGE_ID.test(line)) {
      unparsable++;
      continue;
    }
    const date = line.slice(dateAt, idAt - 1);
    if (date !== lastDate) time = parseDate((lastDate = date)) ?? 0;
    // Neighbours share one string, which spares the garbage collector and makes them quick to compare.
    const from = line.slice(posterAt, dateAt - 1);
    if (from !== poster) poster = bounded(from);
    headers.push({
      number,
      subject: bounded(line.slice(subjectAt, posterAt - 1)),
      poster,
      time,
      messageId: line.slice(idAt + 1, referencesAt - 2),
      bytes: Math.min(digitsAt(line, bytesAt), MAX_ARTICLE_BYTES),
    });
  }
  return { headers, unparsable };
}
