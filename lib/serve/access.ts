import { hash, timingSafeEqual } from 'node:crypto';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import type { Settings } from '../settings.ts';

/** How clients reach the API. */
export interface Access {
  apiKey: string;
  /** Without a slash at the end. */
  publicUrl: string | null;
}

/** The message does not repeat the value, which may hold a password. */
function checkPublicUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}${url.pathname}`) {
    throw new UsageError('PUBLIC_URL must look like https://example.net/indexer, without a login or a query');
  }
  return url.href.replace(/(?:\/api)?\/*$/, '');
}

export function accessFrom({ apiKey, publicUrl, home }: Settings): Access {
  if (!apiKey?.trim()) {
    throw new UsageError(
      `API_KEY is not set. Make one: echo "API_KEY=$(openssl rand -hex 16)" >> "${join(home, 'indexer.env')}"`,
    );
  }
  return { apiKey, publicUrl: publicUrl && checkPublicUrl(publicUrl) };
}

/** Hashes are compared, so that the time taken tells nothing of the key, not even its length. */
export function isApiKey({ apiKey }: Access, given: string): boolean {
  return timingSafeEqual(hash('sha256', apiKey, 'buffer'), hash('sha256', given, 'buffer'));
}
