// Handing the embedded store over takes the better part of a second. So a process that only reads does not ask for it:
// it sends its queries to the one that has it, which answers them between two of its own transactions.
import { rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { deserialize, serialize } from 'node:v8';
import type { QueryResult } from 'kysely';
import { BusyError, codeOf, messageOf } from '../errors.ts';
import type { Session } from './engine.ts';

/** A guest that is silent for this long in the middle of its turn is sent away, and the host's own work goes on. */
const SILENCE_MS = 5000;
/** A guest waits this long for a transaction of the host's to end. */
const WAIT_MS = 120_000;
/** The longest path that a socket can have on every system. */
const MAX_PATH_BYTES = 103;

type Question = [text: string, parameters: readonly unknown[]];
type HostReply = { result: unknown } | { error: { message: string; code: string } };

const send = (socket: Socket, message: unknown): void =>
  void socket.write(`${serialize(message).toString('base64')}\n`);

async function* messagesOf<T>(socket: Socket): AsyncGenerator<T, undefined> {
  const lines = createInterface(socket).on('error', () => {});
  socket.once('close', () => lines.close());
  for await (const line of lines) yield deserialize(Buffer.from(line, 'base64')) as T;
}

/** Takes guests for as long as this process has the store. */
export class Host {
  private readonly server: Server;
  private readonly waiting: Socket[] = [];

  /** `onKnock` is to call `serve` once the store is free. */
  constructor(path: string, onKnock: () => void) {
    this.server = createServer((socket) => {
      this.waiting.push(socket.on('error', () => {}));
      onKnock();
    });
    // Without a socket, readers ask for the store as jobs do.
    if (Buffer.byteLength(path) > MAX_PATH_BYTES) return;
    rmSync(path, { force: true });
    this.server
      .on('error', () => {})
      .listen(path)
      .unref();
  }

  /** Gives each guest that is waiting its turn. */
  async serve(query: Session['query']): Promise<void> {
    for (const socket of this.waiting.splice(0).filter(({ destroyed }) => !destroyed)) {
      const questions = messagesOf<Question>(socket.setTimeout(SILENCE_MS, () => socket.destroy()));
      send(socket, 'ready');
      try {
        for await (const [text, parameters] of questions) {
          const answer = await query(text, parameters).then(
            (result): HostReply => ({ result }),
            (error: unknown): HostReply => ({ error: { message: messageOf(error), code: codeOf(error) } }),
          );
          send(socket, answer);
        }
      } catch {
        socket.destroy();
      }
      await query('rollback', []);
    }
  }

  close(): void {
    this.server.close();
    for (const socket of this.waiting.splice(0)) socket.destroy();
  }
}

/** A session with the process that has the store; null if there is none, or it leaves first. */
export async function visit(path: string): Promise<Session | null> {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return null;
  const socket = connect(path).on('error', () => {});
  const answers = messagesOf<HostReply>(socket.setTimeout(WAIT_MS, () => socket.destroy()));
  const next = (): Promise<HostReply | undefined> =>
    answers.next().then(
      ({ value }) => value,
      () => undefined,
    );
  if (!(await next())) return null;
  return {
    async query<R>(text: string, parameters: readonly unknown[]) {
      send(socket, [text, parameters] satisfies Question);
      const answer = await next();
      if (!answer) throw new BusyError('The job that had the store ended while it was answering: try again');
      if ('error' in answer) throw Object.assign(new Error(answer.error.message), answer.error);
      return answer.result as QueryResult<R>;
    },
    release: () => Promise.resolve(void socket.end()),
  };
}
