import { open } from 'node:fs/promises';
import { type Contents, type ListedFile, readContents, readPar2Piece, readSevenZipTail } from '../formats/contents.ts';
import { decodeHeader } from '../formats/text.ts';
import { decodeYenc, type YencPart } from '../formats/yenc.ts';
import { readSubject, type Subject } from '../names/subject.ts';
import { usableName } from '../names/usable.ts';
import { titleInVideo } from '../names/video-title.ts';
import { MIB } from '../units.ts';

export interface FileReport extends Pick<Contents, 'kind' | 'encrypted'> {
  path: string;
  files: ListedFile[];
  name: string | null;
  yenc: Pick<YencPart, 'name' | 'size' | 'part' | 'intact'> | null;
}

export type SubjectReport = Pick<Subject, 'fileName' | 'fileIndex' | 'fileTotal' | 'part' | 'parts' | 'name'> & {
  readable: boolean;
};

/** Of a larger file, this much of each end is read. */
const MAX_BYTES = 64 * MIB;

async function readEnds(path: string): Promise<{ head: Buffer; tail: Buffer }> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, MAX_BYTES);
    const read = async (position: number): Promise<Buffer> =>
      (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
    const head = await read(0);
    return { head, tail: size > length ? await read(size - length) : head };
  } finally {
    await file.close();
  }
}

/** A saved article may or may not have kept the doubled dots of the wire. Its CRC tells. */
function readArticle(bytes: Buffer): YencPart | null {
  const stuffed = decodeYenc(Buffer.from(bytes));
  const plain = stuffed && !stuffed.intact ? decodeYenc(bytes, false) : null;
  return plain?.intact ? plain : stuffed;
}

function readFile(head: Buffer, tail: Buffer): Contents {
  const contents = readContents(head);
  const mayEndSet = contents.kind === 'other' || (contents.kind === '7z' && !contents.complete && head !== tail);
  const listing = mayEndSet ? readSevenZipTail(tail) : null;
  return listing && listing !== 'short' ? listing : contents;
}

/** Reads a par2 file, an archive or a raw yEnc article as a probe would. */
export async function inspectFile(path: string): Promise<FileReport> {
  const { head, tail } = await readEnds(path);
  let contents = readFile(head, tail);
  const article = contents.kind === 'other' ? readArticle(head) : null;
  if (article?.intact)
    contents = article.offset === 0 ? readContents(article.data) : (readPar2Piece(article.data) ?? contents);
  const { kind, encrypted } = contents;
  const files = contents.files.map(({ name, size }) => ({ name, size }));
  return {
    path,
    kind,
    encrypted,
    files,
    name:
      usableName(files) ??
      (article && usableName([{ name: article.name, size: 1 }])) ??
      titleInVideo(contents.videoTitle ?? ''),
    yenc: article && { name: article.name, size: article.size, part: article.part, intact: article.intact },
  };
}

/** `line` holds a subject's bytes, one to a character. */
export function inspectSubject(line: string): SubjectReport {
  const { fileName, fileIndex, fileTotal, part, parts, name } = readSubject(decodeHeader(line));
  return { fileName, fileIndex, fileTotal, part, parts, name, readable: name !== null };
}
