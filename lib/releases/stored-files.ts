// A release's files in its row. There are tens of millions of them, so each is an array without field names. What is
// usual is written as 0, and zeros at the end are left out.
import { sumOf } from '../lists.ts';
import { readSubject } from '../names/subject.ts';
import { remembering } from '../remembering.ts';
import type { PostedFile } from './posted-file.ts';
import { sizeOf, type Span } from './spans.ts';
import { readVersioned } from './versioned.ts';

const VERSION = 2;

type StoredArticle = [part: number, bytes: number, messageId: string];
type StoredFile = [
  subject: string,
  samples: StoredArticle[],
  furtherParts?: number,
  bytesBeyondSamples?: number,
  secondsBeforeLastPosted?: number,
  seconds?: number,
  number?: number,
  endMark?: number,
  seenUnlessAll?: Span[] | 0,
  echoes?: number,
];
type Version1 = [
  subject: string,
  parts: number,
  seen: Span[],
  bytes: number,
  postedAt: number,
  samples: StoredArticle[],
  echoes?: number,
];

const bytesOf = (samples: StoredArticle[]): number => sumOf(samples, (sample) => sample[1]);

/** `lastPosted` is the release's. */
export function encodeFiles(files: PostedFile[], lastPosted: number): string {
  const stored = files.map(({ subject, parts, seen, bytes, postedAt, lastAt, number, samples, endMark, echoes }) => {
    const articles = samples.map(({ part, bytes: size, messageId }): StoredArticle => [part, size, messageId]);
    const hasAll = seen[0]?.[0] === 1 && seen[0][1] === parts && sizeOf(seen) === parts;
    const file: StoredFile = [
      subject,
      articles,
      parts - 1,
      bytes - bytesOf(articles),
      lastPosted - postedAt,
      lastAt - postedAt,
      number,
      endMark,
      hasAll ? 0 : seen,
      Number(echoes),
    ];
    while (file.at(-1) === 0) file.pop();
    return file;
  });
  return JSON.stringify([VERSION, ...stored]);
}

/** Version 1 does not say when a file ended, so the release's `lastPosted` stands in. */
function upgrade([subject, parts, seen, bytes, postedAt, samples, echoes]: Version1, lastPosted: number): StoredFile {
  const age = lastPosted - postedAt;
  return [subject, samples, parts - 1, bytes - bytesOf(samples), age, age, 0, 0, seen, echoes];
}

/** A job loads each release several times, so what this many subjects say is remembered. */
const REMEMBERED_SUBJECTS = 10_000;
const aboutOf = remembering(REMEMBERED_SUBJECTS, readSubject);

export function decodeFiles(text: string, lastPosted: number): PostedFile[] {
  const { version, items } = readVersioned<StoredFile | Version1>(text, VERSION);
  return items.map((item) => {
    const [subject, samples, further = 0, beyond = 0, age = 0, seconds = 0, number = 0, endMark = 0, seen, echoes] =
      version === 1 ? upgrade(item as Version1, lastPosted) : (item as StoredFile);
    return {
      subject,
      about: aboutOf(subject),
      parts: 1 + further,
      seen: seen || [[1, 1 + further]],
      bytes: bytesOf(samples) + beyond,
      postedAt: lastPosted - age,
      lastAt: lastPosted - age + seconds,
      number,
      samples: samples.map(([part, bytes, messageId]) => ({ part, bytes, messageId })),
      endMark,
      echoes: echoes === 1,
    };
  });
}
