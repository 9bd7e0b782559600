import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { CODE } from '../nntp/codes.ts';
import { GREETING, Peer, type ReplyBytes } from './peer.ts';
import { SAMPLE_GROUP, type SampleArticle } from './posting.ts';
import { Spool } from './spool.ts';

export interface Exchange {
  /** The line that the client sent, or `GREETING` on a new connection. */
  command: string;
  peer: Peer;
  /** Carries the command out, and gives the reply. */
  answer: () => ReplyBytes;
}

/** Decides what is sent in reply to each command. */
export type Hook = (exchange: Exchange) => ReplyBytes | Promise<ReplyBytes>;

export interface ServerOptions {
  /** Groups that exist from the start; others appear with their first article. */
  groups?: string[];
  firstNumber?: number;
  /** Added to each reply. The waits of pipelined commands overlap, as on a real network. */
  latencyMs?: number;
  hook?: Hook;
}

export interface ServerStats {
  /** The message-ids that were asked for, in order. */
  bodies: string[];
  overviews: number;
  peakConnections: number;
  logins: number;
}

const HOST = '127.0.0.1';
const CAPABILITIES = ['VERSION 2', 'READER', 'OVER', 'LIST ACTIVE', 'AUTHINFO USER'];

/** A read-only news server on loopback, with just enough of RFC 3977 for an indexer. Any login will do. */
export class SampleServer {
  /** For NNTP_URL. */
  url = '';
  readonly stats: ServerStats = { bodies: [], overviews: 0, peakConnections: 0, logins: 0 };
  private readonly options: ServerOptions;
  private readonly spool: Spool;
  private readonly sockets = new Set<Socket>();
  private readonly listener = createServer((socket) => this.accept(socket));

  static async start(options: ServerOptions = {}): Promise<SampleServer> {
    const server = new SampleServer(options);
    await once(server.listener.listen(0, HOST), 'listening');
    server.url = `nntp://${HOST}:${(server.listener.address() as AddressInfo).port}`;
    return server;
  }

  private constructor(options: ServerOptions) {
    this.options = options;
    this.spool = new Spool(options.groups ?? [SAMPLE_GROUP], options.firstNumber ?? 1);
  }

  /** Connections that neither side has begun to close. */
  get connections(): number {
    return [...this.sockets].filter((socket) => socket.writable).length;
  }

  add(articles: SampleArticle[]): void {
    for (const article of articles) this.spool.add(article);
  }

  async stop(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    await new Promise((resolve) => this.listener.close(resolve));
  }

  private accept(socket: Socket): void {
    this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    this.stats.peakConnections = Math.max(this.stats.peakConnections, this.connections);
    const { hook = ({ answer }) => answer(), latencyMs = 0 } = this.options;
    const peer: Peer = new Peer(socket, latencyMs, (command) =>
      hook({ command, peer, answer: () => this.answer(command, peer) }),
    );
  }

  private answer(command: string, peer: Peer): ReplyBytes {
    const [verb = '', first = '', second = '*'] = command.split(' ');
    switch (verb.toUpperCase()) {
      case GREETING:
      case 'MODE':
        return line(CODE.readyToRead, 'sample server ready');
      case 'CAPABILITIES':
        return lines(CODE.capabilitiesFollow, CAPABILITIES);
      case 'AUTHINFO':
        return this.logIn(first);
      case 'LIST':
        return lines(CODE.listFollows, this.spool.activeLines(second));
      case 'GROUP':
        return this.select(peer, first);
      case 'OVER':
      case 'XOVER':
        return this.overview(peer, first);
      case 'BODY':
        return this.body(first.slice(1, -1));
      case 'HEAD':
      case 'STAT':
        return this.head(verb.toUpperCase(), first.slice(1, -1));
      case 'QUIT':
        return peer.hangUp(line(CODE.closing, 'bye'));
      default:
        return line(CODE.unknownCommand, 'unknown command');
    }
  }

  private logIn(step: string): ReplyBytes {
    if (step.toUpperCase() === 'USER') return line(CODE.passwordRequired, 'password required');
    this.stats.logins++;
    return line(CODE.loginAccepted, 'welcome');
  }

  private select(peer: Peer, group: string): ReplyBytes {
    const marks = this.spool.marks(group);
    if (!marks) return line(CODE.noSuchGroup, 'no such group');
    peer.group = group;
    return line(CODE.groupSelected, `${marks.count} ${marks.low} ${marks.high} ${group}`);
  }

  private overview({ group }: Peer, range: string): ReplyBytes {
    if (group === null) return line(CODE.noGroupSelected, 'no group selected');
    this.stats.overviews++;
    const [from, to = from] = range.split('-');
    const found = this.spool.overviewLines(group, Number(from), Number(to || Infinity));
    return found.length > 0 ? lines(CODE.overviewFollows, found) : line(CODE.noSuchNumber, 'no articles in that range');
  }

  private head(verb: string, messageId: string): ReplyBytes {
    const article = this.spool.find(messageId);
    if (!article?.body()) return line(CODE.noSuchMessageId, 'no such article');
    if (verb === 'STAT') return line(CODE.articleExists, `0 <${messageId}>`);
    const { subject, from, date, headers = [] } = article;
    return lines(CODE.headFollows, [`Subject: ${subject}`, `From: ${from}`, `Date: ${date}`, ...headers]);
  }

  private body(messageId: string): ReplyBytes {
    this.stats.bodies.push(messageId);
    const body = this.spool.find(messageId)?.body();
    if (!body) return line(CODE.noSuchMessageId, 'no such article');
    // Dot-stuffing, RFC 3977 §3.1.1.
    const reply = line(CODE.bodyFollows, `0 <${messageId}>`) + body.toString('latin1');
    return Buffer.from(`${reply.replaceAll('\r\n.', '\r\n..')}.\r\n`, 'latin1');
  }
}

function line(code: number, text: string): string {
  return `${code} ${text}\r\n`;
}

function lines(code: number, rows: string[]): string {
  return [`${code} lines follow`, ...rows, '.\r\n'].join('\r\n');
}
