import { attempt, firstOffsetsOf, hasAt } from './bytes.ts';
import { MAX_NESTING, MAX_STUB_BYTES } from './limits.ts';
import { type Contents, emptyContents, type EntryWatcher, isArchive, knownSize, type PackedEntry } from './listing.ts';
import { findMatroskaTitle } from './matroska.ts';
import { startsAsNzb } from './nzb.ts';
import { readPar2 } from './par2.ts';
import { RAR4_SIGNATURE, readRar4 } from './rar4.ts';
import { RAR5_SIGNATURE, readRar5 } from './rar5.ts';
import { readSevenZip, SEVEN_ZIP_SIGNATURE } from './sevenzip.ts';
import { readZip } from './zip.ts';

export type { Contents, Encryption, Kind, ListedFile, Par2File } from './listing.ts';
export { readPar2Piece } from './par2.ts';
export { readSevenZipTail, readStoredSevenZipTail } from './sevenzip-tail.ts';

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
  const inner = start && readNested(start, depth - 1);
  if (inner && isArchive(inner.kind))
    contents.inner = { name: largest!.name, size: knownSize(largest!.size), contents: inner };
  const videoTitle = inner?.videoTitle ?? findMatroskaTitle(head);
  return videoTitle ? { ...contents, videoTitle } : contents;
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

/** Only programs are searched: a disc image or a tar that holds an archive is not that archive. */
function readSelfExtracting(head: Buffer, watch: EntryWatcher): Contents | null {
  if (!isProgram(head)) return null;
  const found = ARCHIVES.flatMap(({ signature, read }) =>
    firstOffsetsOf(head.subarray(0, MAX_STUB_BYTES), signature).map((offset) => ({ offset, read })),
  );
  // The earliest is the outermost. The program's own code holds the signature too, but no checksummed header follows it.
  for (const { offset, read } of found.sort((a, b) => a.offset - b.offset)) {
    const contents = read(head.subarray(offset), watch);
    if (contents.archiveSize) return { ...contents, archiveSize: offset + contents.archiveSize };
    if (contents.files.length > 0 || contents.encrypted !== 'none') return contents;
  }
  return null;
}
