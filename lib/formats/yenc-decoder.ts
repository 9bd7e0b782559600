// Turns the data lines of a yEnc article into bytes (yEnc 1.3, "Encoding Principle").
import { createRequire } from 'node:module';
import { crc32 } from 'node:zlib';

/** Writes to `output`, which may be `lines` itself, and returns how many bytes it wrote. */
type Decoder = (lines: Buffer, output: Buffer, stuffed: boolean) => number;

interface Addon {
  decodeTo: Decoder;
  crc32: (data: Buffer) => Buffer;
}

const LF = 0x0a;
const CR = 0x0d;
const DOT = 0x2e;
const ESCAPE = 0x3d;
const SHIFT = 42;
const ESCAPE_SHIFT = 64;

let loaded: Addon | null | undefined;

/** Decodes in place, since fresh memory for every article costs more than the decoding. `lines` is spent. */
export function decodeLines(
  lines: Buffer,
  stuffed: boolean,
  decode: Decoder = nativeDecoder() ?? portableDecoder,
): Buffer {
  // What the addon makes of a stray escape before the last line end depends on the buffer's alignment.
  const trimmed = lines.subarray(0, lines.findLastIndex((byte) => byte !== CR && byte !== LF) + 1);
  return trimmed.subarray(0, decode(trimmed, trimmed, stuffed));
}

/** The yencode addon. It is compiled on install, so it can be missing or built for another Node. */
function addon(): Addon | null {
  if (loaded === undefined) {
    try {
      loaded = createRequire(import.meta.url)('yencode') as Addon;
    } catch {
      loaded = null;
    }
  }
  return loaded;
}

export const nativeDecoder = (): Decoder | null => addon()?.decodeTo ?? null;

/** The addon's CRC-32 is four times as fast as zlib's. */
export const crcOf = (data: Buffer): number => addon()?.crc32(data).readUInt32BE() ?? crc32(data);

/** Gives what the addon gives for any input, damaged or not, so that no result depends on which is installed. */
export function portableDecoder(lines: Buffer, output: Buffer, stuffed: boolean): number {
  let length = 0;
  let escaped = false;
  for (let index = 0; index < lines.length; index++) {
    const byte = lines[index]!;
    if (escaped) {
      output[length++] = byte - SHIFT - ESCAPE_SHIFT;
      escaped = false;
    } else if (byte === ESCAPE) {
      escaped = true;
    } else if (byte !== CR && byte !== LF && !(byte === DOT && stuffed && startsLine(lines, index))) {
      output[length++] = byte - SHIFT;
    }
  }
  return length;
}

/** A dot here was added for the wire (RFC 3977 §3.1.1). */
function startsLine(lines: Buffer, index: number): boolean {
  return index === 0 || (lines[index - 1] === LF && lines[index - 2] === CR);
}
