import { firstOffsetsOf, hasAt } from './bytes.ts';
import { MAX_STUB_BYTES } from './limits.ts';
import { type Contents, emptyContents } from './listing.ts';
import { readPar2 } from './par2.ts';
import { RAR4_SIGNATURE, readRar4 } from './rar4.ts';
import { RAR5_SIGNATURE, readRar5 } from './rar5.ts';
import { readSevenZip, SEVEN_ZIP_SIGNATURE } from './sevenzip.ts';
import { readZip } from './zip.ts';

export type { Contents, Encryption, Kind, ListedFile, Par2File } from './listing.ts';
export { readPar2Piece } from './par2.ts';
export { readSevenZipTail } from './sevenzip-tail.ts';

const ARCHIVES = [
  { signature: RAR4_SIGNATURE, read: readRar4 },
  { signature: RAR5_SIGNATURE, read: readRar5 },
  { signature: SEVEN_ZIP_SIGNATURE, read: readSevenZip },
];

const PROGRAM_SIGNATURES = [Buffer.from('MZ'), Buffer.from('\x7fELF')];

/** What a file holds, judged by its bytes alone. `head` is its first article, or all of it. Never throws. */
export function readContents(head: Buffer): Contents {
  const archive = ARCHIVES.find(({ signature }) => hasAt(head, 0, signature));
  return archive?.read(head) ?? readPar2(head) ?? readSelfExtracting(head) ?? readZip(head) ?? emptyContents('other');
}

/** Only programs are searched: a disc image or a tar that holds an archive is not that archive. */
function readSelfExtracting(head: Buffer): Contents | null {
  if (!PROGRAM_SIGNATURES.some((signature) => hasAt(head, 0, signature))) return null;
  const found = ARCHIVES.flatMap(({ signature, read }) =>
    firstOffsetsOf(head.subarray(0, MAX_STUB_BYTES), signature).map((offset) => ({ offset, read })),
  );
  // The earliest is the outermost. The program's own code holds the signature too, but no checksummed header follows it.
  for (const { offset, read } of found.sort((a, b) => a.offset - b.offset)) {
    const contents = read(head.subarray(offset));
    if (contents.archiveSize) return { ...contents, archiveSize: offset + contents.archiveSize };
    if (contents.files.length > 0 || contents.encrypted !== 'none') return contents;
  }
  return null;
}
