import { splitPassword } from '../names/password.ts';
import type { Access } from './access.ts';

export interface Served {
  address: string;
  /** Whose key it came with. */
  holder: string | null;
  method: string;
  url: URL;
  status: number;
  milliseconds: number;
  /** The client went away, or was cut off, before it had the whole reply. */
  isCut: boolean;
}

/** Any other parameter might hold a secret, such as a key with one wrong letter. */
const LOGGED = new Set('t id q cat group season ep year artist album author title offset limit'.split(' '));

const MAX_TARGET_LENGTH = 400;

function target({ pathname, searchParams }: URL, { holders }: Access): string {
  const withoutKeys = (text: string): string =>
    holders.reduce((rest, { key }) => rest.replaceAll(key, '***').replaceAll(encodeURIComponent(key), '***'), text);
  const logged = [...searchParams]
    .filter(([name]) => LOGGED.has(name))
    .map(([name, value]): [string, string] => [
      name,
      splitPassword(withoutKeys(value)).text.replace(/apikey.*/is, '***'),
    ]);
  // A client that is set up wrongly may put its parameters into the path.
  const path = withoutKeys(pathname.replace(/[&=;].*/, ''));
  const query = new URLSearchParams(logged).toString().replaceAll('%2C', ',');
  return `${path}${query && '?'}${query}`.slice(0, MAX_TARGET_LENGTH);
}

/** One line of plain ASCII, without any key. */
export function logLine({ address, holder, method, url, status, milliseconds, isCut }: Served, access: Access): string {
  const outcome = `${status} ${Math.round(milliseconds)} ms${isCut ? ' cut short' : ''}`;
  return `${new Date().toISOString()} ${address} ${holder ?? '-'} ${method} ${target(url, access)} ${outcome}`;
}
