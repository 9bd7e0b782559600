// A reply hangs on a promise that has waited long enough to be in the old heap, so only a full collection frees it, and
// V8 starts one for every 64 MB. Using the memory again spares most of those.
import { KIB, MIB } from '../units.ts';

/** Smaller blocks cost little, and the smallest share their memory with other buffers. */
const MIN_BYTES = 64 * KIB;
const MAX_BYTES = 16 * MIB;
/** The replies that end in one turn of the event loop. */
const MAX_SPARE = 16;

/** The largest last. */
const spare: ArrayBufferLike[] = [];

function roomFor(size: number): Buffer {
  if (size < MIN_BYTES) return Buffer.allocUnsafe(size);
  return (spare.at(-1)?.byteLength ?? 0) >= size ? Buffer.from(spare.pop()!) : Buffer.allocUnsafeSlow(size);
}

/** Hands a block's memory to later replies. Nothing may use the block, or any part of it, afterwards. */
export function recycle({ buffer, length }: Buffer): void {
  if (length < MIN_BYTES || buffer.byteLength > MAX_BYTES) return;
  spare.push(buffer);
  spare.sort((a, b) => a.byteLength - b.byteLength);
  if (spare.length > MAX_SPARE) spare.shift();
}

/** The lines of a reply, copied together as they arrive. */
export class Block {
  private room: Buffer = Buffer.alloc(0);
  private size = 0;

  add(chunk: Buffer): void {
    const size = this.size + chunk.length;
    if (size > this.room.length) this.moveTo(roomFor(this.size > 0 ? 2 * size : size));
    this.size += chunk.copy(this.room, this.size);
  }

  /** Its first `size` bytes, in no more than four times the memory that they need. */
  finish(size: number): Buffer {
    this.size = size;
    if (this.room.length > 4 * size) this.moveTo(Buffer.allocUnsafeSlow(size));
    return this.room.subarray(0, size);
  }

  private moveTo(room: Buffer): void {
    this.room.copy(room, 0, 0, this.size);
    recycle(this.room);
    this.room = room;
  }
}
