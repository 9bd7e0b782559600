import { UsageError } from '../errors.ts';
import { MIB } from '../units.ts';
import type { ServerAddress } from './address.ts';
import {
  fetchOverview,
  type GroupMarks,
  isSafeArgument,
  listActive,
  type ListedGroup,
  type Retrieval,
  retrieve,
  selectGroup,
} from './commands.ts';
import { asBytes } from './connection.ts';
import { ReplyError, ServerFailure } from './errors.ts';
import { Pool } from './pool.ts';
import { MAX_OVERVIEW_BYTES } from './replies.ts';

export interface ClientOptions {
  /** The most sockets to have open at once. */
  connections: number;
  /** Aborting rejects every request at once, with the signal's reason. */
  signal?: AbortSignal;
  /** How long a reply may make no headway. The other time limits are multiples of it. */
  timeoutMs?: number;
  /** Ask for compression where it is offered. It pays for overviews, and only costs for bodies. */
  compress?: boolean;
}

export interface SessionFacts {
  tls: boolean;
  loggedIn: boolean;
  /** The command that turned compression on; always null without the `compress` option. */
  compression: string | null;
}

const DEFAULT_TIMEOUT_MS = 60_000;

/** What a request adds to a pipeline's load: a pipeline holds 128 tiny requests, eight light ones, or three heavy ones. */
const TINY = 1 / 16;
const LIGHT = 1;
const HEAVY = 3;
/** An overview weighs as a tiny request for every so many articles. */
const TINY_RANGE = 200;
/** No server ends its replies after fewer rows. */
const SHORTEST_CAP = 100;

function lastNumberIn(lines: Buffer): number {
  const start = lines.lastIndexOf('\n', -2) + 1;
  return Number.parseInt(lines.toString('latin1', start, start + 20), 10);
}

/**
 * Reads from a news server. Issue any number of requests at once: they are queued in order, pipelined over
 * connections that open on demand, and tried again when a connection fails.
 *
 * A `ReplyError` concerns one request. A `ServerFailure` or `BusyError` ends them all, later ones included.
 */
export class NewsClient {
  private readonly pool: Pool;
  private readonly signal: AbortSignal | undefined;
  private readonly onAbort = (): void => this.pool.stop(this.signal?.reason);

  constructor(address: ServerAddress, options: ClientOptions) {
    const { connections, signal, timeoutMs = DEFAULT_TIMEOUT_MS, compress = false } = options;
    this.pool = new Pool(address, { connections, timeoutMs, compress });
    this.signal = signal;
    if (signal?.aborted) this.onAbort();
    else signal?.addEventListener('abort', this.onAbort);
  }

  /** Bytes received so far, before any inflating. */
  get bytesRead(): number {
    return this.pool.bytesRead;
  }

  /** What has ended all requests, if anything has. */
  get stoppedBy(): unknown {
    return this.pool.stopped?.reason;
  }

  /** Null if the server has no such group. An empty group may have `low` above `high`. */
  async group(name: string): Promise<GroupMarks | null> {
    if (!isSafeArgument(asBytes(name))) return null;
    return this.pool.request(TINY, (connection) => selectGroup(connection, name));
  }

  /**
   * All overview lines of the articles numbered `from` to `to`, each ending in CRLF. A server may end a long reply early
   * without a word, so what lies beyond its last line is asked for again.
   */
  async overview(group: string, from: number, to: number): Promise<Buffer> {
    if (!isSafeArgument(asBytes(group))) throw new ReplyError(`${JSON.stringify(group)} is not a group name`);
    const replies: Buffer[] = [];
    for (let next = from, bytes = 0; next <= to;) {
      const range = { group, from: next, to };
      const weight = Math.min(HEAVY, TINY * Math.ceil((to - next + 1) / TINY_RANGE));
      const lines = await this.pool.request(weight, (connection, dialect) => fetchOverview(connection, dialect, range));
      if (lines.length > 0) replies.push(lines);
      if ((bytes += lines.length) > MAX_OVERVIEW_BYTES)
        throw new ReplyError(`The overview of ${group} ${from}-${to} is longer than ${MAX_OVERVIEW_BYTES / MIB} MiB`);
      const last = lastNumberIn(lines);
      next = last - next + 1 >= SHORTEST_CAP ? last + 1 : Infinity;
    }
    return replies.length === 1 ? replies[0]! : Buffer.concat(replies);
  }

  /** An article's body, still dot-stuffed; null if it cannot be had. The id is latin1, without angle brackets. */
  body(messageId: string): Promise<Buffer | null> {
    return this.retrieve('BODY', messageId, LIGHT);
  }

  /** An article's header lines, likewise. */
  head(messageId: string): Promise<Buffer | null> {
    return this.retrieve('HEAD', messageId, LIGHT);
  }

  /** Whether the server says that it has an article. */
  async stat(messageId: string): Promise<boolean> {
    return (await this.retrieve('STAT', messageId, TINY)) !== null;
  }

  private async retrieve(verb: Retrieval, messageId: string, weight: number): Promise<Buffer | null> {
    if (messageId === '' || !isSafeArgument(`<${messageId}>`)) return null;
    return this.pool.request(weight, (connection, dialect) => retrieve(connection, dialect, verb, messageId));
  }

  /** The groups that match a wildmat (RFC 3977 §4). */
  async listGroups(pattern: string): Promise<ListedGroup[]> {
    if (!isSafeArgument(asBytes(pattern))) {
      throw new UsageError(`${JSON.stringify(pattern)} is not a group pattern: write one like "alt.binaries.*"`);
    }
    return this.pool.request(HEAVY, (connection) => listActive(connection, pattern));
  }

  /** Connects if need be, and tells what came of the handshake. */
  describe(): Promise<SessionFacts> {
    return this.pool.request(LIGHT, (connection, { loggedIn, compression }) =>
      Promise.resolve({ tls: connection.address.tls, loggedIn, compression }),
    );
  }

  /**
   * Changes the cap on sockets, and resolves once no more than that are open: surplus ones first finish what they
   * were sent. At 0, requests wait.
   */
  resize(connections: number): Promise<void> {
    return this.pool.resize(connections);
  }

  /** Rejects the requests that are still open, and resolves once every socket is closed. */
  async close(): Promise<void> {
    this.signal?.removeEventListener('abort', this.onAbort);
    this.pool.stop(new ServerFailure('The connection to the news server was closed before it answered'));
    await this.pool.allClosed();
  }
}
