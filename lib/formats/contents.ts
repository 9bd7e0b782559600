import { sumOf } from '../lists.ts';
import { attempt, firstOffsetsOf, hasAt } from './bytes.ts';
import { MAX_NESTING, MAX_STUB_BYTES } from './limits.ts';
import { type Contents, emptyContents, type EntryWatcher, isArchive, knownSize, type PackedEntry } from './listing.ts';
import { findMatroskaTitle } from './matroska.ts';
import { startsAsNzb } from './nzb.ts';
import { readPar2 } from './par2.ts';
import { RAR4_SIGNATURE, readRar4 } from './rar4.ts';
import { RAR5_SIGNATURE, readRar5 } from './rar5.ts';
import { readSevenZip, SEVEN_ZIP_SIGNATURE } from './sevenzip.ts';
import { readEmbeddedZip, readZip } from './zip.ts';
import { LOCAL_HEADER } from './zip-entry.ts';

export type { Contents, Encryption, Kind, ListedFile, Par2File } from './listing.ts';
export { readPar2Piece } from './par2.ts';
export { readSevenZipTail, readStoredSevenZipTail } from './sevenzip-tail.ts';

type Reader = (head: Buffer, watch: EntryWatcher) => Contents;

const ARCHIVES = [
  { signature: RAR4_SIGNATURE, read: readRar4 },
  { signature: RAR5_SIGNATURE, read: readRar5 },
  { signature: SEVEN_ZIP_SIGNATURE, read: readSevenZip },
];

const PROGRAM_SIGNATURES = [Buffer.from('MZ'), Buffer.from('\x7fELF')];
const isProgram = (head: Buffer): boolean => PROGRAM_SIGNATURES.some((signature) => hasAt(head, 0, signature));

/** What a file holds, judged by its bytes alone. `head` is its first article, or all of it. Never throws. */
export const readContents = (head: Buffer): Contents => readNested(head, MAX_NESTING);

/** A zip that was streamed states no size for the entry that goes on past the bytes at hand. */
const leastSizeOf = ({ size, data }: PackedEntry): number => size || data.length;

function readNested(head: Buffer, depth: number): Contents {
  let largest: PackedEntry | undefined;
  const contents = readOuter(head, (entry) => {
    if (entry.data.length > 0 && (!largest || leastSizeOf(entry) > leastSizeOf(largest))) largest = entry;
  });
  if (contents.kind === 'par2') return contents;
  const start = largest && depth > 0 && contents.encrypted === 'none' ? startOf(largest) : null;
  const behind = start && contents.archiveSize ? mainArchiveIn([start, largest!.data], contents.archiveSize) : null;
  const inner = start && readNested(behind ?? start, depth - 1);
  if (inner && isArchive(inner.kind)) {
    const { name, size } = behind ? { name: '', size: 0 } : largest!;
    contents.inner = { name, size: knownSize(size), contents: inner };
  }
  const videoTitle = inner?.videoTitle ?? findMatroskaTitle(head);
  return videoTitle ? { ...contents, videoTitle } : contents;
}

/**
 * A 7z's data does not say where its files start. This finds an archive behind the first that has half the 7z's `size`
 * by its own word, or is too locked to say.
 */
function mainArchiveIn(pieces: Buffer[], size: number): Buffer | null {
  for (const bytes of new Set(pieces)) {
    for (const { offset, contents } of archivesIn(bytes)) {
      const stated = contents.archiveSize ?? sumOf(contents.files, (file) => file.size);
      if (2 * stated >= size || contents.encrypted === 'headers') return offset > 0 ? bytes.subarray(offset) : null;
    }
  }
  return null;
}

function startOf({ data, unpackStart }: PackedEntry): Buffer | null {
  return unpackStart ? attempt(() => unpackStart(data)) : data;
}

function readOuter(head: Buffer, watch: EntryWatcher): Contents {
  const archive = ARCHIVES.find(({ signature }) => hasAt(head, 0, signature));
  return (
    archive?.read(head, watch) ??
    readPar2(head) ??
    readSelfExtracting(head, watch) ??
    readZip(head, watch) ?? {
      ...emptyContents('other'),
      ...(isProgram(head) && { isProgram: true }),
      ...(startsAsNzb(head) && { isNzb: true }),
    }
  );
}

/** The archives that start anywhere in these bytes, outermost first. A mere signature has no sound header behind it. */
function* archivesIn(bytes: Buffer): Iterable<{ offset: number; contents: Contents; read: Reader }> {
  const places = [...ARCHIVES, { signature: LOCAL_HEADER, read: readEmbeddedZip }].flatMap(({ signature, read }) =>
    firstOffsetsOf(bytes.subarray(0, MAX_STUB_BYTES), signature).map((offset) => ({ offset, read })),
  );
  // Each entry of a zip has the signature, and would have all the later ones read again.
  const readUpTo = new Map<Reader, number>();
  for (const { offset, read } of places.sort((a, b) => a.offset - b.offset)) {
    if (offset < (readUpTo.get(read) ?? 0)) continue;
    const contents = read(bytes.subarray(offset), ({ data }) => {
      readUpTo.set(read, data.byteOffset + data.length - bytes.byteOffset);
    });
    if (contents.archiveSize || contents.files.length > 0 || contents.encrypted !== 'none')
      yield { offset, contents, read };
  }
}

/** Only programs are searched: a disc image or a tar that holds an archive is not that archive. */
function readSelfExtracting(head: Buffer, watch: EntryWatcher): Contents | null {
  if (!isProgram(head)) return null;
  for (const { offset, contents: found, read } of archivesIn(head)) {
    // Many a program carries a zip of its own parts, and stays a program.
    if (found.kind === 'zip' && (found.complete || found.encrypted === 'none')) continue;
    const contents = read(head.subarray(offset), watch);
    return contents.archiveSize ? { ...contents, archiveSize: offset + contents.archiveSize } : contents;
  }
  return null;
}
