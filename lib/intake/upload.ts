import type { NzbFile, NzbSegment } from '../formats/nzb.ts';
import { BadNzb, type NzbContents } from '../formats/nzb-reader.ts';
import { EARLIEST } from '../headers/times.ts';
import { minBy } from '../lists.ts';
import { MAX_FILE_NAME_LENGTH } from '../names/limits.ts';
import { nameOfNzb } from '../names/nzb-name.ts';
import { readSubject } from '../names/subject.ts';
import type { Claim } from '../releases/claims.ts';
import { inPartOrder } from '../releases/posted-file.ts';
import { MAX_INTEGER } from '../releases/release.ts';
import { categoryFromMeta } from '../titles/categories.ts';
import { DAY, nowSeconds } from '../units.ts';

/** An NZB made fit for the store, with what is said of it. */
export interface Upload {
  /** Earliest first. Each has its segments in order, each of another part, and no Message-ID occurs twice. */
  files: NzbFile[];
  /** Their `release_id` is set when they are stored. */
  claims: Claim[];
}

/** How an NZB came to us. */
export interface Provenance extends Pick<Claim, 'source' | 'evidence' | 'made_at'> {
  fileName: string;
}

/** What a chunk can hold: printable Latin-1. Servers take less, ASCII of 250 bytes (RFC 3977 §3.6). */
const STORABLE_ID = /^[ -~\xa0-\xff]{1,1000}$/;
/** Nine digits, as in a subject's counter. */
const MAX_PART = 999_999_999;
/** No archiver takes a longer one. */
const MAX_PASSWORD_LENGTH = 1024;

/** A segment whose number is missing or taken gets the one after its predecessor's, or else the lowest that is free. */
function numbered(segments: NzbSegment[]): NzbSegment[] {
  const isSound = ({ part, bytes }: NzbSegment, index: number): boolean =>
    part > (segments[index - 1]?.part ?? 0) && part <= MAX_PART && bytes <= MAX_INTEGER;
  if (segments.every(isSound)) return segments;
  const isFromZero = segments[0]?.part === 0 && segments[1]?.part === 1;
  const stated = segments.map(({ part }, index) => (isFromZero && (part > 0 || index === 0) ? part + 1 : part));
  const [reserved, given] = [new Set(stated), new Set<number>()];
  const isFree = (part: number): boolean => !reserved.has(part) && !given.has(part);
  let [previous, lowest] = [0, 1];
  const parts = segments.map(({ bytes, messageId }, index) => {
    while (!isFree(lowest)) lowest++;
    let part = stated[index]!;
    if (part === 0 || part > MAX_PART || given.has(part))
      part = previous < segments.length && isFree(previous + 1) ? previous + 1 : lowest;
    given.add(part);
    previous = part;
    return { part, bytes: Math.min(bytes, MAX_INTEGER), messageId };
  });
  return parts.sort(inPartOrder);
}

/** A date that cannot be true gives way to the NZB's first that can: not to the clock, which differs next time. */
function storableFiles(files: NzbFile[]): NzbFile[] {
  const latest = nowSeconds() + DAY;
  const isPossible = (date: number): boolean => date >= EARLIEST && date <= latest;
  const fallback = minBy(files.map(({ date }) => date).filter(isPossible), (date) => date) ?? EARLIEST;
  const seen = new Set<string>();
  const isNew = ({ part, messageId }: NzbSegment): boolean => {
    if (!STORABLE_ID.test(messageId)) throw new BadNzb(`segment ${part} has a Message-ID that no server can have`);
    return seen.size < seen.add(messageId).size;
  };
  return files
    .map((file) => ({
      ...file,
      date: isPossible(file.date) ? file.date : fallback,
      groups: file.groups.filter(({ length }) => length <= MAX_FILE_NAME_LENGTH),
      segments: numbered(file.segments.filter(isNew)),
    }))
    .filter(({ segments }) => segments.length > 0)
    .sort((a, b) => a.date - b.date);
}

export function uploadOf(nzb: NzbContents, { fileName, ...said }: Provenance): Upload {
  const files = storableFiles(nzb.files);
  // A stranger's name ranks below the subjects anyway.
  const subjects = said.source === 'import' ? files.map(({ subject }) => readSubject(subject)) : [];
  const { name, password: inName } = nameOfNzb(nzb.name, fileName, subjects);
  const password = nzb.password ?? inName ?? readSubject(files[0]?.subject ?? '').password;
  if (password && password.length > MAX_PASSWORD_LENGTH) throw new BadNzb('its password is longer than any can be');
  const category = categoryFromMeta(nzb.category ?? '');
  return { files, claims: [{ ...said, release_id: 0, name, password, category, listed: null, articles: null }] };
}
