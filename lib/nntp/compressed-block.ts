import { crc32, createInflateRaw } from 'node:zlib';
import { MIB } from '../units.ts';
import { ServerFailure, Setback } from './errors.ts';
import type { Inbox } from './inbox.ts';

export const INFLATE_CHUNK_BYTES = 256 * 1024;

const GZIP_MAGIC = 0x1f8b;
const GZIP_HEADER_REST_BYTES = 8;
const ADLER_MODULUS = 65_521;
/** Few enough bytes that Adler-32's sums stay small integers between two reductions. */
const ADLER_RUN_BYTES = 2048;

/**
 * Reads a block sent under XFEATURE COMPRESS GZIP: one zlib stream (RFC 1950) or, more rarely, gzip (RFC 1952).
 *
 * Nothing gives its length, and Node reports the end of a stream only by leaving input unused. So the wrapper
 * is read here, and its checksum is the input that is always left over.
 */
export async function readCompressedBlock(inbox: Inbox, maxBytes: number): Promise<Buffer> {
  const magic = (await inbox.take(2)).readUInt16BE();
  const isGzip = magic === GZIP_MAGIC;
  // RFC 1950 §2.2. A stream without a wrapper has no checksum either, and is not believed.
  if (!isGzip && ((magic & 0x0f00) !== 0x0800 || magic % 31 !== 0)) throw damaged();
  if (isGzip) await inbox.take(GZIP_HEADER_REST_BYTES);
  const text = await inflate(inbox, maxBytes);
  const intact = isGzip
    ? (await inbox.take(8)).readUInt32LE() === crc32(text)
    : (await inbox.take(4)).readUInt32BE() === adler32(text);
  if (!intact) throw damaged();

  const hasTerminator = /(^|\r\n)\.\r\n$/.test(text.subarray(-5).toString('latin1'));
  return hasTerminator ? text.subarray(0, -3) : text;
}

async function inflate(inbox: Inbox, maxBytes: number): Promise<Buffer> {
  const inflater = createInflateRaw({ chunkSize: INFLATE_CHUNK_BYTES });
  const pieces: Buffer[] = [];
  let inflatedBytes = 0;
  let fedBytes = 0;
  let fail: (error: Error) => void = () => {};
  inflater.on('error', () => fail(damaged()));
  inflater.on('data', (piece: Buffer) => {
    pieces.push(piece);
    inflatedBytes += piece.length;
    if (inflatedBytes > maxBytes) fail(tooLarge(maxBytes));
  });

  try {
    while (fedBytes <= maxBytes) {
      const chunk = await inbox.next();
      fedBytes += chunk.length;
      await new Promise((resolve, reject) => {
        fail = reject;
        inflater.write(chunk, resolve);
      });
      const unused = fedBytes - inflater.bytesWritten;
      if (unused > 0) {
        inbox.putBack(chunk.subarray(-unused));
        return Buffer.concat(pieces);
      }
    }
    throw tooLarge(maxBytes);
  } finally {
    inflater.destroy();
  }
}

function adler32(data: Buffer): number {
  let low = 1;
  let high = 0;
  for (let start = 0; start < data.length; start += ADLER_RUN_BYTES) {
    const end = Math.min(start + ADLER_RUN_BYTES, data.length);
    for (let at = start; at < end; at++) {
      low += data[at]!;
      high += low;
    }
    low %= ADLER_MODULUS;
    high %= ADLER_MODULUS;
  }
  return high * 2 ** 16 + low;
}

export function damaged(): Setback {
  return new Setback('garbled', 'sent damaged compressed data');
}

function tooLarge(maxBytes: number): ServerFailure {
  return new ServerFailure(
    `The news server sent a compressed reply of more than ${maxBytes / MIB} MiB: check NNTP_URL, or try again later`,
  );
}
