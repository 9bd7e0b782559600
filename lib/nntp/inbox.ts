import type { Readable } from 'node:stream';
import { KIB } from '../units.ts';

const READ_BYTES = 256 * KIB;
const MAX_WAITING_CHUNKS = 16;

/** Hands out a connection's chunks as they arrived. Each is good until the next is asked for: its memory is used again. */
export class Inbox {
  /** Bytes that have arrived so far. */
  received = 0;
  /** What is paused while too many chunks are waiting. */
  source: Readable | undefined;
  private readonly chunks: Buffer[] = [];
  /** The memory that the socket reads into, and which of it is free. */
  private readonly rooms = new Map<ArrayBufferLike, Buffer>();
  private readonly free: Buffer[] = [];
  private lent: ArrayBufferLike | undefined;
  private ending: Error | null = null;
  private wake = (): void => {};

  /** Where the socket is to put its next chunk. */
  room(): Buffer {
    const room = this.free.pop() ?? Buffer.allocUnsafeSlow(READ_BYTES);
    this.rooms.set(room.buffer, room);
    return room;
  }

  /** Frees a chunk's memory, if it is a room. */
  release(buffer: ArrayBufferLike): void {
    const room = this.rooms.get(buffer);
    if (room && this.rooms.delete(buffer)) this.free.push(room);
  }

  add(chunk: Buffer): void {
    this.received += chunk.length;
    if (this.chunks.push(chunk) >= MAX_WAITING_CHUNKS) this.source?.pause();
    this.wake();
  }

  /** Once the waiting chunks are used up, `next` rejects with `reason`. */
  end(reason: Error): void {
    this.ending ??= reason;
    this.wake();
  }

  async next(): Promise<Buffer> {
    const { lent, chunks } = this;
    if (lent && !chunks.some(({ buffer }) => buffer === lent)) this.release(lent);
    for (;;) {
      const chunk = chunks.shift();
      this.lent = chunk?.buffer;
      if (chunk) return chunk;
      if (this.ending) throw this.ending;
      this.source?.resume();
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  /** A copy of the next `length` bytes. */
  async take(length: number): Promise<Buffer> {
    const bytes = Buffer.alloc(length);
    for (let filled = 0; filled < length;) {
      const chunk = await this.next();
      const copied = chunk.copy(bytes, filled);
      this.putBack(chunk.subarray(copied));
      filled += copied;
    }
    return bytes;
  }

  putBack(rest: Buffer): void {
    if (rest.length > 0) this.chunks.unshift(rest);
  }
}
