import type { Header } from '../formats/overview.ts';
import type { Series } from '../formats/overview-fields.ts';
import { decodeHeader } from '../formats/text.ts';
import { getOrSet } from '../lists.ts';
import type { Subject } from '../names/subject.ts';
import type { FoundFile } from '../releases/draft.ts';
import { mayEcho } from '../releases/file-list.ts';
import type { Sighting } from '../releases/posted-file.ts';
import { keyText } from '../releases/release.ts';
import type { Span } from '../releases/spans.ts';
import { splitIntoPostings, timesOf } from './reposts.ts';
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

/** An article is held against this many of its part's latest copies. */
const COPIES_COMPARED = 4;

export function fileIdOf(file: { about: Subject; parts: number }): string {
  return `${file.parts}\t${mayEcho(file) ? '' : file.about.fileIndex}\t${file.about.fileName}`;
}

/** An article with its header's text. Without `about`, it says what the rest of its series does. */
interface Worded extends Post, Pick<Header, 'subject' | 'poster' | 'series'> {
  about?: Subject;
}

/** All the articles of one file under one key, in order of part and then of arrival. */
interface GatheredFile extends Pick<Posting, 'key' | 'file' | 'parts'> {
  fileIndex: Subject['fileIndex'];
  echoes: boolean;
  posts: Worded[];
}

function insert({ posts }: GatheredFile, post: Worded): void {
  let index = posts.length;
  while (index > 0 && posts[index - 1]!.part > post.part) index--;
  // A server may list one article twice.
  for (let same = index - 1; same >= 0 && index - same <= COPIES_COMPARED && posts[same]!.part === post.part; same--)
    if (posts[same]!.messageId === post.messageId) return;
  for (let at = posts.length; at > index; at--) posts[at] = posts[at - 1]!;
  posts[index] = post;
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
  file: GatheredFile;
}

/** Sorts headers into postings. */
export function gather(headers: Header[]): Gathered {
  const subjects = new Subjects();
  const files = new Map<string, GatheredFile>();
  const bySeries = new Map<Series | undefined, Meaning>();
  let skipped = 0;

  function fileOf(about: Subject, poster: string): GatheredFile {
    const { fileIndex } = about;
    const parts = about.parts || 1;
    const [key, file] = [keyText(about, decodeHeader(poster)), fileIdOf({ about, parts })];
    const found = getOrSet(files, `${key}\n${file}`, { key, file, parts, fileIndex, echoes: false, posts: [] });
    found.echoes ||= fileIndex !== found.fileIndex;
    return found;
  }

  function addAfresh(header: Header): void {
    const { about, part, holdsForSeries } = subjects.read(header);
    // Part 0 is a description in plain text.
    if (!about.binary || !part) {
      skipped++;
      return;
    }
    const { number, bytes, messageId, time, subject, poster, series } = header;
    const file = fileOf(about, poster);
    if (holdsForSeries) bySeries.set(series, { about, poster, file });
    insert(file, { number, part, bytes, messageId, time, subject, poster, about });
  }

  function postingOf({ key, file, parts, echoes }: GatheredFile, articles: Worded[]): Posting {
    const first = articles[0]!;
    const about = first.about ?? bySeries.get(first.series)!.about;
    const [subject, poster] = [decodeHeader(first.subject), decodeHeader(first.poster)];
    return { key, file, parts, poster, subject, about, echoes, articles, times: timesOf(articles) };
  }

  headers.forEach((header) => {
    const known = bySeries.get(header.series);
    // Most headers are one more of a series. They know their part, and need no second object.
    if (known && header.part && (known.about.anyPoster || known.poster === header.poster))
      insert(known.file, header as Worded);
    else addAfresh(header);
  });
  const postings = [...files.values()].flatMap((file) =>
    splitIntoPostings(file.posts).map((articles) => postingOf(file, articles)),
  );
  return { postings: joinRotating(postings), skipped };
}
