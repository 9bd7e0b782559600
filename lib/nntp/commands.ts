import { MIB } from '../units.ts';
import { hostAndPort } from './address.ts';
import { CODE } from './codes.ts';
import { asBytes, type Connection } from './connection.ts';
import { LoginRefused, ReplyError, Setback } from './errors.ts';
import type { Dialect } from './handshake.ts';
import { MAX_BLOCK_BYTES, type Reply } from './replies.ts';

export interface GroupMarks {
  low: number;
  high: number;
  count: number;
}

export interface ListedGroup {
  name: string;
  low: number;
  high: number;
}

export interface ArticleRange {
  group: string;
  from: number;
  to: number;
}

/** RFC 3977 §3.1. */
const MAX_ARGUMENT_BYTES = 497;

/** An article is small, so one that flows for longer than this is not going to end. */
const MAX_BODY_TIMEOUTS = 2.4;

const NO_ARTICLE: number[] = [CODE.noSuchMessageId, CODE.noSuchNumber, CODE.articleRemoved];
const EMPTY_RANGE: number[] = [CODE.noSuchNumber, CODE.noCurrentArticle];

/** Whether a string of bytes can be sent as one argument, with no way to pass for two or for another command. */
export function isSafeArgument(bytes: string): boolean {
  return bytes.length <= MAX_ARGUMENT_BYTES && /^[!-~\x80-\xff]+$/.test(bytes);
}

export async function selectGroup(connection: Connection, group: string): Promise<GroupMarks | null> {
  const selection = { group, high: -1 };
  connection.selection = selection;
  const reply = await connection.send(`GROUP ${asBytes(group)}`);
  if (reply.code === CODE.noSuchGroup) return null;

  const [count = NaN, low = NaN, high = NaN] = reply.status.split(/\s+/).slice(1).map(Number);
  const understood = reply.code === CODE.groupSelected && [count, low, high].every(Number.isSafeInteger);
  if (!understood) throw unexpected(connection, `GROUP ${group}`, reply);
  selection.high = high;
  return { low, high, count };
}

export async function fetchOverview(connection: Connection, dialect: Dialect, range: ArticleRange): Promise<Buffer> {
  let verb = dialect.overview;
  let reply = await sendInGroup(connection, verb, range).catch((error: unknown) => {
    // It may not know OVER. Every server that does knows XOVER too, or says so without hanging up.
    if (error instanceof Setback && error.kind === 'turned-away') dialect.overview = 'XOVER';
    throw error;
  });
  if (reply.code >= CODE.unknownCommand) {
    verb = verb === 'OVER' ? 'XOVER' : 'OVER';
    const second = await sendInGroup(connection, verb, range);
    if (second.code < CODE.unknownCommand) {
      dialect.overview = verb;
      reply = second;
    }
  }
  if (EMPTY_RANGE.includes(reply.code)) return Buffer.alloc(0);
  return blockOf(connection, `the overview of ${range.group} ${range.from}-${range.to}`, reply, CODE.overviewFollows);
}

async function sendInGroup(connection: Connection, verb: string, { group, from, to }: ArticleRange): Promise<Reply> {
  // A server may show only the articles that it had when the group was selected.
  const isSelected = connection.selection?.group === group && to <= connection.selection.high;
  const selecting = isSelected || selectGroup(connection, group);
  const asking = connection.send(`${verb} ${from}-${to}`).catch(async (error: unknown) => {
    if (error instanceof Setback && error.kind !== 'stalled') error.followsAnswer = !!(await selecting);
    throw error;
  });
  const [found, reply] = await Promise.all([selecting, asking]);
  // A failed GROUP leaves the previous group selected (RFC 3977 §6.1.1.2), and the reply is about that one.
  if (!found) throw new ReplyError(`The news server has no group ${group}`);
  return reply;
}

const FOUND = { BODY: CODE.bodyFollows, HEAD: CODE.headFollows, STAT: CODE.articleExists };
export type Retrieval = keyof typeof FOUND;

/** These are about the provider or the account, and must not count against the article. */
const NOT_NOW: number[] = [
  CODE.internalFault,
  CODE.loginFailed,
  CODE.loginOutOfTurn,
  CODE.notPermitted,
  CODE.notAvailable,
];

/** Some servers answer STAT with 223 whatever they mean. */
const DENIAL = /\s(?:no such|not found)\b/i;

/** Null where the server lacks the article. STAT's answer is empty. */
export async function retrieve(
  connection: Connection,
  dialect: Dialect,
  wanted: Retrieval,
  messageId: string,
): Promise<Buffer | null> {
  const verb = wanted === 'STAT' && dialect.lacksStat ? 'HEAD' : wanted;
  const reply = await connection.send(`${verb} <${messageId}>`, MAX_BODY_TIMEOUTS);
  if (NO_ARTICLE.includes(reply.code) || (reply.code === CODE.articleExists && DENIAL.test(reply.status))) return null;
  if (verb === 'STAT' && reply.code === CODE.unknownCommand) {
    dialect.lacksStat = true;
    return retrieve(connection, dialect, wanted, messageId);
  }
  if (NOT_NOW.includes(reply.code)) throw new Setback('broken', `answered ${connection.quote(reply)}`);
  return blockOf(connection, verb, reply, FOUND[verb]);
}

export async function listActive(connection: Connection, pattern: string): Promise<ListedGroup[]> {
  const reply = await connection.send(`LIST ACTIVE ${asBytes(pattern)}`);
  const lines = blockOf(connection, 'LIST ACTIVE', reply, CODE.listFollows).toString();
  return Array.from(lines.matchAll(/^([^\s\p{Cc}]+)[ \t]+(\d+)[ \t]+(\d+)/gmu), ([, name = '', high, low]) => ({
    name,
    low: Number(low),
    high: Number(high),
  }));
}

function blockOf(connection: Connection, request: string, reply: Reply, expectedCode: number): Buffer {
  if (reply.code !== expectedCode) throw unexpected(connection, request, reply);
  if (reply.block) return reply.block;
  const mebibytes = MAX_BLOCK_BYTES[expectedCode]! / MIB;
  throw new ReplyError(`The news server answered ${request} with more than ${mebibytes} MiB`);
}

function unexpected(connection: Connection, request: string, reply: Reply): Error {
  const quoted = connection.quote(reply);
  if (reply.code !== CODE.loginRequired) return new ReplyError(`The news server answered ${request} with ${quoted}`);
  // A login can lapse, and a new connection renews it.
  if (connection.address.user !== null) return new Setback('broken', `answered ${quoted}`);
  return new LoginRefused(
    `${hostAndPort(connection.address)} wants a login: put the user in NNTP_URL (nntps://user@host) and set NNTP_PASSWORD`,
  );
}
