import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { explainOutage } from '../db/outage.ts';
import { Failure, messageOf } from '../errors.ts';
import type { Context } from '../jobs/job.ts';
import type { Access } from './access.ts';
import { answer } from './api.ts';
import { ApiError, errorReply, type Reply } from './reply.ts';

type Surroundings = Pick<Context, 'db' | 'warn'>;

export interface Listener {
  /** Without `/api`. */
  url: string;
  /** Lets the answers under way finish, and stops. */
  close: () => Promise<void>;
}

/** A request is one short line, so a client that takes longer than this to send it is gone. */
const REQUEST_MS = 15_000;
/** How long answers under way may take once we are told to stop. */
const DRAIN_MS = 3000;
const HEADERS = { Allow: 'GET, HEAD', 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' };

function urlOf(server: Server): string {
  const { address, port } = server.address() as AddressInfo;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/** Links lead back by the name that the client used, which in a container is not the address we listen on. */
function requestUrl({ method, url = '', headers: { host } }: IncomingMessage, ownUrl: string): URL {
  if (method !== 'GET' && method !== 'HEAD') throw new ApiError('wrong-method', 'The API is read-only: use GET');
  if (!/^\/api\/?(?:\?|$)/.test(url)) throw new ApiError('no-such-path', 'The API is at /api');
  return URL.parse(url, `http://${host ?? ''}`) ?? new URL(url, ownUrl);
}

/** The request is never logged, since its URL holds the key. */
function replyToError(error: unknown, { warn }: Surroundings): Reply {
  if (error instanceof ApiError) return errorReply(error);
  warn(`indexer serve: ${messageOf(explainOutage(error) ?? error)}`);
  return errorReply(new ApiError('unavailable', 'The indexer cannot answer now: its log says why'));
}

async function stop(server: Server): Promise<void> {
  const cutOff = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), 'close');
  clearTimeout(cutOff);
}

export async function listen(
  surroundings: Surroundings,
  access: Access,
  { host, port }: { host: string; port: number },
): Promise<Listener> {
  const server = createServer({ requestTimeout: REQUEST_MS });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new Failure(`Cannot listen on ${host}, port ${port} (${messageOf(error)}): give another --port or --host`);
  });
  const url = urlOf(server);

  async function replyTo(request: IncomingMessage): Promise<Reply> {
    try {
      return await answer(surroundings.db, access, requestUrl(request, url));
    } catch (error) {
      return replyToError(error, surroundings);
    }
  }
  server.on('request', (request, response) => {
    void replyTo(request).then(({ status, headers, body }) => {
      if (!server.listening) response.setHeader('Connection', 'close');
      response.writeHead(status, { ...HEADERS, ...headers, 'Content-Length': Buffer.byteLength(body) }).end(body);
    });
  });
  return { url, close: () => stop(server) };
}
