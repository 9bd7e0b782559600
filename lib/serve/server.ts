import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { Failure, messageOf } from '../errors.ts';
import type { Context } from '../jobs/job.ts';
import { type Access, holderOf, type KeyHolder } from './access.ts';
import { answerApi } from './api.ts';
import { Downloads } from './download.ts';
import { Guesses } from './guesses.ts';
import { logLine } from './log.ts';
import { page } from './page/page.ts';
import { ApiError, asApiError, errorReply, type HttpReply } from './reply.ts';

export interface ListenOptions {
  host: string;
  port: number;
  /** Takes a line for each request. */
  log?: (line: string) => void;
  /** A client that takes nothing of a download for this long is cut off. */
  stallMs?: number;
}

export interface Listener {
  /** Without `/api`. */
  url: string;
  /** Lets the answers under way finish, and stops. */
  close: () => Promise<void>;
}

/** A request is one short line, so a client that takes longer than this to send it is gone. */
const REQUEST_MS = 15_000;
const STALL_MS = 120_000;
/** How long answers under way may take once we are told to stop. */
const DRAIN_MS = 3000;
const HEADERS = { 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' };

function urlOf(server: Server): string {
  const { address, port } = server.address() as AddressInfo;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/** Links lead back the way that the client came, which in a container or behind a proxy is not where we listen. */
function requestUrl({ url = '', headers }: IncomingMessage, ownUrl: string): URL {
  const scheme = String(headers['x-forwarded-proto']).startsWith('https') ? 'https' : 'http';
  const origin = URL.parse(`${scheme}://${headers.host ?? ''}`)?.origin ?? ownUrl;
  return new URL(`${origin}/${url.replace(/^(?:https?:\/\/[^/]*)?\/*/, '')}`);
}

/** Behind a proxy all have one address, and the header that it adds tells them apart. Forging that gains nothing. */
function clientOf({ socket, headers }: IncomingMessage): string {
  return hash('sha256', JSON.stringify([socket.remoteAddress, headers['x-forwarded-for'], headers['user-agent']]));
}

/** A response that waits behind another on its connection is not told when that closes. */
function whenOver({ socket }: IncomingMessage, response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    socket.setMaxListeners(0).once('close', resolve);
    response.once('close', () => {
      socket.off('close', resolve);
      resolve();
    });
  });
}

async function send(
  response: ServerResponse,
  { status, headers, body }: HttpReply,
  over: Promise<void>,
): Promise<void> {
  const length = typeof body === 'string' && { 'Content-Length': Buffer.byteLength(body) };
  response.writeHead(status, { ...HEADERS, ...headers, ...length });
  if (typeof body === 'string') {
    response.end(body);
    return over;
  }
  body.on('error', () => response.destroy()).pipe(response);
  await over;
  body.destroy();
}

async function stop(server: Server): Promise<void> {
  const cutOff = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), 'close');
  clearTimeout(cutOff);
}

export async function listen(context: Context, access: Access, options: ListenOptions): Promise<Listener> {
  const { host, port, log, stallMs = STALL_MS } = options;
  const server = createServer({ requestTimeout: REQUEST_MS });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new Failure(`Cannot listen on ${host}, port ${port} (${messageOf(error)}): give another --port or --host`);
  });
  const ownUrl = urlOf(server);
  const [guesses, downloads] = [new Guesses(), new Downloads(context.db)];
  const download = downloads.reply.bind(downloads);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [started, url] = [performance.now(), requestUrl(request, ownUrl)];
    const address = request.socket.remoteAddress ?? '-';
    const over = whenOver(request, response);
    let holder: string | null = null;
    async function admit(key: string): Promise<KeyHolder | null> {
      if (key === '') return null;
      const found = holderOf(access, key);
      const hasHungUp = (): boolean => request.socket.destroyed;
      if (!(await guesses.mayAnswer({ client: clientOf(request), key, isRight: found !== null, hasHungUp })))
        throw new ApiError('guessing', 'Too many wrong keys have been tried: try again');
      holder = found?.name ?? null;
      return found;
    }
    const handler = /^\/api\/?$/.test(url.pathname) ? answerApi : page;
    const visit = { request, url, context, access, admit, download };
    const reply = await handler(visit).catch((error: unknown) => errorReply(asApiError(error, context)));
    if (!server.listening) response.setHeader('Connection', 'close');
    await send(response.setTimeout(stallMs), reply, over);
    const outcome = {
      status: reply.status,
      milliseconds: performance.now() - started,
      isCut: !response.writableFinished,
    };
    log?.(logLine({ address, holder, method: request.method!, url, ...outcome }, access));
  }
  server.on('request', (request, response) => {
    serve(request, response).catch((error: unknown) => {
      context.warn(`indexer serve: ${messageOf(error)}`);
      response.destroy();
    });
  });
  return { url: ownUrl, close: () => stop(server) };
}
