import type { Header } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { findPartCounter, type PartCounter, readSubject, type Subject } from '../names/subject.ts';
import { FileList } from '../releases/file-list.ts';
import type { Sighting } from '../releases/posted-file.ts';
import { keyText } from '../releases/release.ts';
import { MINUTE } from '../units.ts';

export interface Post extends Sighting {
  number: number;
}

export interface GatheredFile {
  about: Subject;
  parts: number;
  /** By part. */
  posts: Map<number, Post>;
}

/** Articles under one key, posted at one go. A posting is never split between releases. */
export interface Posting {
  key: string;
  poster: string;
  from: number;
  until: number;
  list: FileList<GatheredFile>;
  /** No later posting has begun under its key. */
  isOpen: boolean;
}

/** A longer pause may be where one posting ends and a repost begins. */
const PAUSE_SECONDS = 10 * MINUTE;
/** Beyond this a release takes no more files, so that no key can grow a row without end. */
export const MAX_FILES = 5000;

/** What all the articles of one file share, worked out once: a subject but for its part number. */
interface Pattern {
  /** The text on each side of the part counter, and its total as written. */
  before: string;
  after: string | null;
  written: number;
  about: Subject;
  parts: number;
  /** The subject is its own decoding. */
  isPlain: boolean;
  /** Where its last article went, and so most likely where the next one goes. */
  last?: { poster: string; posting: Posting; file: GatheredFile };
}

function fits(posting: Posting, file: GatheredFile | undefined, { part, time, messageId }: Post): boolean {
  const isRepost = (file?.posts.get(part)?.messageId ?? messageId) !== messageId;
  return !isRepost && time >= posting.from - PAUSE_SECONDS && time <= posting.until + PAUSE_SECONDS;
}

class Gatherer {
  readonly postings: Posting[] = [];
  private readonly open = new Map<string, Posting>();
  private readonly patterns = new Map<string, Pattern>();
  private previous: Pattern | undefined;

  /** False for a post that is not part of a binary. */
  add({ number, subject: written, poster, time, messageId, bytes }: Header): boolean {
    // An encoded word may hide the part counter.
    const subject = written.includes('=?') ? decodeHeader(written) : written;
    const counter = findPartCounter(subject);
    const pattern = this.patternOf(subject, written, counter);
    const { about, isPlain, last } = pattern;
    const part = counter?.part ?? about.part;
    // Part 0 is a description in plain text.
    if (!about.binary || !part) return false;

    const post = { number, part, bytes, messageId, time, about, subject: isPlain ? subject : decodeHeader(written) };
    const isAsBefore = last?.posting.isOpen && (about.anyPoster || last.poster === poster);
    const { posting, file } =
      isAsBefore && fits(last.posting, last.file, post) ? last : (pattern.last = this.place(pattern, poster, post));
    file.posts.set(part, post);
    if (time < posting.from) posting.from = time;
    if (time > posting.until) posting.until = time;
    return true;
  }

  private patternOf(subject: string, written: string, counter: PartCounter | null): Pattern {
    const parts = counter?.parts ?? 1;
    const before = counter ? subject.slice(0, counter.start) : subject;
    const after = counter ? subject.slice(counter.end) : null;
    // Most articles follow another of the same file, and comparing is cheaper than hashing.
    const { previous } = this;
    if (previous?.before === before && previous.after === after && previous.written === parts) return previous;

    const key = counter ? `${parts} ${before}\n${after}` : subject;
    let pattern = this.patterns.get(key);
    if (!pattern) {
      const decoded = decodeHeader(written);
      const about = readSubject(decoded);
      pattern = { before, after, written: parts, about, parts: about.parts || 1, isPlain: decoded === subject };
      this.patterns.set(key, pattern);
    }
    return (this.previous = pattern);
  }

  private place(pattern: Pattern, written: string, post: Post): NonNullable<Pattern['last']> {
    const poster = decodeHeader(written);
    const key = keyText(pattern.about, poster);
    let posting = this.open.get(key);
    let file = posting?.list.files[posting.list.positionOf(pattern) ?? -1];
    if (
      !posting ||
      posting.list.clashesWith(pattern) ||
      posting.list.files.length >= MAX_FILES ||
      !fits(posting, file, post)
    ) {
      if (posting) posting.isOpen = false;
      posting = { key, poster, from: post.time, until: post.time, list: new FileList<GatheredFile>([]), isOpen: true };
      file = undefined;
      this.open.set(key, posting);
      this.postings.push(posting);
    }
    if (!file) posting.list.add((file = { about: pattern.about, parts: pattern.parts, posts: new Map() }));
    return { poster: written, posting, file };
  }
}

/** Sorts headers into files and postings, and counts the posts that are no binaries. */
export function gather(headers: Header[]): { postings: Posting[]; skipped: number } {
  const gatherer = new Gatherer();
  let skipped = 0;
  for (const header of headers) if (!gatherer.add(header)) skipped++;
  return { postings: gatherer.postings, skipped };
}
