import { basename } from 'node:path';
import { BadNzb } from '../formats/nzb-reader.ts';
import type { Nzb, NzbSegment } from '../formats/nzb.ts';
import { cleanText } from '../formats/text.ts';
import { groupBy, minBy, sumOf } from '../lists.ts';
import { MAX_FILE_NAME_LENGTH } from '../names/limits.ts';
import { isReadable } from '../names/readable.ts';
import { readSubject } from '../names/subject.ts';
import { inPartOrder } from '../releases/posted-file.ts';
import { hashKey, keyText, MAX_INTEGER } from '../releases/release.ts';
import { EARLIEST } from '../headers/times.ts';
import { DAY, nowSeconds } from '../units.ts';
import type { ImportedFile } from './member.ts';

/** The files of an NZB that a scan would put under one key, earliest first. */
export interface Piece {
  key: Buffer;
  files: ImportedFile[];
}

/** An NZB, made fit for the store. */
export interface Upload {
  /** The name that the NZB gives itself, and its file's, where they are readable. */
  title: string | null;
  fileTitle: string | null;
  /** The largest first. */
  pieces: Piece[];
  messageIds: string[];
}

/** What a chunk can hold: printable Latin-1. Servers take less, ASCII of 250 bytes (RFC 3977 §3.6). */
const STORABLE_ID = /^[ -~\xa0-\xff]{1,1000}$/;
/** Nine digits, as in a subject's counter. */
const MAX_PART = 999_999_999;

/** Downloaders read this as the upload's password. */
const PASSWORD = /\{\{.*\}\}/;
/** `export` puts the release's id before the extension. A year is more likely the title's. */
const FILE_ENDING = /(?:\.(?!(?:19|20)\d\d\.)\d+(?=\.nzb))?(?:\.nzb|\.xml)?(?:\.gz)?$/i;

function readableTitle(text: string): string | null {
  if (text.length > MAX_FILE_NAME_LENGTH) return null;
  const title = text.replace(PASSWORD, '').trim();
  return isReadable(title) ? title : null;
}

/** Each id once, in order. One whose number is missing or taken gets the next, since a part holds one article. */
function numbered(segments: NzbSegment[]): NzbSegment[] {
  const odd = segments.find(({ messageId }) => !STORABLE_ID.test(messageId));
  if (odd) throw new BadNzb(`segment ${odd.part} has a Message-ID that no server can have`);
  const seen = new Set<string>();
  let last = 0;
  return segments
    .toSorted(inPartOrder)
    .filter(({ messageId }) => !seen.has(messageId) && seen.add(messageId))
    .map(({ part, bytes, messageId }) => {
      last = Math.max(last + 1, part > MAX_PART ? 0 : part);
      return { part: last, bytes: Math.min(bytes, MAX_INTEGER), messageId };
    });
}

/** A date that cannot be true gives way to the NZB's first that can: not to the clock, which differs next time. */
function importedFiles({ files }: Nzb): ImportedFile[] {
  const latest = nowSeconds() + DAY;
  const isPossible = (date: number): boolean => date >= EARLIEST && date <= latest;
  const fallback = minBy(files.map(({ date }) => date).filter(isPossible), (date) => date) ?? EARLIEST;
  return files.map(({ poster, date, subject, groups, segments }) => ({
    poster,
    date: isPossible(date) ? date : fallback,
    subject,
    about: readSubject(subject),
    groups: groups.filter(({ length }) => length <= MAX_FILE_NAME_LENGTH),
    segments: numbered(segments),
  }));
}

export function uploadOf(nzb: Nzb, path: string): Upload {
  const files = importedFiles(nzb).sort((a, b) => a.date - b.date);
  const pieces = [...groupBy(files, ({ about, poster }) => keyText(about, poster))]
    .map(([text, underKey]) => ({
      key: hashKey(text),
      files: underKey,
      bytes: sumOf(underKey, ({ segments }) => sumOf(segments, ({ bytes }) => bytes)),
    }))
    .sort((a, b) => b.bytes - a.bytes);
  return {
    title: readableTitle(nzb.name ?? ''),
    fileTitle: readableTitle(cleanText(basename(path)).replace(FILE_ENDING, '')),
    pieces,
    messageIds: files.flatMap(({ segments }) => segments.map(({ messageId }) => messageId)),
  };
}
