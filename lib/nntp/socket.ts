import { connect as connectPlain, isIP, type OnReadOpts, type Socket } from 'node:net';
import { connect as connectTls, TLSSocket } from 'node:tls';
import { hostAndPort, type ServerAddress } from './address.ts';
import { ServerFailure, Setback } from './errors.ts';

const KEEP_ALIVE_MS = 30_000;

/** Node gives each of a host's addresses 250 ms, which a distant server can never meet. This leaves time for several. */
const ADDRESS_SHARE = 1 / 12;

export function openSocket({ host, port, tls }: ServerAddress, timeoutMs: number, onread: OnReadOpts): Socket {
  const autoSelectFamilyAttemptTimeout = Math.ceil(Math.max(250, ADDRESS_SHARE * timeoutMs));
  const options = { host, port, onread, autoSelectFamilyAttemptTimeout };
  // RFC 6066 §3 allows no IP address as the server name.
  const socket = tls ? connectTls({ ...options, servername: isIP(host) ? undefined : host }) : connectPlain(options);
  return socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
}

/** Sorts a socket's error into what another try may mend and what it cannot. */
export function explainSocketError(error: NodeJS.ErrnoException, socket: Socket, address: ServerAddress): Error {
  const server = hostAndPort(address);
  const code = error.code ?? 'unknown error';
  if (socket instanceof TLSSocket && socket.authorizationError) {
    return new ServerFailure(
      `The certificate of ${server} does not verify (${code}): check the host in NNTP_URL, ` +
        'or put a private authority in the file that NODE_EXTRA_CA_CERTS names',
    );
  }
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER' || code === 'ERR_SSL_PACKET_LENGTH_TOO_LONG') {
    return new ServerFailure(`${server} does not speak TLS: in NNTP_URL, use its TLS port (often 563), or nntp://`);
  }
  if (code === 'ENOTFOUND') return new ServerFailure(`There is no host ${address.host}: check NNTP_URL`);
  const wasConnected = code === 'ECONNRESET' || code === 'EPIPE';
  return new Setback('broken', `${wasConnected ? 'dropped the connection' : 'cannot be reached'} (${code})`);
}
