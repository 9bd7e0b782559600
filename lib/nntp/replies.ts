import { MIB } from '../units.ts';
import { Block } from './blocks.ts';
import { CODE } from './codes.ts';
import { readCompressedBlock } from './compressed-block.ts';
import { ServerFailure, Setback } from './errors.ts';
import type { Inbox } from './inbox.ts';

export interface Reply {
  code: number;
  /** The whole status line, as the server sent it. */
  status: string;
  /** The lines of a multi-line reply, still dot-stuffed; empty for other replies, null if over the size cap. */
  block: Buffer | null;
}

/** RFC 3977 §3.1 allows 512 bytes; greetings in the wild run longer. */
const MAX_STATUS_BYTES = 4096;

export const MAX_OVERVIEW_BYTES = 64 * MIB;

/** The replies that go on after their status line, and how much of each is kept. */
export const MAX_BLOCK_BYTES: Partial<Record<number, number>> = {
  [CODE.capabilitiesFollow]: MIB,
  [CODE.headFollows]: MIB,
  [CODE.bodyFollows]: 16 * MIB,
  [CODE.listFollows]: 64 * MIB,
  [CODE.overviewFollows]: MAX_OVERVIEW_BYTES,
};

/** How far past its cap a block is followed, and thrown away, to tell an oversize one from an endless one. */
const MAX_SKIPPED_BYTES = 128 * MIB;

const EMPTY: Buffer = Buffer.alloc(0);
const CRLF = Buffer.from('\r\n');
const TERMINATOR = Buffer.from('\r\n.\r\n');
const DOT_LINE_BYTES = TERMINATOR.length - CRLF.length;
const SEAM_BYTES = TERMINATOR.length - 1;

/** Cuts a connection's bytes into replies (RFC 3977 §3.1). */
export class ReplyReader {
  /** XFEATURE COMPRESS GZIP is on. Not every server then marks what it compresses. */
  mayBeCompressed = false;
  private readonly inbox: Inbox;
  private afterCompressedBlock = false;

  constructor(inbox: Inbox) {
    this.inbox = inbox;
  }

  async read(): Promise<Reply> {
    let status = await this.readLine();
    // Servers differ on whether a plain terminator follows compressed data, and on a line break before it.
    if (this.afterCompressedBlock && status === '') status = await this.readLine();
    if (this.afterCompressedBlock && status === '.') status = await this.readLine();
    if (!/^[1-5]\d\d(?!\d)/.test(status)) throw new Setback('broken', 'sent something that is not NNTP');

    const code = Number(status.slice(0, 3));
    const maxBytes = MAX_BLOCK_BYTES[code];
    const isMarked = maxBytes !== undefined && /COMPRESS=GZIP\]?\s*$/i.test(status);
    this.afterCompressedBlock =
      isMarked || (this.mayBeCompressed && code === CODE.overviewFollows && !(await this.isTextNext()));
    if (maxBytes === undefined) return { code, status, block: EMPTY };
    const block = this.afterCompressedBlock ? readCompressedBlock(this.inbox, maxBytes) : this.readBlock(maxBytes);
    return { code, status, block: await block };
  }

  /** An overview starts with a number and a tab, or ends at once. */
  private async isTextNext(): Promise<boolean> {
    for (let length = 1; ; length++) {
      const start = await this.inbox.take(length);
      this.inbox.putBack(start);
      const text = start.toString('latin1');
      if (!/^(?:\d{1,19}|\.)$/.test(text)) return /^(?:\d+\t|\.\r)$/.test(text);
    }
  }

  private async readLine(): Promise<string> {
    let line = '';
    for (;;) {
      const chunk = await this.inbox.next();
      const end = chunk.indexOf('\n');
      if (line.length + (end < 0 ? chunk.length : end) > MAX_STATUS_BYTES) throw endless('line');
      if (end >= 0) {
        this.inbox.putBack(chunk.subarray(end + 1));
        return (line + chunk.toString('latin1', 0, end)).trimEnd();
      }
      line += chunk.toString('latin1');
    }
  }

  private async readBlock(maxBytes: number): Promise<Buffer | null> {
    const block = new Block();
    let size = 0;
    // The status line's own line break starts the terminator of an empty block.
    let tail: Buffer = CRLF;
    for (;;) {
      const chunk = await this.inbox.next();
      const end = endOfTerminator(tail, chunk);
      if (size <= maxBytes) block.add(end < 0 ? chunk : chunk.subarray(0, end));
      if (end >= 0) {
        this.inbox.putBack(chunk.subarray(end));
        size += end - DOT_LINE_BYTES;
        return size <= maxBytes ? block.finish(size) : null;
      }
      size += chunk.length;
      if (size > maxBytes + MAX_SKIPPED_BYTES) throw endless('reply');
      tail = Buffer.concat([tail, chunk.subarray(-SEAM_BYTES)]).subarray(-SEAM_BYTES);
    }
  }
}

/** Where in `chunk` the terminator ends, or -1. It may begin in `tail`, the last bytes before the chunk. */
function endOfTerminator(tail: Buffer, chunk: Buffer): number {
  const acrossSeam = Buffer.concat([tail, chunk.subarray(0, SEAM_BYTES)]).indexOf(TERMINATOR);
  if (acrossSeam >= 0) return acrossSeam + TERMINATOR.length - tail.length;
  const within = chunk.indexOf(TERMINATOR);
  return within < 0 ? -1 : within + TERMINATOR.length;
}

function endless(what: string): ServerFailure {
  return new ServerFailure(`The news server sent a ${what} that never ends: check NNTP_URL, or try again later`);
}
