import type { Header } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { getOrSet } from '../lists.ts';
import type { Subject } from '../names/subject.ts';
import { type FoundFile, REPOST_SECONDS } from '../releases/draft.ts';
import { mayEcho } from '../releases/file-list.ts';
import type { Sighting } from '../releases/posted-file.ts';
import { keyText } from '../releases/release.ts';
import { gapBetween, type Span } from '../releases/spans.ts';
import { MINUTE } from '../units.ts';
import { type Pattern, Subjects } from './subjects.ts';

export interface Post extends Sighting {
  number: number;
}

/** Articles of one file, as it was posted once. A posting is never split between releases. */
export interface Posting extends FoundFile {
  key: string;
  /** Which file of those under the key it is. */
  file: string;
  /** The first has the lowest part. */
  articles: Post[];
  byPart: Map<number, Post>;
  times: Span;
}

/** A longer pause may be where one posting ends and a repost begins. */
export const PAUSE_SECONDS = 10 * MINUTE;
/** A repost holds about all that comes before the next part. What holds less than this share is an article sent twice. */
const REPOST_SHARE = 0.75;
/** An article is held against this many of its file's latest postings. */
const OPEN_POSTINGS = 4;

export function fileIdOf(file: { about: Subject; parts: number }): string {
  return `${file.parts}\t${mayEcho(file) ? '' : file.about.fileIndex}\t${file.about.fileName}`;
}

/** Of several postings that lack the next piece, nearest first, the one that goes on with it. */
export function whichGoesOn<T>(postings: T[], heldBefore: (posting: T) => number): T | undefined {
  if (postings.length < 2) return postings[0];
  const held = postings.map(heldBefore);
  const most = Math.max(...held);
  return postings[held.findIndex((amount) => amount >= REPOST_SHARE * most)];
}

/** Going back before a posting's first part may be the start of a repost. If it is not, the two are joined later. */
function mayTake({ articles, byPart, times }: Posting, { part, time }: Post): boolean {
  return part > articles[0]!.part && !byPart.has(part) && gapBetween(times, [time, time]) <= REPOST_SECONDS;
}

/** A file's latest postings, the latest first. */
interface Latest extends Pick<Posting, 'key' | 'file' | 'parts'> {
  postings: Posting[];
}

/** Returns the posting that the article starts, if it does. */
function addPost({ postings, key, file, parts }: Latest, post: Post, poster: string): Posting | null {
  const { part, time, about, messageId } = post;
  for (const { byPart } of postings) if (byPart.get(part)?.messageId === messageId) return null;
  const takers = postings.filter((posting) => mayTake(posting, post));
  const posting = whichGoesOn(takers, ({ byPart }) => Math.min(byPart.size, part - 1));
  if (posting) {
    posting.articles.push(post);
    posting.byPart.set(part, post);
    if (time < posting.times[0]) posting.times[0] = time;
    if (time > posting.times[1]) posting.times[1] = time;
    return null;
  }
  const byPart = new Map<number, Post>().set(part, post);
  const fresh: Posting = {
    key,
    file,
    parts,
    poster: decodeHeader(poster),
    about,
    articles: [post],
    byPart,
    times: [time, time],
  };
  if (postings.unshift(fresh) > OPEN_POSTINGS) postings.pop();
  return fresh;
}

/** Sorts headers into postings, and counts the posts that are no binaries. */
export function gather(headers: Header[]): { postings: Posting[]; skipped: number } {
  const subjects = new Subjects();
  const files = new Map<string, Latest>();
  const known = new Map<Pattern, { poster: string; latest: Latest }>();
  function fileOf(pattern: Pattern, poster: string): Latest {
    const { about } = pattern;
    const last = known.get(pattern);
    if (last && (about.anyPoster || last.poster === poster)) return last.latest;
    const parts = about.parts || 1;
    const [key, file] = [keyText(about, decodeHeader(poster)), fileIdOf({ about, parts })];
    const latest = getOrSet(files, `${key}\n${file}`, { key, file, parts, postings: [] });
    known.set(pattern, { poster, latest });
    return latest;
  }

  const postings: Posting[] = [];
  let skipped = 0;
  for (const { number, subject: written, poster, time, messageId, bytes } of headers) {
    const { pattern, part, subject } = subjects.read(written);
    const { about } = pattern;
    // Part 0 is a description in plain text.
    if (!about.binary || !part) {
      skipped++;
      continue;
    }
    const started = addPost(fileOf(pattern, poster), { number, part, bytes, messageId, time, about, subject }, poster);
    if (started) postings.push(started);
  }
  return { postings, skipped };
}
