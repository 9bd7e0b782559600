import { hostAndPort, type ServerAddress } from './address.ts';
import { Ceiling } from './ceiling.ts';
import { Connection } from './connection.ts';
import { ReplyError, Setback, Unanswered } from './errors.ts';
import { type Dialect, type Extra, firstHandshake, repeatHandshake } from './handshake.ts';
import { MAX_ATTEMPTS, Patience } from './patience.ts';

export interface PoolOptions {
  connections: number;
  timeoutMs: number;
  compress: boolean;
}

/** Talks to the server for one request. After a setback it is run again, on another connection. */
type Conversation<T> = (connection: Connection, dialect: Dialect) => Promise<T>;

interface QueuedRequest {
  weight: number;
  attempts: number;
  run: Conversation<void>;
  reject: (error: unknown) => void;
}

/** A connection, from when it is dialled until its socket is gone. */
interface Line {
  connection: Connection;
  ready: boolean;
  retiring: boolean;
  /** The weight of the requests in its pipeline. */
  load: number;
}

/** A pipeline takes no further request at this load. */
const FULL_LOAD = 8;

/** Spreads a queue of requests over connections that it opens, replaces and closes as needed. */
export class Pool {
  stopped: { reason: unknown } | null = null;
  private readonly address: ServerAddress;
  private readonly options: PoolOptions;
  private readonly patience: Patience;
  private readonly ceiling = new Ceiling();
  private readonly lines = new Set<Line>();
  private readonly unsettled = new Set<QueuedRequest>();
  private readonly queue: QueuedRequest[] = [];
  /** Requests that lost their connection; they go before the queue. */
  private readonly retries: QueuedRequest[] = [];
  private readonly extras = new Set<Extra>(['capabilities']);
  private cap: number;
  private dialect: Dialect | null = null;

  private pauseTimer: NodeJS.Timeout | undefined;
  private bytesOfClosedLines = 0;

  constructor(address: ServerAddress, options: PoolOptions) {
    this.address = address;
    this.options = options;
    this.cap = options.connections;
    if (options.compress) this.extras.add('compression');
    this.patience = new Patience(hostAndPort(address), options.timeoutMs);
  }

  get bytesRead(): number {
    return [...this.lines].reduce((sum, line) => sum + line.connection.bytesRead, this.bytesOfClosedLines);
  }

  request<T>(weight: number, conversation: Conversation<T>): Promise<T> {
    if (this.stopped) return Promise.reject(this.stopped.reason);
    return new Promise((resolve, reject) => {
      const run: Conversation<void> = async (connection, dialect) => resolve(await conversation(connection, dialect));
      const request = { weight, attempts: 0, run, reject };
      this.unsettled.add(request);
      this.queue.push(request);
      this.dispatch();
    });
  }

  async resize(connections: number): Promise<void> {
    this.cap = connections;
    const busiestFirst = this.linesInService().sort((a, b) => Number(b.ready) - Number(a.ready) || b.load - a.load);
    for (const line of busiestFirst.slice(connections)) this.retire(line);
    this.dispatch();
    while (this.lines.size > this.cap) await Promise.race([...this.lines].map((line) => line.connection.closed));
  }

  /** Rejects every request, present and future, with `reason`, and closes all connections. */
  stop(reason: unknown): void {
    if (this.stopped) return;
    this.stopped = { reason };
    clearTimeout(this.pauseTimer);
    for (const request of this.unsettled) request.reject(reason);
    for (const line of this.lines) line.connection.quit();
  }

  async allClosed(): Promise<void> {
    await Promise.all([...this.lines].map((line) => line.connection.closed));
  }

  private retire(line: Line): void {
    line.retiring = true;
    if (line.load === 0) line.connection.quit();
  }

  private linesInService(): Line[] {
    return [...this.lines].filter((line) => line.connection.usable && !line.retiring);
  }

  private dispatch(): void {
    clearTimeout(this.pauseTimer);
    if (this.stopped || this.unsettled.size === 0) return;
    if (this.patience.pauseMs > 0) {
      this.pauseTimer = setTimeout(() => this.dispatch(), this.patience.pauseMs);
      return;
    }
    const allowed = Math.min(this.cap, this.ceiling.current());
    while (this.lines.size < Math.min(allowed, this.unsettled.size)) void this.dial();
    if (this.dialect) this.fillPipelines(this.dialect);
  }

  private fillPipelines(dialect: Dialect): void {
    const ready = this.linesInService().filter((line) => line.ready);
    while (ready.length > 0) {
      const emptiest = ready.reduce((best, line) => (line.load < best.load ? line : best));
      const request = emptiest.load < FULL_LOAD && (this.retries.shift() ?? this.queue.shift());
      if (!request) return;
      void this.attempt(request, emptiest, dialect);
    }
  }

  private async dial(): Promise<void> {
    const startedAt = performance.now();
    const connection = new Connection(this.address, this.options.timeoutMs);
    const line = { connection, ready: false, retiring: false, load: 0 };
    this.lines.add(line);
    void connection.closed.then(() => {
      this.lines.delete(line);
      this.bytesOfClosedLines += connection.bytesRead;
      // The failure that closed the socket is judged first: it may call for a pause.
      setImmediate(() => this.dispatch());
    });

    try {
      if (this.dialect) await repeatHandshake(connection, this.dialect, this.extras);
      else this.dialect = await firstHandshake(connection, this.extras);
      line.ready = true;
      this.ceiling.noteAdmission();
    } catch (error) {
      connection.destroy(error);
      if (!line.retiring) this.noteRefusal(error, startedAt);
    }
    this.dispatch();
  }

  /** A connection could not be had. While there are others, the work goes on with those. */
  private noteRefusal(error: unknown, startedAt: number): void {
    const others = this.linesInService();
    this.ceiling.noteRefusal(others.length);
    if (others.length === 0) this.noteFailure(error, startedAt);
  }

  private noteFailure(error: unknown, startedAt: number): void {
    const fatal = error instanceof Setback ? this.patience.noteSetback(error, startedAt) : error;
    if (fatal) this.stop(fatal);
  }

  private async attempt(request: QueuedRequest, line: Line, dialect: Dialect): Promise<void> {
    const startedAt = performance.now();
    line.load += request.weight;
    try {
      await request.run(line.connection, dialect);
      this.unsettled.delete(request);
      this.patience.noteAnswer();
    } catch (error) {
      if (error instanceof Unanswered) this.retries.push(request);
      else if (error instanceof Setback) this.retry(request, line, error, startedAt);
      else if (error instanceof ReplyError) {
        this.refuse(request, error);
        this.patience.noteAnswer();
      } else this.stop(error);
    }
    line.load -= request.weight;
    if (line.retiring && line.load === 0) line.connection.quit();
    this.dispatch();
  }

  private retry(request: QueuedRequest, line: Line, setback: Setback, startedAt: number): void {
    line.connection.destroy(new Unanswered());
    if (setback.kind === 'full') {
      this.retries.push(request);
      return this.noteRefusal(setback, startedAt);
    }
    if (setback.followsAnswer) this.patience.noteAnswer();
    // A compressed reply that is not what it should be looks like damage, or like a stall.
    const mayBeCompression = this.dialect?.compression && (setback.kind === 'garbled' || setback.kind === 'stalled');
    if (mayBeCompression && this.extras.delete('compression')) for (const other of this.lines) this.retire(other);
    else this.noteFailure(setback, startedAt);
    // A request that fails again lets the others go first: whether they get answers shows whose fault it is.
    if (++request.attempts === 1) this.retries.push(request);
    else if (request.attempts < MAX_ATTEMPTS) this.queue.push(request);
    else this.refuse(request, new ReplyError(`On each try at one request, the news server ${setback.message}`));
  }

  private refuse(request: QueuedRequest, error: ReplyError): void {
    this.unsettled.delete(request);
    request.reject(error);
  }
}
