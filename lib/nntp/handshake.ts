import { hostAndPort } from './address.ts';
import { CODE } from './codes.ts';
import { asBytes, type Connection } from './connection.ts';
import { LoginRefused, ServerFailure, Setback } from './errors.ts';
import type { Reply } from './replies.ts';

const DEFLATE = 'COMPRESS DEFLATE';
const GZIP = 'XFEATURE COMPRESS GZIP';

/** What the first connection found out, so that the others need not ask. */
export interface Dialect {
  /** The server knows no STAT, so HEAD has to do. */
  lacksStat?: boolean;
  modeReader: 'before login' | 'after login' | null;
  loggedIn: boolean;
  /** The command that turned compression on. */
  compression: string | null;
  overview: 'OVER' | 'XOVER';
}

/** What a connection can do without. Some servers answer a command that they do not know with 400, and hang up. */
export type Extra = 'capabilities' | 'compression';

/** Each capability's label with its arguments; null from a server that does not tell. */
type Capabilities = Map<string, string[]> | null;

// Every step waits for its reply: MODE READER (RFC 3977 §5.3), AUTHINFO (RFC 4643 §2.3) and COMPRESS
// (RFC 8054 §2.2) must not be pipelined, and have to come in that order.

/** Readies a client's first connection, and learns the server's ways. */
export async function firstHandshake(connection: Connection, extras: Set<Extra>): Promise<Dialect> {
  await expectGreeting(connection);
  const compress = extras.has('compression');
  let capabilities = await askCapabilities(connection, extras);

  let modeReader: Dialect['modeReader'] = null;
  if (!capabilities || capabilities.has('MODE-READER')) {
    const reply = await connection.send('MODE READER');
    if (isReady(reply)) modeReader = 'before login';
    if (reply.code === CODE.loginRequired) modeReader = 'after login';
  }
  const loggedIn = await logIn(connection);
  if (modeReader === 'after login') await connection.send('MODE READER');

  // Both steps change the list, but only the choice of compression is worth a round trip to see how.
  const mayHaveChanged = loggedIn || (capabilities && modeReader);
  if (compress && mayHaveChanged) capabilities = await askCapabilities(connection, extras);
  const offer = compress ? compressionOffer(capabilities) : null;
  const compression = offer && (await startCompression(connection, offer, extras)) ? offer : null;

  // XFEATURE is as old as XOVER, and need not compress anything else.
  const overview = capabilities?.has('OVER') && !compression?.startsWith(GZIP) ? 'OVER' : 'XOVER';
  return { modeReader, loggedIn, compression, overview };
}

/** Readies a further connection. */
export async function repeatHandshake(connection: Connection, dialect: Dialect, extras: Set<Extra>): Promise<void> {
  await expectGreeting(connection);
  if (dialect.modeReader === 'before login') await connection.send('MODE READER');
  if (dialect.loggedIn) await logIn(connection);
  if (dialect.modeReader === 'after login') await connection.send('MODE READER');
  if (dialect.compression && extras.has('compression')) await startCompression(connection, dialect.compression, extras);
}

/** If this ends the connection, the next one goes without it. */
async function tryExtra(connection: Connection, command: string, extra: Extra, extras: Set<Extra>): Promise<Reply> {
  try {
    return await connection.send(command);
  } catch (error) {
    if (error instanceof Setback && error.kind !== 'full') extras.delete(extra);
    throw error;
  }
}

async function expectGreeting(connection: Connection): Promise<void> {
  const reply = await connection.greeting;
  if (isReady(reply)) return;
  throw new ServerFailure(
    `${hostAndPort(connection.address)} refuses service with ${connection.quote(reply)}: check NNTP_URL and the account`,
  );
}

function isReady({ code }: Reply): boolean {
  return code === CODE.readyToPost || code === CODE.readyToRead;
}

async function askCapabilities(connection: Connection, extras: Set<Extra>): Promise<Capabilities> {
  if (!extras.has('capabilities')) return null;
  const { code, block } = await tryExtra(connection, 'CAPABILITIES', 'capabilities', extras);
  if (code !== CODE.capabilitiesFollow || !block) return null;
  const lines = block.toString('latin1').toUpperCase().split('\r\n');
  return new Map(lines.map((line) => line.split(/\s+/)).map(([label = '', ...rest]) => [label, rest]));
}

/** False when there is no user, or the server knows no logins. */
async function logIn(connection: Connection): Promise<boolean> {
  const { user, password } = connection.address;
  const server = hostAndPort(connection.address);
  if (user === null) return false;

  let reply = await connection.send(`AUTHINFO USER ${asBytes(user)}`);
  if (reply.code === CODE.unknownCommand) return false;
  if (reply.code === CODE.passwordRequired) {
    if (password === null) throw new LoginRefused(`${server} wants a password: set NNTP_PASSWORD`);
    reply = await connection.send(`AUTHINFO PASS ${asBytes(password)}`);
  }
  if (reply.code === CODE.loginAccepted) return true;
  if (reply.code === CODE.internalFault || reply.code === CODE.notAvailable)
    throw new Setback('broken', `answered ${connection.quote(reply)}`);
  throw new LoginRefused(
    `${server} refused the login with ${connection.quote(reply)}: check the user and password in NNTP_URL or NNTP_PASSWORD`,
  );
}

function compressionOffer(capabilities: Capabilities): string | null {
  // The providers that lack CAPABILITIES are the ones that tend to have XFEATURE.
  if (!capabilities) return GZIP;
  if (capabilities.get('COMPRESS')?.includes('DEFLATE')) return DEFLATE;
  const features = capabilities.get('XFEATURE-COMPRESS');
  if (!features?.includes('GZIP')) return null;
  return features.includes('TERMINATOR') ? `${GZIP} TERMINATOR` : GZIP;
}

async function startCompression(connection: Connection, command: string, extras: Set<Extra>): Promise<boolean> {
  const { code } = await tryExtra(connection, command, 'compression', extras);
  if (code === CODE.featureEnabled) connection.expectCompressedOverviews();
  if (code === CODE.compressionActive) connection.startDeflate();
  return code === CODE.compressionActive || code === CODE.featureEnabled;
}
