import { crc32 } from 'node:zlib';
import { keepable } from '../formats/overview.ts';
import { maxBy } from '../lists.ts';
import { extensionOf, VIDEO } from '../names/extensions.ts';
import { isPar2, roleOf, stemOf, volumeNumber } from '../names/files.ts';
import type { Subject } from '../names/subject.ts';
import { covers, joinSpans, type Span, spansOf } from './spans.ts';

export interface Article {
  part: number;
  bytes: number;
  messageId: string;
}

export const inPartOrder = (a: Article, b: Article): number => a.part - b.part;

/** Sorts in place. Mostly they are in order already, which is much quicker to see. */
export function sortByPart<T extends Article>(articles: T[]): T[] {
  const isSorted = articles.every(({ part }, index) => index === 0 || articles[index - 1]!.part <= part);
  return isSorted ? articles : articles.sort(inPartOrder);
}

/** The article of this part, among some that are in order of part. */
export function findPart(articles: Article[], part: number): Article | undefined {
  let high = articles.length - 1;
  // No part stands twice, so it is no further from the end than its number is from the last one's.
  let low = Math.max(0, high - ((articles[high]?.part ?? 0) - part));
  while (low <= high) {
    const middle = (low + high) >> 1;
    const article = articles[middle]!;
    if (article.part === part) return article;
    if (article.part < part) low = middle + 1;
    else high = middle - 1;
  }
  return undefined;
}

/** An article with what its header says beyond that. */
export interface Sighting extends Article {
  time: number;
  /** Its number in the group, if it comes from an overview. */
  number?: number;
}

/** The subject of a file's lowest part, and what it says. */
export type Wording = Pick<PostedFile, 'subject' | 'about'>;

/** What the headers have shown of one file. */
export interface PostedFile {
  /** That of the lowest part seen. */
  subject: string;
  about: Subject;
  parts: number;
  seen: Span[];
  bytes: number;
  postedAt: number;
  lastAt: number;
  /** An article's number, which orders the files that were posted within one second. 0 where that is not needed. */
  number: number;
  /** The lowest part seen, then the last few where the file's end could be worth probing, or all parts of an NZB. */
  samples: Article[];
  /** A hash of the Message-ID of the highest part seen, where that is no sample. Else 0. */
  endMark: number;
  /** The file counter only repeats the part counter: `[2/445] "blob" (2/445)`. */
  echoes: boolean;
}

/** A 7z listing or a par2 file list is looked for in this many of a file's last articles. */
const TAIL_ARTICLES = 3;
/** A posted NZB is fetched whole while its release has no chunks, so it keeps this many articles. */
const NZB_ARTICLES = 200;

export const isNzbName = (fileName: string | null): boolean => /\.nzb(?:\.gz)?$/i.test(fileName ?? '');

export function newFile(
  { subject, about, time, number = 0 }: Pick<Sighting, 'time' | 'number'> & Wording,
  parts: number,
): PostedFile {
  const place = { postedAt: time, lastAt: time, number: (about.fileTotal ?? 0) > 1 ? number : 0 };
  return { subject, about, parts, seen: [], bytes: 0, ...place, samples: [], endMark: 0, echoes: false };
}

/** How many of a file's last articles are kept as samples. */
function tailOf({ fileName }: Subject): number {
  if (isNzbName(fileName)) return NZB_ARTICLES;
  const role = roleOf(fileName);
  if (role === 'unknown' || isPar2(role) || /\.(?:7z|\d+)$/i.test(fileName ?? '')) return TAIL_ARTICLES;
  // An archive that is stored inside this one, or that poses as a video, may have its listing at the end.
  return role === 'archive' || role === 'volume' || VIDEO.has(extensionOf(fileName ?? '')) ? 1 : 0;
}

const markOf = ({ messageId }: Article): number => crc32(messageId) >>> 12 || 1;

function takeSamples(file: PostedFile, kept: Sighting[], { subject, about }: Wording): void {
  const lowest = kept[0]!;
  const highest = maxBy([...file.samples, kept.at(-1)!], ({ part }) => part)!;
  if (lowest.part <= (file.samples[0]?.part ?? Infinity)) Object.assign(file, { subject, about });
  const tail = file.samples.length + kept.length > 1 ? tailOf(file.about) : 0;
  const candidates = [...file.samples, lowest, ...kept.slice(Math.max(0, kept.length - tail))];
  const [first, ...later] = [...new Map(candidates.map((article) => [article.part, article])).values()].sort(
    inPartOrder,
  );
  file.samples = [first!, ...later.slice(Math.max(0, later.length - tail))].map(keepable);
  if (highest.part === file.seen.at(-1)![1])
    file.endMark = file.samples.at(-1)!.part === highest.part ? 0 : markOf(highest);
}

/** Adds the articles, each of another part, whose parts the file lacks, and returns those in order of part. */
export function addArticles<T extends Sighting>(file: PostedFile, articles: T[], wording: Wording = file): T[] {
  if (wording.about.fileIndex !== file.about.fileIndex) file.echoes = true;
  const kept = file.seen.length > 0 ? articles.filter(({ part }) => !covers(file.seen, part)) : [...articles];
  if (kept.length === 0) return kept;
  kept.forEach(({ bytes, time }) => {
    file.bytes += bytes;
    if (time < file.postedAt) file.postedAt = time;
    if (time > file.lastAt) file.lastAt = time;
  });
  file.seen = joinSpans([...file.seen, ...spansOf(sortByPart(kept).map(({ part }) => part))]);
  takeSamples(file, kept, wording);
  return kept;
}

/** Only the last rar or zip volume of a set needs its last article kept. */
export function dropNeedlessTails(files: PostedFile[]): void {
  if (files.length < 2) return;
  const volumes = files.flatMap((file) => {
    const number = volumeNumber(file.about.fileName ?? '');
    return number === null ? [] : { file, number, stem: stemOf(file.about.fileName!) };
  });
  const present = new Set(volumes.map(({ number, stem }) => `${number} ${stem}`));
  for (const { file, number, stem } of volumes) {
    const isNeedless = file.samples.length === 2 && present.has(`${number + 1} ${stem}`) && tailOf(file.about) === 1;
    if (!isNeedless) continue;
    const last = file.samples.pop()!;
    file.endMark ||= markOf(last);
  }
}

/** Whether articles, in order of part, are the file's own: null if they have no part whose Message-ID it knows. */
export function areOwnArticles({ samples, endMark, seen }: PostedFile, articles: Article[]): boolean | null {
  const verdicts = samples.flatMap(({ part, messageId }) => {
    const article = findPart(articles, part);
    return article ? article.messageId === messageId : [];
  });
  const end = endMark ? findPart(articles, seen.at(-1)?.[1] ?? 0) : undefined;
  if (end) verdicts.push(markOf(end) === endMark);
  return verdicts.length === 0 ? null : verdicts.includes(true);
}
