// PKWARE's APPNOTE.TXT 6.3.10.
import { constants, inflateRawSync } from 'node:zlib';
import { attempt, Cursor, firstOffsetsOf, hasAt, Unreadable } from './bytes.ts';
import { MAX_INFLATED_BYTES, MAX_PEEK_BYTES } from './limits.ts';
import { addFile, type Contents, emptyContents, type EntryWatcher } from './listing.ts';
import { type Directory, findDirectory } from './zip-directory.ts';
import {
  CENTRAL_HEADER,
  isLikelyHeader,
  LOCAL_HEADER,
  readCentralHeader,
  readLocalHeader,
  type ZipEntry,
} from './zip-entry.ts';

/** §8.5.3, §8.5.4: how a split archive opens, and one that was meant to be split but fitted in one segment. */
const SPLIT_MARKERS = [Buffer.from('PK\x07\x08'), Buffer.from('PK00')];

/**
 * §4.3.9: a CRC and two sizes of 4 or 8 bytes, with or without a signature. Java puts 2 more bytes before a
 * directory's: no data, deflated.
 */
const DESCRIPTOR_LENGTHS = [12, 16, 18, 20, 24];
const DESCRIPTOR = Buffer.from('PK\x07\x08');

/** A whole zip by its central directory, the head of one by its local headers; null if it is neither. */
export function readZip(head: Buffer, watch: EntryWatcher): Contents | null {
  const start = SPLIT_MARKERS.find((marker) => hasAt(head, 0, marker))?.length ?? 0;
  const opensAsZip = hasAt(head, start, LOCAL_HEADER);
  const directory = findDirectory(head, opensAsZip);
  if (!directory && !opensAsZip) return null;
  const byHeaders = emptyContents('zip');
  attempt(() => readLocalHeaders(new Cursor(head, start), byHeaders, watch));
  if (!directory) return byHeaders;
  const contents = emptyContents('zip');
  attempt(() => readDirectory(directory, contents));
  return contents;
}

/** What follows a local header's signature that was found among other bytes. It has no files if that is no header. */
export function readEmbeddedZip(bytes: Buffer, watch: EntryWatcher): Contents {
  const contents = emptyContents('zip');
  attempt(() => isLikelyHeader(bytes) && readLocalHeaders(new Cursor(bytes), contents, watch));
  return contents;
}

function readDirectory(directory: Directory, contents: Contents): void {
  contents.laterVolume = directory.laterVolume;
  const headers = new Cursor(directory.headers);
  while (hasAt(headers.bytes, headers.offset, CENTRAL_HEADER)) addEntry(contents, readCentralHeader(headers));
  contents.complete = headers.remaining === 0;
}

function readLocalHeaders(archive: Cursor, contents: Contents, watch: EntryWatcher): void {
  while (hasAt(archive.bytes, archive.offset, LOCAL_HEADER)) {
    const entry = readLocalHeader(archive);
    if (entry.isMasked) {
      contents.encrypted = 'headers';
      return;
    }
    const { size, storedSize } = (entry.storedSize === null && sizesBehind(archive.peek(Infinity))) || entry;
    addEntry(contents, { ...entry, size });
    const unpackStart = entry.isDeflated ? inflateStart : undefined;
    watch({ name: entry.name, size, data: archive.peek(storedSize ?? Infinity), unpackStart });
    if (storedSize === null) return;
    archive.skip(storedSize);
    if (entry.hasDescriptor) skipDescriptor(archive);
  }
  contents.complete = hasAt(archive.bytes, archive.offset, CENTRAL_HEADER);
}

/** A streamed entry's data ends at the descriptor that states its own distance from the start. */
function sizesBehind(data: Buffer): { size: number; storedSize: number } | null {
  for (const offset of firstOffsetsOf(data, DESCRIPTOR)) {
    const sizes = attempt(() => {
      const fields = new Cursor(data, offset);
      fields.skip(8); // signature, CRC
      const [storedSize, size] = [fields.u32(), fields.u32()];
      // With sizes of 8 bytes, that was the upper half of the first.
      return { storedSize, size: size === 0 && hasAt(data, offset + 20, Buffer.alloc(4)) ? fields.u32() : size };
    });
    if (sizes?.storedSize === offset) return sizes;
  }
  return null;
}

function inflateStart(data: Buffer): Buffer {
  try {
    const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_INFLATED_BYTES };
    return inflateRawSync(data.subarray(0, MAX_PEEK_BYTES), options);
  } catch {
    throw new Unreadable('expected deflated data');
  }
}

/** Only the header that follows a descriptor tells how long it is. */
function skipDescriptor(archive: Cursor): void {
  const endsAtHeader = (length: number): boolean =>
    [LOCAL_HEADER, CENTRAL_HEADER].some((signature) => hasAt(archive.bytes, archive.offset + length, signature));
  archive.skip(DESCRIPTOR_LENGTHS.find(endsAtHeader) ?? archive.remaining);
}

function addEntry(contents: Contents, entry: ZipEntry): void {
  if (entry.isEncrypted) contents.encrypted = 'data';
  if (!entry.isDirectory) addFile(contents, entry.name, entry.size);
}
