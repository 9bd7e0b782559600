import { messageOf, UsageError } from '../errors.ts';

export interface ServerAddress {
  host: string;
  port: number;
  tls: boolean;
  user: string | null;
  password: string | null;
}

const DEFAULT_PORTS: Record<string, number> = { 'nntp:': 119, 'nntps:': 563 };
const FORMS = 'write it as nntps://user@host or nntp://host:port';
const ESCAPES = 'percent-encode any of @ : / ? # % in the user or password';

/**
 * Reads NNTP_URL. `password` is NNTP_PASSWORD, which serves when the URL holds none.
 * No message quotes the URL: in a mistyped one, any part may be the password.
 */
export function parseServerUrl(url: string, password?: string, provider = 1): ServerAddress {
  try {
    return readAddress(url, password);
  } catch (error) {
    throw new UsageError(withOwnSettings(provider, messageOf(error)));
  }
}

/** A further provider's settings end in its number. */
export const settingOf = (provider: number, name: string): string => (provider > 1 ? `${name}_${provider}` : name);

/** A message that names the first provider's settings, made to name this one's. */
export function withOwnSettings(provider: number, message: string): string {
  return message.replace(/\bNNTP_(?:URL|PASSWORD|CONNECTIONS|DAILY_BYTES)\b/g, (name) => settingOf(provider, name));
}

function readAddress(url: string, password: string | undefined): ServerAddress {
  if (!URL.canParse(url)) throw new UsageError(`NNTP_URL is not a valid URL: ${FORMS}, and ${ESCAPES}`);
  const parsed = new URL(url);
  const defaultPort = DEFAULT_PORTS[parsed.protocol];
  if (!defaultPort) throw new UsageError(`NNTP_URL does not start with nntps:// or nntp://: ${FORMS}`);
  if (!parsed.hostname) throw new UsageError(`NNTP_URL names no host: ${FORMS}`);
  if (parsed.port === '0') throw new UsageError('NNTP_URL has port 0: use one from 1 to 65535, or leave it out');
  if (parsed.pathname.length > 1 || parsed.search || parsed.hash) {
    throw new UsageError(`NNTP_URL goes on after the host and port: ${FORMS}, and ${ESCAPES}`);
  }

  const address: ServerAddress = {
    host: parsed.hostname.replace(/^\[(.*)\]$/, '$1'),
    port: parsed.port ? Number(parsed.port) : defaultPort,
    tls: parsed.protocol === 'nntps:',
    user: percentDecode(parsed.username) || null,
    password: percentDecode(parsed.password) || password || null,
  };
  if (address.password && !address.user) {
    throw new UsageError('NNTP_URL has no user to go with the password: write it as nntps://user@host');
  }
  if (/[\0\r\n]/.test(`${address.user}${address.password}`)) {
    throw new UsageError('The user or password in NNTP_URL or NNTP_PASSWORD holds a line break: remove it');
  }
  return address;
}

/** The server as messages name it. */
export function hostAndPort({ host, port }: ServerAddress): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new UsageError('NNTP_URL has a stray % in the user or password: write it as %25');
  }
}
