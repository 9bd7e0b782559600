import type { Socket } from 'node:net';
import type { Transform, Writable } from 'node:stream';
import { constants, createDeflateRaw, createInflateRaw } from 'node:zlib';
import { hostAndPort, type ServerAddress } from './address.ts';
import { CODE } from './codes.ts';
import { damaged, INFLATE_CHUNK_BYTES } from './compressed-block.ts';
import { ServerFailure, Setback, Unanswered } from './errors.ts';
import { Inbox } from './inbox.ts';
import { ReplyReader, type Reply } from './replies.ts';
import { explainSocketError, openSocket } from './socket.ts';
import { Watchdog } from './watchdog.ts';

interface Awaited {
  maxTimeouts: number;
  resolve: (reply: Reply) => void;
  reject: (error: unknown) => void;
}

/** How long a server gets to answer QUIT by hanging up. Until it has, it may still count the connection. */
const QUIT_GRACE_MS = 300;
const MAX_QUOTED_CHARACTERS = 120;

/** Servers say this under 400, 481, 482 and 502 alike, so only the words tell it from a refusal. */
const FULL =
  /(too many|max|limit|exceed).{0,30}(connection|session|users)|(connection|session)s?\b.{0,30}(limit|exceed|reached)/i;

/** Likewise for a limit of the account's, which is no wrong password and no fault of what was asked for. */
const OVER_LIMIT =
  /quota|credit|(?:download|bandwidth|traffic|transfer|byte|data).{0,20}(?:limit|exceed)|(?:too many|max|limit|simultaneous).{0,30}(?:\bIPs?\b|address|hosts|locations)/i;

/** One socket to the server. Commands may be pipelined: replies come in their order (RFC 3977 §3.5). */
export class Connection {
  readonly address: ServerAddress;
  readonly greeting: Promise<Reply>;
  /** Resolves when the socket is gone. */
  readonly closed: Promise<void>;
  /** The group last asked for, and its high mark once the server has confirmed it. */
  selection: { group: string; high: number } | null = null;

  private readonly socket: Socket;
  private readonly reader: ReplyReader;
  private readonly inbox = new Inbox();
  private readonly watchdog: Watchdog;
  private readonly awaited: Awaited[] = [];
  private output: Writable;
  private inflater: Transform | undefined;
  private deflater: Transform | undefined;
  private ending: { reason: unknown } | null = null;

  constructor(address: ServerAddress, timeoutMs: number) {
    this.address = address;
    this.socket = openSocket(address, timeoutMs, {
      buffer: () => this.inbox.room(),
      callback: (length, room) => this.receive((room as Buffer).subarray(0, length)),
    });
    this.output = this.inbox.source = this.socket;
    this.reader = new ReplyReader(this.inbox);
    this.watchdog = new Watchdog(
      timeoutMs,
      () => this.inbox.received,
      () => this.destroy(new Setback('stalled', 'stopped answering, or answers too slowly')),
    );
    this.socket.on('error', (error) => this.inbox.end(explainSocketError(error, this.socket, address)));
    this.socket.on('close', () => (this.inflater ? this.inflater.end() : this.inbox.end(hungUp())));
    this.closed = new Promise((resolve) => this.socket.on('close', () => resolve()));
    this.greeting = this.expectReply(Infinity);
    this.readReplies().catch((error: unknown) => this.destroy(error));
  }

  get usable(): boolean {
    return this.ending === null && !this.socket.destroyed;
  }

  get bytesRead(): number {
    return this.socket.bytesRead;
  }

  /** Sends a command, a byte for each character. Its reply may take `maxTimeouts` timeouts in all. */
  send(command: string, maxTimeouts = Infinity): Promise<Reply> {
    if (this.ending) return Promise.reject(this.ending.reason);
    // Commands issued together leave in one packet.
    if (!this.socket.writableCorked) {
      this.socket.cork();
      process.nextTick(() => this.socket.uncork());
    }
    this.output.write(`${command}\r\n`, 'latin1');
    return this.expectReply(maxTimeouts);
  }

  /** From here on an overview may come compressed, whatever its status line says. */
  expectCompressedOverviews(): void {
    this.reader.mayBeCompressed = true;
  }

  /** From here on both directions are raw DEFLATE streams (RFC 8054 §4). */
  startDeflate(): void {
    const inflater = createInflateRaw({ chunkSize: INFLATE_CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
    const deflater = createDeflateRaw({ flush: constants.Z_SYNC_FLUSH });
    for (const codec of [inflater, deflater]) codec.on('error', () => this.inbox.end(damaged()));
    inflater.on('data', (chunk: Buffer) => this.inbox.add(chunk));
    inflater.on('drain', () => this.socket.resume());
    inflater.on('end', () => this.inbox.end(hungUp()));
    deflater.pipe(this.socket);
    this.inflater = this.inbox.source = inflater;
    this.deflater = this.output = deflater;
  }

  /** A status line that is fit to print. */
  quote({ status }: Reply): string {
    const { password } = this.address;
    const line = password ? status.replaceAll(asBytes(password), '***') : status;
    return `"${line.replace(/[^ -~]/g, '').slice(0, MAX_QUOTED_CHARACTERS)}"`;
  }

  /** Leaves politely if no reply is awaited, else at once. */
  quit(): void {
    if (!this.usable || this.awaited.length > 0) return this.destroy(new Unanswered());
    this.ending = { reason: new Unanswered() };
    this.output.write('QUIT\r\n');
    const timer = setTimeout(() => this.destroy(new Unanswered()), QUIT_GRACE_MS);
    this.socket.on('close', () => clearTimeout(timer));
  }

  /** Ends the connection. Only the command whose reply was due learns the reason. */
  destroy(reason: unknown): void {
    this.ending ??= { reason };
    this.watchdog.stop();
    this.socket.destroy();
    this.inflater?.destroy();
    this.deflater?.destroy();
    this.inbox.end(hungUp());
    this.awaited.shift()?.reject(reason);
    for (const { reject } of this.awaited.splice(0)) reject(new Unanswered());
  }

  /** Returns whether the socket may read on. */
  private receive(chunk: Buffer): boolean {
    if (this.inflater) return this.inflater.write(chunk, () => this.inbox.release(chunk.buffer));
    this.inbox.add(chunk);
    return true;
  }

  private expectReply(maxTimeouts: number): Promise<Reply> {
    if (this.awaited.length === 0) this.watchdog.watch(maxTimeouts);
    return new Promise((resolve, reject) => this.awaited.push({ maxTimeouts, resolve, reject }));
  }

  private async readReplies(): Promise<never> {
    for (;;) {
      const reply = await this.reader.read();
      this.checkForEnd(reply);
      const answered = this.awaited.shift();
      if (!answered) throw new Setback('broken', `said ${this.quote(reply)} unasked`);
      if (this.awaited[0]) this.watchdog.watch(this.awaited[0].maxTimeouts);
      else this.watchdog.rest();
      answered.resolve(reply);
    }
  }

  /** Throws on the replies that are about the connection, whichever command they answer (RFC 3977 §3.2.1). */
  private checkForEnd(reply: Reply): void {
    const { code, status } = reply;
    const isRefusal = code === CODE.serviceDiscontinued || code > CODE.loginRequired;
    if (isRefusal && OVER_LIMIT.test(status)) {
      throw new ServerFailure(
        `${hostAndPort(this.address)} answered ${this.quote(reply)}: the account behind NNTP_URL is at a limit; try again later`,
      );
    }
    if (isRefusal && FULL.test(status)) throw new Setback('full', `answered ${this.quote(reply)}`);
    if (code === CODE.serviceDiscontinued) throw new Setback('turned-away', `answered ${this.quote(reply)}`);
    if (code === CODE.closing) throw new Setback('broken', `answered ${this.quote(reply)}`);
    if (code === CODE.encryptionRequired && !this.address.tls) {
      throw new ServerFailure(`${hostAndPort(this.address)} demands encryption: start NNTP_URL with nntps://`);
    }
  }
}

/** The UTF-8 of `text` (RFC 3977 §10), as the string of bytes that `send` takes. */
export function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function hungUp(): Setback {
  return new Setback('broken', 'closed the connection');
}
