import { readSubject, type Subject } from '../names/subject.ts';
import { isPar2, roleOf } from '../names/files.ts';
import { covers, joinSpans, type Span, spansOf } from './spans.ts';

export interface Article {
  part: number;
  bytes: number;
  messageId: string;
}

export const inPartOrder = (a: Article, b: Article): number => a.part - b.part;

/** An article with what its header says beyond that. */
export interface Sighting extends Article {
  time: number;
  subject: string;
  about: Subject;
}

/** What the headers have shown of one file. */
export interface PostedFile {
  /** That of the lowest part seen. */
  subject: string;
  about: Subject;
  parts: number;
  seen: Span[];
  bytes: number;
  postedAt: number;
  /** The lowest part seen, then the last few where the file's end could be worth probing. */
  samples: Article[];
  /** The file counter only repeats the part counter: `[2/445] "blob" (2/445)`. */
  echoes: boolean;
}

/** A 7z listing or a par2 file list is looked for in this many of a file's last articles. */
const TAIL_ARTICLES = 3;

export function newFile({ subject, about, time }: Sighting, parts: number): PostedFile {
  return { subject, about, parts, seen: [], bytes: 0, postedAt: time, samples: [], echoes: false };
}

function endMatters({ fileName }: Subject): boolean {
  const role = roleOf(fileName);
  return role === 'unknown' || isPar2(role) || /\.(?:7z|\d+)$/i.test(fileName ?? '');
}

/**
 * Marks articles, each of another part, as seen, and returns those to keep, in order of part: the parts not seen
 * before, and those of an earlier posting of the same file, which wins whichever is read first.
 */
export function markSeen<T extends Sighting>(
  file: Pick<PostedFile, 'seen' | 'bytes' | 'postedAt'>,
  articles: T[],
): T[] {
  const kept: T[] = [];
  let { postedAt } = file;
  for (const article of articles) {
    const isNew = !covers(file.seen, article.part);
    if (isNew) file.bytes += article.bytes;
    if (isNew || article.time < file.postedAt) kept.push(article);
    postedAt = Math.min(postedAt, article.time);
  }
  file.postedAt = postedAt;
  file.seen = joinSpans([...file.seen, ...spansOf(kept.map(({ part }) => part))]);
  return kept.sort(inPartOrder);
}

/** As `markSeen`, and takes the file's subject and samples from the articles that are kept. */
export function addArticles<T extends Sighting>(file: PostedFile, articles: T[]): T[] {
  file.echoes ||= articles.some(({ about }) => about.fileIndex !== file.about.fileIndex);
  const kept = markSeen(file, articles);
  const [lowest] = kept;
  if (!lowest) return kept;
  if (lowest.part <= (file.samples[0]?.part ?? Infinity))
    Object.assign(file, { subject: lowest.subject, about: lowest.about });
  const byPart = new Map(
    [...file.samples, lowest, ...kept.slice(-TAIL_ARTICLES)].map((article) => [article.part, article]),
  );
  const [first, ...later] = [...byPart.values()].sort(inPartOrder);
  file.samples = [first!, ...(later.length > 0 && endMatters(file.about) ? later.slice(-TAIL_ARTICLES) : [])];
  return kept;
}

// There are tens of millions of these, so they are stored as arrays, without field names.
type StoredArticle = [part: number, bytes: number, messageId: string];
type StoredFile = [string, number, Span[], number, number, StoredArticle[], 1?];

export function encodeFiles(files: PostedFile[]): string {
  const stored = files.map(({ subject, parts, seen, bytes, postedAt, samples, echoes }) => {
    const articles = samples.map(({ part, bytes: size, messageId }): StoredArticle => [part, size, messageId]);
    const file: StoredFile = [subject, parts, seen, bytes, postedAt, articles];
    return echoes ? [...file, 1] : file;
  });
  return JSON.stringify(stored);
}

export function decodeFiles(text: string): PostedFile[] {
  return (JSON.parse(text) as StoredFile[]).map(([subject, parts, seen, bytes, postedAt, articles, echoes]) => {
    const samples = articles.map(([part, size, messageId]) => ({ part, bytes: size, messageId }));
    return { subject, about: readSubject(subject), parts, seen, bytes, postedAt, samples, echoes: echoes === 1 };
  });
}
