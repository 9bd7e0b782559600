// A 7z from its last bytes alone. Nothing there says where the header starts, so likely places are tried.
import { attempt, Cursor, lastOffsetsOf } from './bytes.ts';
import { MAX_7Z_ENCODED_HEADER_BYTES, MAX_7Z_HEADER_BYTES } from './limits.ts';
import type { Contents } from './listing.ts';
import { ID, readNumber } from './sevenzip-fields.ts';
import { measureHeader, readEncodedHeader, readPackedHeader, readPlainHeader } from './sevenzip-header.ts';
import { isEncrypted } from './sevenzip-streams.ts';

/** Every header closes its last section, and then itself. */
const CLOSING = Buffer.of(ID.end, ID.end);

const ENCODED_OPENING = Buffer.of(ID.encodedHeader, ID.packInfo);
const PLAIN_OPENINGS = [
  Buffer.of(ID.header, ID.mainStreams, ID.packInfo),
  Buffer.of(ID.header, ID.files),
  Buffer.of(ID.header, ID.archiveProperties),
  Buffer.of(ID.header, ID.additionalStreams, ID.packInfo),
];

const MAX_NUMBER_BYTES = 9;

/**
 * The listing in the last bytes of a 7z set. 'short' asks for the bytes before these as well; null says that this
 * is not the end of a 7z.
 */
export function readSevenZipTail(tail: Buffer): Contents | 'short' | null {
  if (tail.subarray(-CLOSING.length).some((byte) => byte !== ID.end)) return null;
  const found = findEncodedHeader(tail) ?? findPlainHeader(tail.subarray(-MAX_7Z_HEADER_BYTES));
  if (found || tail.length >= MAX_7Z_HEADER_BYTES) return found;
  return tail.length < MAX_7Z_ENCODED_HEADER_BYTES || endsInFileProperty(tail) ? 'short' : null;
}

/** The listing of a 7z that is stored inside another archive, and so ends somewhere short of that one's last bytes. */
export function readStoredSevenZipTail(tail: Buffer): Contents | null {
  const ends = [ENCODED_OPENING, PLAIN_OPENINGS[0]!]
    .flatMap((opening) => lastOffsetsOf(tail, opening))
    .map((offset) => offset + (attempt(() => measureHeader(tail.subarray(offset))) ?? Infinity))
    .filter((end) => end < tail.length);
  const listing = ends.length > 0 ? readSevenZipTail(tail.subarray(0, Math.max(...ends))) : null;
  return listing === 'short' ? null : listing;
}

function findEncodedHeader(tail: Buffer): Contents | 'short' | null {
  const end = tail.subarray(-MAX_7Z_ENCODED_HEADER_BYTES);
  for (const offset of lastOffsetsOf(end, ENCODED_OPENING)) {
    const header = end.subarray(offset);
    const streams = attempt(() => readEncodedHeader(header));
    if (!streams) continue;
    const before = tail.subarray(0, -header.length);
    const isWorthUnpacking = !isEncrypted(streams) && streams.packSize <= MAX_7Z_HEADER_BYTES;
    if (isWorthUnpacking && before.length < streams.packSize) return 'short';
    return readPackedHeader(streams, before.subarray(Math.max(0, before.length - streams.packSize)));
  }
  return null;
}

function findPlainHeader(tail: Buffer): Contents | null {
  for (const opening of PLAIN_OPENINGS) {
    for (const offset of lastOffsetsOf(tail, opening)) {
      const contents = attempt(() => readPlainHeader(tail.subarray(offset)));
      // The zero padding at the end of a rar volume can spell an empty listing.
      if (contents?.files.length) return contents;
    }
  }
  return null;
}

/** A plain header ends in a table of names, times or attributes, which states its own length. */
function endsInFileProperty(tail: Buffer): boolean {
  const cursor = new Cursor(tail);
  return tail.subarray(0, -MAX_NUMBER_BYTES).some((id, offset) => {
    if (id < ID.name || id > ID.attributes) return false;
    cursor.offset = offset + 1;
    return readNumber(cursor) === cursor.remaining - CLOSING.length;
  });
}
