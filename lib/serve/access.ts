import { hash, timingSafeEqual } from 'node:crypto';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { groupBy } from '../lists.ts';
import type { Settings } from '../settings.ts';

export interface KeyHolder {
  /** `alice` for API_KEY_ALICE, and `default` for API_KEY. */
  name: string;
  key: string;
}

/** How clients reach the server. */
export interface Access {
  holders: KeyHolder[];
  /** Without a slash at the end. */
  publicUrl: string | null;
}

/** At one guess a second, a word or a few characters fall within days. */
const MIN_KEY_LENGTH = 12;
const MAKE_KEY = 'openssl rand -hex 16';

/** The message does not repeat the value, which may hold a password. */
function checkPublicUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}${url.pathname}`) {
    throw new UsageError('PUBLIC_URL must look like https://example.net/indexer, without a login or a query');
  }
  return url.href.replace(/(?:\/api)?\/*$/, '');
}

export function holdersIn({ apiKey, personalKeys }: Settings): KeyHolder[] {
  return [['default', apiKey ?? ''] as const, ...Object.entries(personalKeys)]
    .map(([name, key]) => ({ name, key }))
    .filter(({ key }) => key.trim() !== '');
}

export function accessFrom(settings: Settings): Access {
  const { publicUrl, home } = settings;
  const holders = holdersIn(settings);
  if (holders.length === 0) {
    throw new UsageError(
      `API_KEY is not set. Make one: echo "API_KEY=$(${MAKE_KEY})" >> "${join(home, 'indexer.env')}"`,
    );
  }
  for (const [first, second] of groupBy(holders, ({ key }) => key).values()) {
    if (second) throw new UsageError(`The keys of ${first!.name} and ${second.name} are the same: give each their own`);
  }
  return { holders, publicUrl: publicUrl && checkPublicUrl(publicUrl) };
}

export function keyWarnings({ holders }: Access): string[] {
  return holders
    .filter(({ key }) => key.length < MIN_KEY_LENGTH)
    .map(({ name }) => `The key of ${name} is short enough to be guessed. Make a new one with \`${MAKE_KEY}\``);
}

/** Hashes are compared, so that the time taken tells nothing of the key, not even its length. */
export function holderOf({ holders }: Access, given: string): KeyHolder | null {
  const digest = hash('sha256', given, 'buffer');
  return holders.filter(({ key }) => timingSafeEqual(hash('sha256', key, 'buffer'), digest))[0] ?? null;
}
