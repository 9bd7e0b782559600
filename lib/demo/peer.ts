import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** What is sent back for a command, line breaks included. */
export type ReplyBytes = Buffer | string;

/** Stands for the command when the answer is the greeting. */
export const GREETING = '';

/** A sample server's end of one connection. It answers commands in order, each `latencyMs` after it came. */
export class Peer {
  readonly socket: Socket;
  /** The selected group. */
  group: string | null = null;
  /** Commands that have arrived and are not answered yet, the one in hand included. */
  backlog = 0;

  private readonly latencyMs: number;
  private readonly respond: (command: string) => ReplyBytes | Promise<ReplyBytes>;
  private input: Readable;
  private output: Writable;
  private unread = '';
  private lastTurn = Promise.resolve();

  constructor(socket: Socket, latencyMs: number, respond: Peer['respond']) {
    this.socket = socket.setNoDelay().on('error', () => socket.destroy());
    this.latencyMs = latencyMs;
    this.respond = respond;
    this.input = socket.on('data', this.receive);
    this.output = socket;
    this.enqueue(GREETING);
  }

  /** Talks through other streams from now on, such as a TLS layer over the socket. */
  switchTo(input: Readable, output: Writable): void {
    this.input.off('data', this.receive);
    this.input = input.on('data', this.receive);
    this.output = output;
    for (const stream of [input, output]) stream.on('error', () => this.socket.destroy());
  }

  /** Resolves once the bytes are on their way, with false if the connection is gone. */
  write(bytes: ReplyBytes): Promise<boolean> {
    if (!this.open) return Promise.resolve(false);
    return new Promise((resolve) => this.output.write(bytes, (error) => resolve(!error)));
  }

  /** Closes the connection after some last bytes. Returns the empty answer, for a hook to return. */
  hangUp(lastBytes: ReplyBytes = ''): ReplyBytes {
    if (this.open) this.output.end(lastBytes);
    return '';
  }

  get open(): boolean {
    return this.output.writable && !this.socket.destroyed;
  }

  private readonly receive = (chunk: Buffer): void => {
    const commands = (this.unread + chunk.toString('latin1')).split('\r\n');
    this.unread = commands.pop() ?? '';
    for (const command of commands.filter(Boolean)) this.enqueue(command);
  };

  private enqueue(command: string): void {
    const due = this.latencyMs > 0 ? sleep(this.latencyMs) : undefined;
    this.backlog++;
    this.lastTurn = this.lastTurn.then(async () => {
      await due;
      const answer = this.open ? await this.respond(command) : '';
      this.backlog--;
      if (answer.length > 0) await this.write(answer);
    });
  }
}
