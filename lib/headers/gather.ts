import type { Header } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { getOrSet } from '../lists.ts';
import type { Subject } from '../names/subject.ts';
import { type FoundFile, REPOST_SECONDS } from '../releases/draft.ts';
import { mayEcho } from '../releases/file-list.ts';
import { findPart, type Sighting } from '../releases/posted-file.ts';
import { keyText } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';
import { MINUTE } from '../units.ts';
import { Subjects } from './subjects.ts';

export interface Post extends Sighting {
  number: number;
}

/** Articles of one file, as it was posted once. A posting is never split between releases. */
export interface Posting extends FoundFile {
  key: string;
  /** Which file of those under the key it is. */
  file: string;
  /** In order of part. */
  articles: Post[];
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
function mayTake({ articles, times }: Posting, { part, time }: Post): boolean {
  const isNear = time >= times[0] - REPOST_SECONDS && time <= times[1] + REPOST_SECONDS;
  return isNear && part > articles[0]!.part && !findPart(articles, part);
}

function insert(posting: Posting, post: Post, about: Subject): void {
  const { articles, times } = posting;
  if (about.fileIndex !== posting.about.fileIndex) posting.echoes = true;
  let index = articles.push(post) - 1;
  for (; articles[index - 1]!.part > post.part; index--) articles[index] = articles[index - 1]!;
  articles[index] = post;
  if (post.time < times[0]) times[0] = post.time;
  if (post.time > times[1]) times[1] = post.time;
}

/** A file's latest postings, the latest first. */
interface Latest extends Pick<Posting, 'key' | 'file' | 'parts'> {
  postings: Posting[];
}

function isHeld(postings: Posting[], { part, messageId }: Post): boolean {
  for (const { articles } of postings) if (findPart(articles, part)?.messageId === messageId) return true;
  return false;
}

/** The posting that goes on with an article, if one does. */
function takerOf(postings: Posting[], post: Post): Posting | undefined {
  if (postings.length === 1) return mayTake(postings[0]!, post) ? postings[0] : undefined;
  const takers = postings.filter((posting) => mayTake(posting, post));
  return whichGoesOn(takers, ({ articles }) => Math.min(articles.length, post.part - 1));
}

function start({ postings, key, file, parts }: Latest, post: Post, header: Header, about: Subject): Posting {
  const [subject, poster] = [decodeHeader(header.subject), decodeHeader(header.poster)];
  const fresh: Posting = {
    key,
    file,
    parts,
    poster,
    subject,
    about,
    echoes: false,
    articles: [post],
    times: [post.time, post.time],
  };
  if (postings.unshift(fresh) > OPEN_POSTINGS) postings.pop();
  return fresh;
}

/** Most headers know their part, and need no second object. */
function postOf(header: Header, part: number): Post {
  const { number, bytes, messageId, time } = header;
  return header.part === part ? (header as Post) : { number, part, bytes, messageId, time };
}

export interface Gathered {
  postings: Posting[];
  /** The posts that are no binaries. */
  skipped: number;
}

/** Sorts headers into postings. */
export function gather(headers: Header[]): Gathered {
  const subjects = new Subjects();
  const files = new Map<string, Latest>();
  const known = new Map<Subject, { poster: string; latest: Latest }>();
  function fileOf(about: Subject, poster: string): Latest {
    const last = known.get(about);
    if (last && (about.anyPoster || last.poster === poster)) return last.latest;
    const parts = about.parts || 1;
    const [key, file] = [keyText(about, decodeHeader(poster)), fileIdOf({ about, parts })];
    const latest = getOrSet(files, `${key}\n${file}`, { key, file, parts, postings: [] });
    known.set(about, { poster, latest });
    return latest;
  }

  const postings: Posting[] = [];
  let skipped = 0;
  for (const header of headers) {
    const { about, part } = subjects.read(header);
    // Part 0 is a description in plain text.
    if (!about.binary || !part) {
      skipped++;
      continue;
    }
    const latest = fileOf(about, header.poster);
    const post = postOf(header, part);
    if (isHeld(latest.postings, post)) continue;
    const taker = takerOf(latest.postings, post);
    if (taker) insert(taker, post, about);
    else postings.push(start(latest, post, header, about));
  }
  return { postings, skipped };
}
