import type { Series } from '../formats/overview-fields.ts';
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
import { joinRotating } from './rotating.ts';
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
/** Parts that are posted over many connections arrive out of order by less than this. */
const DISORDER_SECONDS = MINUTE;
/** A repost holds about all that comes before the next part. What holds less than this share is an article sent twice. */
const REPOST_SHARE = 0.75;
/** An article is held against this many of its file's latest postings. */
const OPEN_POSTINGS = 4;

export function fileIdOf(file: { about: Subject; parts: number }): string {
  return `${file.parts}\t${mayEcho(file) ? '' : file.about.fileIndex}\t${file.about.fileName}`;
}

/**
 * Of several postings, nearest first, the one that goes on with the next piece. `heldBefore` is how much of what comes
 * before that piece a posting has, or -1 if it has no room for it.
 */
export function whichGoesOn<T, Piece>(
  postings: T[],
  piece: Piece,
  heldBefore: (posting: T, piece: Piece, all: T[]) => number,
): T | undefined {
  let most = 0;
  for (const posting of postings) most = Math.max(most, heldBefore(posting, piece, postings));
  for (const posting of postings) if (heldBefore(posting, piece, postings) >= REPOST_SHARE * most) return posting;
  return undefined;
}

const isWithin = ({ times }: Posting, time: number, seconds: number): boolean =>
  time >= times[0] - seconds && time <= times[1] + seconds;

/** After a pause a slow poster goes on. A repost would fill the holes that were left by parts out of order. */
function goesOn(posting: Posting, { part, time }: Post, all: Posting[]): boolean {
  const isPiece = all.some((other) => other !== posting && isWithin(posting, other.times[0], DISORDER_SECONDS));
  return !isPiece && part > posting.articles.at(-1)!.part && isWithin(posting, time, REPOST_SECONDS);
}

/** Going back before a posting's first part may be the start of a repost. If it is not, the two are joined later. */
function mayTake(posting: Posting, post: Post, all: Posting[]): boolean {
  const { articles } = posting;
  if (!isWithin(posting, post.time, DISORDER_SECONDS)) return goesOn(posting, post, all);
  return post.part > articles[0]!.part && !findPart(articles, post.part);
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

function isHeld(postings: Posting[], post: Post): boolean {
  for (const { articles } of postings) {
    const same = findPart(articles, post.part);
    if (same && same.messageId === post.messageId) return true;
  }
  return false;
}

const partsBefore = (posting: Posting, post: Post, all: Posting[]): number =>
  mayTake(posting, post, all) ? Math.min(posting.articles.length, post.part - 1) : -1;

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

export interface Gathered {
  postings: Posting[];
  /** The posts that are no binaries. */
  skipped: number;
}

/** What a subject says, and the file that it means under one poster. */
interface Meaning {
  about: Subject;
  poster: string;
  latest: Latest;
}

/** Sorts headers into postings. */
export function gather(headers: Header[]): Gathered {
  const gathered: Gathered = { postings: [], skipped: 0 };
  const subjects = new Subjects();
  const files = new Map<string, Latest>();
  const bySeries = new Map<Series | undefined, Meaning>();

  function meaningOf(about: Subject, poster: string): Meaning {
    const parts = about.parts || 1;
    const [key, file] = [keyText(about, decodeHeader(poster)), fileIdOf({ about, parts })];
    return { about, poster, latest: getOrSet(files, `${key}\n${file}`, { key, file, parts, postings: [] }) };
  }

  function add(post: Post, header: Header, { about, latest }: Meaning): void {
    const { postings } = latest;
    // Mostly there is one posting, which lacks the part.
    if (postings.length === 1 && mayTake(postings[0]!, post, postings)) return insert(postings[0]!, post, about);
    if (isHeld(postings, post)) return;
    const taker = whichGoesOn(postings, post, partsBefore);
    if (taker) insert(taker, post, about);
    else gathered.postings.push(start(latest, post, header, about));
  }

  function addAfresh(header: Header): void {
    const { about, part, holdsForSeries } = subjects.read(header);
    // Part 0 is a description in plain text.
    if (!about.binary || !part) {
      gathered.skipped++;
      return;
    }
    const { number, bytes, messageId, time, poster, series } = header;
    const meaning = meaningOf(about, poster);
    if (holdsForSeries) bySeries.set(series, meaning);
    add({ number, part, bytes, messageId, time }, header, meaning);
  }

  headers.forEach((header) => {
    const known = bySeries.get(header.series);
    // Most headers are one more of a series. They know their part, and need no second object.
    if (known && header.part && (known.about.anyPoster || known.poster === header.poster))
      add(header as Post, header, known);
    else addAfresh(header);
  });
  return { ...gathered, postings: joinRotating(gathered.postings) };
}
