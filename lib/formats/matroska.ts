import { cleanText, decodeText } from './text.ts';

// Element ids, from RFC 8794 §11.2 and RFC 9559 §5.1.
const EBML = Buffer.from('1a45dfa3', 'hex');
const SEGMENT = 0x18538067;
const INFO = 0x1549a966;
const TITLE = 0x7ba9;

/** An archive's own headers, ahead of a video that it stores uncompressed, are shorter than this. */
const MAX_LEAD_BYTES = 8192;
/** Muxers write Info among a segment's first few elements, and it has about a dozen of its own. */
const MAX_ELEMENTS = 64;
/** A longer one could not name a file, and is a description. */
const MAX_TITLE_BYTES = 255;

/** An id or a size: the leading zero bits of its first byte tell how many more bytes it has. */
function readNumber(bytes: Buffer, at: number): { length: number; raw: number; value: number } | null {
  const first = bytes[at];
  if (!first) return null;
  const length = Math.clz32(first) - 23;
  if (at + length > bytes.length) return null;
  const after = (start: number): number =>
    bytes.subarray(at + 1, at + length).reduce((n, byte) => n * 256 + byte, start);
  return { length, raw: after(first), value: after(first & (0xff >> length)) };
}

/** The data of the first element with this id, as far as `bytes` has it. */
function child(bytes: Buffer, wanted: number): { data: Buffer; isWhole: boolean } | undefined {
  for (let [at, count] = [0, 0]; count < MAX_ELEMENTS; count++) {
    const id = readNumber(bytes, at);
    const size = id && readNumber(bytes, at + id.length);
    if (!id || !size) return undefined;
    const start = at + id.length + size.length;
    at = start + size.value;
    if (id.raw === wanted) return { data: bytes.subarray(start, at), isWhole: at <= bytes.length };
  }
  return undefined;
}

/** The Title of a Matroska or WebM file that starts in `head`: at its first byte, or behind an archive's headers. */
export function findMatroskaTitle(head: Buffer): string | undefined {
  const start = head.subarray(0, MAX_LEAD_BYTES).indexOf(EBML);
  const segment = start < 0 ? undefined : child(head.subarray(start), SEGMENT);
  const info = segment && child(segment.data, INFO);
  const title = info && child(info.data, TITLE);
  if (!title?.isWhole || title.data.length > MAX_TITLE_BYTES) return undefined;
  return cleanText(decodeText(title.data)).trim() || undefined;
}
