import type { Readable } from 'node:stream';

const MAX_WAITING_CHUNKS = 64;

/** Hands out a stream's chunks as they arrived. A stream's own `read` would copy waiting chunks into one. */
export class Inbox {
  /** Bytes that have arrived so far. */
  received = 0;
  private chunks: Buffer[] = [];
  private source: Readable;
  private ending: Error | null = null;
  private wake = (): void => {};

  constructor(source: Readable) {
    this.source = source.on('data', this.add);
  }

  /** Takes chunks from another stream from now on. */
  switchTo(source: Readable): void {
    this.source.off('data', this.add);
    this.source = source.on('data', this.add);
  }

  /** Once the waiting chunks are used up, `next` rejects with `reason`. */
  end(reason: Error): void {
    this.ending ??= reason;
    this.wake();
  }

  async next(): Promise<Buffer> {
    for (;;) {
      const chunk = this.chunks.shift();
      if (chunk) return chunk;
      if (this.ending) throw this.ending;
      this.source.resume();
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  /** Exactly `length` bytes; meant for a few. */
  async take(length: number): Promise<Buffer> {
    let bytes = await this.next();
    while (bytes.length < length) bytes = Buffer.concat([bytes, await this.next()]);
    this.putBack(bytes.subarray(length));
    return bytes.subarray(0, length);
  }

  putBack(rest: Buffer): void {
    if (rest.length > 0) this.chunks.unshift(rest);
  }

  private readonly add = (chunk: Buffer): void => {
    this.received += chunk.length;
    if (this.chunks.push(chunk) >= MAX_WAITING_CHUNKS) this.source.pause();
    this.wake();
  };
}
