// yEnc 1.3: the keyword lines around an article's data.
import { hasAt } from './bytes.ts';
import { MAX_YENC_LINE_BYTES } from './limits.ts';
import { cleanText, decodeText } from './text.ts';
import { crcOf, decodeLines } from './yenc-decoder.ts';

export interface YencPart {
  name: string;
  /** The whole file's size, as claimed. */
  size: number | null;
  part: number | null;
  total: number | null;
  /** Where `data` starts in the file, counted from 0. */
  offset: number;
  data: Buffer;
  /** False when =yend is missing, or its size or CRC disagrees with `data`. */
  intact: boolean;
}

const BEGIN = Buffer.from('=ybegin ');
const PART = Buffer.from('=ypart ');
const END = Buffer.from('=yend');
const NAME = ' name=';
const TERMINATOR = /\n\.\r?\n$/;
const LF = 0x0a;

interface KeywordLine {
  /** One character to a byte, without the LF. */
  text: string;
  start: number;
  next: number;
}

/**
 * The first yEnc part in an article, or null if there is none. A status line, headers and the terminator may
 * surround it. `stuffed` says that a dot at the start of a line is still doubled, as on the wire. The data is
 * decoded where it lies, so `article` is spent.
 */
export function decodeYenc(article: Buffer, stuffed = true): YencPart | null {
  const begin = findBeginLine(article);
  if (!begin) return null;
  const range = hasAt(article, begin.next, PART) ? lineAt(article, begin.next) : null;
  const dataStart = (range ?? begin).next;
  // The lines are no shorter than the data that they state, so the search for their end need not go through them.
  const stated = range ? (numberIn(range.text, 'end') ?? 0) - (numberIn(range.text, 'begin') ?? 0) : 0;
  const end = (stated > 0 ? findLine(article, END, dataStart + stated) : null) ?? findLine(article, END, dataStart);
  const lines = article.subarray(dataStart, end?.start ?? endOfBody(article));
  const data = decodeLines(begin.text.endsWith('\r') ? lines : withCrlf(lines), stuffed);

  // The name runs to the end of the line, and may itself hold something like " size=1".
  const nameAt = begin.text.indexOf(NAME);
  const keywords = begin.text.slice(0, nameAt);
  const name = cleanText(decodeText(Buffer.from(begin.text.slice(nameAt + NAME.length), 'latin1'))).trim();
  const size = numberIn(keywords, 'size');
  const part = numberIn(keywords, 'part');
  const offset = offsetOf(range, part, data.length);
  const isWholeFile = offset === 0 && (data.length === size || (part === null && !range));
  const intact = end !== null && agrees(end.text, data, isWholeFile);
  return { name, size, part, total: numberIn(keywords, 'total'), offset, data, intact };
}

/** A post about yEnc can have a line that starts with =ybegin. A real one also names a file. */
function findBeginLine(article: Buffer): KeywordLine | null {
  let line = findLine(article, BEGIN, 0);
  while (line && !line.text.includes(NAME)) line = findLine(article, BEGIN, line.next);
  return line;
}

function findLine(article: Buffer, keyword: Buffer, from: number): KeywordLine | null {
  // Every escape starts with "=" too, so the search is quicker for the rest of the keyword.
  const word = keyword.subarray(1);
  for (let at = article.indexOf(word, from + 1); at > 0; at = article.indexOf(word, at + word.length)) {
    const start = at - 1;
    if (article[start] === keyword[0] && (start === 0 || article[start - 1] === LF)) return lineAt(article, start);
  }
  return null;
}

function lineAt(article: Buffer, start: number): KeywordLine {
  const newline = article.indexOf(LF, start);
  const end = newline < 0 ? article.length : newline;
  return { text: article.toString('latin1', start, Math.min(end, start + MAX_YENC_LINE_BYTES)), start, next: end + 1 };
}

function endOfBody(article: Buffer): number {
  const lastBytes = article.subarray(-'\n.\r\n'.length).toString('latin1');
  return article.length - (TERMINATOR.exec(lastBytes)?.[0].length ?? 0);
}

/** The decoders know the start of a line only by CRLF, which an article saved to disk may have lost. */
function withCrlf(lines: Buffer): Buffer {
  return Buffer.from(lines.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
}

/** A later part that lacks its =ypart line must not pass for the start of the file, so it is placed by its number. */
function offsetOf(range: KeywordLine | null, part: number | null, length: number): number {
  const firstByte = range && numberIn(range.text, 'begin');
  const offset = firstByte === null ? ((part ?? 1) - 1) * length : firstByte - 1;
  return Math.min(Math.max(offset, 0), Number.MAX_SAFE_INTEGER);
}

/** crc32= covers the whole file, so it says nothing about one part of several. */
function agrees(trailer: string, data: Buffer, isWholeFile: boolean): boolean {
  const size = numberIn(trailer, 'size');
  const crc = crcIn(trailer, 'pcrc32') ?? (isWholeFile ? crcIn(trailer, 'crc32') : null);
  return (size === null || size === data.length) && (crc === null || crc === crcOf(data));
}

function valueIn(line: string, key: string): string {
  const word = line.split(/\s+/).find((candidate) => candidate.startsWith(`${key}=`));
  return word?.slice(key.length + 1) ?? '';
}

function numberIn(line: string, key: string): number | null {
  const value = valueIn(line, key);
  return /^\d+$/.test(value) && Number.isSafeInteger(Number(value)) ? Number(value) : null;
}

/** Some posters drop leading zeros, and some extend the sign to 16 digits. */
function crcIn(line: string, key: string): number | null {
  const value = valueIn(line, key);
  return /^[\da-f]+$/i.test(value) ? Number.parseInt(value.slice(-8), 16) : null;
}
