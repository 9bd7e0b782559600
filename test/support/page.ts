import { API_KEY } from '../store/newznab-fixtures.ts';

export const KEY = API_KEY;
export const HOSTILE_NAME = '<img src=x onerror=alert(1)> & "Quotes" \u202evkm.exe';

export const giveKey = (url: string, key: string, headers = {}) =>
  fetch(url, { method: 'POST', body: new URLSearchParams({ key }), headers, redirect: 'manual' });

/** The header that a browser would send once it has given the key. */
export async function cookieFor(url: string, key = KEY) {
  return { cookie: (await giveKey(url, key)).headers.get('set-cookie')!.split(';')[0]! };
}
