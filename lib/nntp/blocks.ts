// A reply hangs on a promise that has waited long enough to be in the old heap, so only a full collection frees it, and
// V8 starts one for every 64 MB. Using the memory again spares most of those.
import { KIB, MIB } from '../units.ts';

/** Smaller blocks cost little, and the smallest share their memory with other buffers. */
const MIN_BYTES = 64 * KIB;
const MAX_BYTES = 8 * MIB;
/** The replies that end in one turn of the event loop. */
const MAX_SPARE = 16;

const spare: ArrayBufferLike[] = [];

/** The first `size` bytes of `chunks`, as one block. */
export function joinChunks(chunks: Buffer[], size: number): Buffer {
  const index = size < MIN_BYTES ? -1 : spare.findIndex(({ byteLength }) => byteLength >= size);
  if (index < 0) return Buffer.concat(chunks, size);
  const block = Buffer.from(spare.splice(index, 1)[0]!, 0, size);
  let filled = 0;
  for (const chunk of chunks) filled += chunk.copy(block, filled);
  return block;
}

/** Hands a block's memory to later replies. Nothing may use the block, or any part of it, afterwards. */
export function recycle({ buffer, length }: Buffer): void {
  if (length < MIN_BYTES || buffer.byteLength > MAX_BYTES) return;
  spare.push(buffer);
  if (spare.length > MAX_SPARE) spare.sort((a, b) => b.byteLength - a.byteLength).pop();
}
