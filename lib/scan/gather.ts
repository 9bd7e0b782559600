import type { Header } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { findPartCounter, readSubject, type Subject } from '../names/subject.ts';
import { FileList } from '../releases/file-list.ts';
import type { Sighting } from '../releases/posted-file.ts';
import { keyText, MAX_INTEGER } from '../releases/release.ts';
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

/** Articles under one key, posted at one go. A sitting is never split between releases. */
export interface Sitting {
  key: string;
  poster: string;
  from: number;
  until: number;
  list: FileList<GatheredFile>;
}

/** A longer pause may be where one posting ends and a repost begins. */
const PAUSE_SECONDS = 10 * MINUTE;
/** Beyond this a release takes no more files, so that no key can grow a row without end. */
export const MAX_FILES = 5000;

/** What all the articles of one file share, worked out once: a subject but for its part number. */
interface Pattern {
  about: Subject;
  parts: number;
  /** The subject is its own decoding. */
  isPlain: boolean;
  /** Where its last article went, and so most likely where the next one goes. */
  last?: { poster: string; sitting: Sitting; file: GatheredFile };
}

/** A post of a poster-less key has no `poster` to differ in. */
const isSamePoster = ({ about, last }: Pattern, poster: string): boolean => about.anyPoster || last?.poster === poster;

function fits(sitting: Sitting, file: GatheredFile | undefined, { part, time, messageId }: Post): boolean {
  const isRepost = (file?.posts.get(part)?.messageId ?? messageId) !== messageId;
  return !isRepost && time >= sitting.from - PAUSE_SECONDS && time <= sitting.until + PAUSE_SECONDS;
}

class Gatherer {
  readonly sittings: Sitting[] = [];
  private readonly open = new Map<string, Sitting>();
  private readonly patterns = new Map<string, Pattern>();

  /** False for a post that is not part of a binary. */
  add({ number, subject: written, poster, time, messageId, bytes }: Header): boolean {
    // An encoded word may hide the part counter.
    const isEncoded = written.includes('=?');
    const subject = isEncoded ? decodeHeader(written) : written;
    const counter = findPartCounter(subject);
    const shared = counter
      ? `${counter.parts} ${subject.slice(0, counter.start)}${subject.slice(counter.end)}`
      : subject;
    let pattern = this.patterns.get(shared);
    if (!pattern) {
      const decoded = isEncoded ? subject : decodeHeader(subject);
      const about = readSubject(decoded);
      pattern = { about, parts: Math.min(about.parts || 1, MAX_INTEGER), isPlain: decoded === subject };
      this.patterns.set(shared, pattern);
    }
    const { about, isPlain, last } = pattern;
    const part = counter?.part ?? about.part;
    // Part 0 is a description in plain text.
    if (!about.binary || !part || part > MAX_INTEGER) return false;

    const post = { number, part, bytes, messageId, time, about, subject: isPlain ? subject : decodeHeader(written) };
    const isAsBefore = last && isSamePoster(pattern, poster) && this.open.get(last.sitting.key) === last.sitting;
    const { sitting, file } =
      isAsBefore && fits(last.sitting, last.file, post) ? last : (pattern.last = this.place(pattern, poster, post));
    file.posts.set(part, post);
    sitting.from = Math.min(sitting.from, time);
    sitting.until = Math.max(sitting.until, time);
    return true;
  }

  private place(pattern: Pattern, written: string, post: Post): NonNullable<Pattern['last']> {
    const poster = decodeHeader(written);
    const key = keyText(pattern.about, poster);
    let sitting = this.open.get(key);
    let file = sitting?.list.files[sitting.list.positionOf(pattern) ?? -1];
    if (
      !sitting ||
      sitting.list.clashesWith(pattern) ||
      sitting.list.files.length >= MAX_FILES ||
      !fits(sitting, file, post)
    ) {
      sitting = { key, poster, from: post.time, until: post.time, list: new FileList<GatheredFile>([]) };
      file = undefined;
      this.open.set(key, sitting);
      this.sittings.push(sitting);
    }
    if (!file) sitting.list.add((file = { about: pattern.about, parts: pattern.parts, posts: new Map() }));
    return { poster: written, sitting, file };
  }
}

/** Sorts headers into files and sittings, and counts the posts that are no binaries. */
export function gather(headers: Header[]): { sittings: Sitting[]; skipped: number } {
  const gatherer = new Gatherer();
  let skipped = 0;
  for (const header of headers) if (!gatherer.add(header)) skipped++;
  return { sittings: gatherer.sittings, skipped };
}
