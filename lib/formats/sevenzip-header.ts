// The header at the end of a 7z: "Header" and "FilesInfo" in 7zFormat.txt.
import { attempt, Cursor, ensure } from './bytes.ts';
import { MAX_7Z_HEADER_BYTES, MAX_7Z_PROPERTIES } from './limits.ts';
import { addFile, type Contents, decodeUtf16, emptyContents, knownSize, readPath } from './listing.ts';
import { accept, bitAt, expect, expectInline, ID, readCount, readNumber } from './sevenzip-fields.ts';
import { isEncrypted, readStreams, type Streams } from './sevenzip-streams.ts';
import { unpackHeader } from './sevenzip-unpack.ts';

/** What `read` makes of a header that must fill `header` exactly. */
function readAll<T>(header: Buffer, read: (cursor: Cursor) => T): T {
  ensure(header.length <= MAX_7Z_HEADER_BYTES, 'a smaller header');
  const cursor = new Cursor(header);
  const result = read(cursor);
  ensure(cursor.remaining === 0, 'the end of the header');
  return result;
}

/** A header that holds the listing itself. */
export const readPlainHeader = (header: Buffer): Contents => readAll(header, readPlain);

/** A header that only says where the real one lies and how it is packed. */
export const readEncodedHeader = (header: Buffer): Streams => readAll(header, readEncoded);

/** The length of the header, of either kind, that `bytes` start with. */
export function measureHeader(bytes: Buffer): number {
  const cursor = new Cursor(bytes);
  (bytes[0] === ID.encodedHeader ? readEncoded : readPlain)(cursor);
  return cursor.offset;
}

function readPlain(cursor: Cursor): Contents {
  const contents = { ...emptyContents('7z'), complete: true };
  expect(cursor, ID.header);
  if (accept(cursor, ID.archiveProperties)) readProperties(cursor);
  if (accept(cursor, ID.additionalStreams)) readStreams(cursor);
  const streams = accept(cursor, ID.mainStreams) ? readStreams(cursor) : null;
  if (streams) contents.storedBytes = knownSize(streams.packSize);
  if (streams && isEncrypted(streams)) contents.encrypted = 'data';
  if (accept(cursor, ID.files)) readFiles(cursor, streams?.fileSizes ?? [], contents);
  expect(cursor, ID.end);
  return contents;
}

function readEncoded(cursor: Cursor): Streams {
  expect(cursor, ID.encodedHeader);
  const streams = readStreams(cursor);
  ensure(streams.folders.length > 0, 'a packed header');
  return streams;
}

/** The listing in the bytes that an encoded header points to. */
export function readPackedHeader(streams: Streams, packed: Buffer): Contents {
  if (isEncrypted(streams)) return { ...emptyContents('7z'), encrypted: 'headers' };
  return attempt(() => readPlainHeader(unpackHeader(streams, packed))) ?? emptyContents('7z');
}

function readProperties(cursor: Cursor): Map<number, Buffer> {
  const properties = new Map<number, Buffer>();
  for (let count = 0; !accept(cursor, ID.end); count++) {
    ensure(count < MAX_7Z_PROPERTIES, 'fewer properties');
    properties.set(cursor.u8(), cursor.take(readNumber(cursor)));
  }
  return properties;
}

/** An entry without data is a directory, unless it is marked as an empty file. An "anti" entry deletes a file. */
function readFiles(cursor: Cursor, fileSizes: number[], contents: Contents): void {
  const count = readCount(cursor);
  const properties = readProperties(cursor);
  const nameTable = properties.get(ID.name);
  const names = nameTable && new Cursor(nameTable);
  if (names) expectInline(names);
  let withData = 0;
  let withoutData = 0;
  while (withData + withoutData < count) {
    const name = names ? readName(names) : '';
    if (bitAt(properties.get(ID.emptyStream), withData + withoutData)) {
      const isFile = bitAt(properties.get(ID.emptyFile), withoutData) && !bitAt(properties.get(ID.anti), withoutData);
      if (isFile) addFile(contents, name, 0);
      withoutData++;
    } else {
      const size = fileSizes[withData++];
      ensure(size !== undefined, 'a stream for each file with data');
      addFile(contents, name, size);
    }
  }
}

function readName(names: Cursor): string {
  const start = names.offset;
  let end = start;
  while (names.u16() !== 0) end = names.offset;
  return readPath(names.bytes.subarray(start, end), decodeUtf16);
}
