import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { fileURLToPath } from 'node:url';
import { constants, createDeflateRaw, createInflateRaw, deflateSync, gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { GREETING, type ReplyBytes, type Peer } from '../../lib/demo/peer.ts';
import { noise } from '../../lib/demo/sample-file.ts';
import { SampleServer, type Exchange, type Hook, type ServerOptions } from '../../lib/demo/server.ts';

/** One way in which a server differs from the sample server. It answers a command itself, or leaves it to `next`. */
export type Trait = (exchange: Exchange, next: () => Promise<ReplyBytes>) => ReturnType<Hook>;

/** A sample server that lasts as long as the test. Earlier traits see a command first, and its reply last. */
export async function startServer(traits: Trait[] = [], options: ServerOptions = {}): Promise<SampleServer> {
  const run = async (exchange: Exchange, [trait, ...rest]: Trait[]): Promise<ReplyBytes> =>
    trait ? trait(exchange, () => run(exchange, rest)) : exchange.answer();
  const server = await SampleServer.start({ ...options, hook: (exchange) => run(exchange, traits) });
  onTestFinished(() => server.stop());
  return server;
}

export const ON_CONNECT = /^$/;
export const OVERVIEW = /^X?OVER/;
export const BODY = /^BODY/;

/** Applies a trait only to the commands that match, and only the first `times` times. */
export function on(pattern: RegExp, trait: Trait, times = Infinity): Trait {
  return (exchange, next) => (pattern.test(exchange.command) && times-- > 0 ? trait(exchange, next) : next());
}

export function say(status: string): Trait {
  return () => `${status}\r\n`;
}

export function hangUpWith(status: string): Trait {
  return ({ peer }) => peer.hangUp(`${status}\r\n`);
}

/** Changes replies as strings of bytes, so that they can hold what is not UTF-8. */
export function rewrite(change: (reply: string) => string): Trait {
  return async (_, next) => Buffer.from(change(Buffer.from(await next()).toString('latin1')), 'latin1');
}

/** Writes down every command. */
export function record(commands: string[]): Trait {
  return ({ command }, next) => {
    if (command !== GREETING) commands.push(command);
    return next();
  };
}

export function advertise(...capabilities: string[]): Trait {
  return on(
    /^CAPABILITIES/,
    rewrite((reply) => reply.replace(/\.\r\n$/, [...capabilities, '.\r\n'].join('\r\n'))),
  );
}

// Failures

export const cutShort: Trait = async ({ peer }, next) => {
  const reply = Buffer.from(await next());
  return peer.hangUp(reply.subarray(0, reply.length >> 1));
};

export const reset: Trait = ({ peer }) => {
  peer.socket.resetAndDestroy();
  return '';
};

export const stall: Trait = () => new Promise(() => {});

/** Sends `start`, then `filler` for as long as the client listens. */
export function endless(start: string, filler: ReplyBytes, pauseMs = 0): Trait {
  return async ({ peer }) => {
    await peer.write(start);
    while (await peer.write(filler)) if (pauseMs > 0) await sleep(pauseMs);
    return '';
  };
}

/** Cuts, resets or answers with 400 that share of overviews and bodies, the same ones on every run. */
export function flaky(share: number): Trait {
  const faults = [cutShort, reset, hangUpWith('400 service discontinued')];
  let turn = 0;
  return on(/^(X?OVER|BODY)/, (exchange, next) => {
    const draw = noise(`fault ${turn++}`, 4).readUInt32LE();
    return draw / 2 ** 32 < share ? faults[draw % faults.length]!(exchange, next) : next();
  });
}

// Access

/** Answers all else with 480 until the client has logged in. */
export function requireLogin(user: string, password: string): Trait {
  const users = new WeakMap<Peer, string>();
  const admitted = new WeakSet<Peer>();
  return async ({ command, peer }, next) => {
    const [, step, bytes = ''] = /^AUTHINFO (USER|PASS) (.*)/.exec(command) ?? [];
    const value = Buffer.from(bytes, 'latin1').toString();
    const isAllowed = step || admitted.has(peer) || command === GREETING || command === 'QUIT';
    if (!isAllowed) return '480 authentication required\r\n';
    const reply = await next();
    if (step === 'USER') users.set(peer, value);
    if (step !== 'PASS') return reply;
    if (users.get(peer) !== user || value !== password) return '481 authentication failed\r\n';
    admitted.add(peer);
    return reply;
  };
}

/** Turns away connections beyond `limit`, when they get to the command `at`. */
export function limitConnections(limit: number, at = ON_CONNECT, refusal = '502 too many connections'): Trait {
  const admitted: Peer[] = [];
  return on(at, ({ peer }, next) => {
    if (admitted.filter((other) => other.open).length >= limit) return peer.hangUp(`${refusal}\r\n`);
    admitted.push(peer);
    return next();
  });
}

/** A self-signed certificate for 127.0.0.1, with its key. Name it in NODE_EXTRA_CA_CERTS to trust it. */
export const TEST_CERTIFICATE = fileURLToPath(new URL('test-certificate.pem', import.meta.url));

/** Speaks TLS from the first byte; change the server's URL to nntps://. */
export const tls: Trait = on(ON_CONNECT, ({ peer }, next) => {
  const pem = readFileSync(TEST_CERTIFICATE);
  const secured = new TLSSocket(peer.socket, { isServer: true, cert: pem, key: pem });
  peer.switchTo(secured, secured);
  return next();
});

// Dialects

/** As some providers do: no CAPABILITIES or OVER, 420 for an empty range, 451 for a missing article. */
export const quirks: Trait[] = [
  on(/^(CAPABILITIES|OVER)/, say('500 what?')),
  rewrite((reply) => reply.replace(/^423/, '420').replace(/^430/, '451')),
];

/** Reports a low mark that may be far below the first article; use it with `firstNumber`. */
export function lowMark(low: number): Trait {
  return on(
    /^GROUP/,
    rewrite((reply) =>
      reply.replace(/^211 \d+ \d+ (\d+)/, (_, high) => `211 ${Number(high) - low + 1} ${low} ${high}`),
    ),
  );
}

/** COMPRESS DEFLATE, RFC 8054. */
export const deflate: Trait[] = [
  advertise('COMPRESS DEFLATE'),
  on(/^COMPRESS DEFLATE/, ({ peer }) => {
    const [inflater, deflater] = [createInflateRaw(), createDeflateRaw({ flush: constants.Z_SYNC_FLUSH })];
    peer.socket.write('206 compression active\r\n');
    peer.switchTo(inflater, deflater);
    peer.socket.pipe(inflater);
    deflater.pipe(peer.socket);
    return '';
  }),
];

/** XFEATURE COMPRESS GZIP, which despite its name mostly sends zlib streams. */
export function xfeature({ terminator = false, wrapper = 'zlib' } = {}): Trait[] {
  const enabled = new WeakMap<Peer, string>();
  return [
    advertise(`XFEATURE-COMPRESS GZIP${terminator ? ' TERMINATOR' : ''}`),
    on(/^XFEATURE COMPRESS GZIP/, ({ command, peer }) => {
      enabled.set(peer, command.endsWith('TERMINATOR') ? '.\r\n' : '');
      return '290 feature enabled\r\n';
    }),
    on(/^XOVER/, async ({ peer }, next) => {
      const reply = Buffer.from(await next());
      const ending = enabled.get(peer);
      if (ending === undefined || reply.toString('latin1', 0, 3) !== '224') return reply;
      const packed = (wrapper === 'gzip' ? gzipSync : deflateSync)(reply.subarray(reply.indexOf('\n') + 1));
      return Buffer.concat([Buffer.from('224 overview follows [COMPRESS=GZIP]\r\n'), packed, Buffer.from(ending)]);
    }),
  ];
}
