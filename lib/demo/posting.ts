import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { SampleFile } from './sample-file.ts';

export interface SampleArticle {
  /** Without angle brackets. */
  messageId: string;
  subject: string;
  from: string;
  date: string;
  groups: string[];
  bytes: number;
  /** Lines that end in CRLF, not dot-stuffed. Null: the article is listed, but gone. */
  body: () => Buffer | null;
  /** Header lines beyond the usual ones. */
  headers?: string[];
}

/** A file, and what its articles say in place of the truth or of the upload's defaults. */
export interface FileToPost extends SampleFile {
  subjectName?: string;
  yencName?: string;
  index?: number;
  total?: number;
  from?: string;
}

export interface PostOptions {
  /** When the first file is posted. */
  at: Date;
  from?: string;
  groups?: string[];
  label?: string;
  /** Whether subjects count the files, as in `[1/5]`. They do by default. */
  counter?: boolean;
  /** Keep it at 16 KiB or more, so that a file's first article holds all that par2 hashes to tell files apart. */
  articleSize?: number;
  /** From one file to the next. */
  secondsApart?: number;
}

export const SAMPLE_GROUP = 'alt.binaries.sample';

const SAMPLE_POSTER = 'Sample Poster <poster@sample.invalid>';
const LINE_LENGTH = 128;
const [NUL, LF, CR, ESCAPE] = [0x00, 0x0a, 0x0d, 0x3d];

/** What escapes, line breaks and headers typically add, so that an article's size is known without encoding it. */
const YENC_GROWTH = 1.032;
const HEADER_BYTES = 500;

/** The articles of one upload, with subjects like `label [1/5] - "name" yEnc (1/3)`. */
export function post(files: FileToPost[], options: PostOptions): SampleArticle[] {
  const { at, from = SAMPLE_POSTER, groups = [SAMPLE_GROUP], label } = options;
  const { counter = true, articleSize = 20_000, secondsApart = 1 } = options;

  return files.flatMap((file, position) => {
    const fileCounter = counter && `[${file.index ?? position + 1}/${file.total ?? files.length}]`;
    const lead = [label, fileCounter].filter(Boolean).join(' ');
    const title = `${lead && `${lead} - `}"${file.subjectName ?? file.name}"`;
    const date = new Date(at.getTime() + position * secondsApart * 1000).toUTCString();
    const parts = Math.max(1, Math.ceil(file.data.length / articleSize));

    return Array.from({ length: parts }, (_, index): SampleArticle => {
      const begin = index * articleSize;
      const end = Math.min(begin + articleSize, file.data.length);
      return {
        messageId: `${randomUUID().replaceAll('-', '')}@sample.invalid`,
        subject: `${title} yEnc (${index + 1}/${parts})`,
        from: file.from ?? from,
        date,
        groups,
        bytes: Math.round((end - begin) * YENC_GROWTH) + HEADER_BYTES,
        body: () => yencPart(file, { part: index + 1, parts, begin, end }),
      };
    });
  });
}

function yencPart(file: FileToPost, { part, parts, begin, end }: Record<'part' | 'parts' | 'begin' | 'end', number>) {
  const piece = file.data.subarray(begin, end);
  const name = file.yencName ?? file.name;
  const checksum = crc32(piece).toString(16).padStart(8, '0');
  return Buffer.concat([
    Buffer.from(`=ybegin part=${part} total=${parts} line=${LINE_LENGTH} size=${file.data.length} name=${name}\r\n`),
    Buffer.from(`=ypart begin=${begin + 1} end=${end}\r\n`),
    yencLines(piece),
    Buffer.from(`=yend size=${piece.length} part=${part} pcrc32=${checksum}\r\n`),
  ]);
}

function yencLines(data: Buffer): Buffer {
  const output = Buffer.allocUnsafe(3 * data.length + 2);
  let length = 0;
  let lineStart = 0;
  for (let at = 0; at < data.length; at++) {
    let byte = (data[at]! + 42) & 0xff;
    if (byte === NUL || byte === LF || byte === CR || byte === ESCAPE) {
      output[length++] = ESCAPE;
      byte += 64;
    }
    output[length++] = byte;
    if (length - lineStart >= LINE_LENGTH || at === data.length - 1) {
      output[length++] = CR;
      output[length++] = LF;
      lineStart = length;
    }
  }
  return output.subarray(0, length);
}
