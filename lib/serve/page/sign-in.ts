// The key is asked for once. From then on a cookie stands for it.
import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { DAY, KIB } from '../../units.ts';
import type { HttpReply } from '../reply.ts';
import type { Visit } from '../visit.ts';
import { framed } from './frame.ts';
import { html, link } from './html.ts';

const COOKIE = /(?:^|;\s*)indexer=([\w-]{43})(?:;|$)/;
/** Browsers keep no cookie for longer. */
const COOKIE_SECONDS = 400 * DAY;
const MAX_FORM_BYTES = 4 * KIB;

/** It cannot be turned back into the key, is of no use at `/api`, and lapses when the key is changed. */
const tokenOf = (key: string): string => createHmac('sha256', key).update('page').digest('base64url');

function cookie({ headers }: IncomingMessage, value: string, seconds: number): Record<string, string> {
  // Behind a proxy, only the browser knows whether it has TLS.
  const secure = headers.origin?.startsWith('https:') ? '; Secure' : '';
  return { 'Set-Cookie': `indexer=${value}; Max-Age=${seconds}; HttpOnly; SameSite=Lax${secure}` };
}

const seeOther = (location: string, headers: Record<string, string>): HttpReply => ({
  status: 303,
  headers: { Location: location, ...headers },
  body: '',
});

function keyForm(status: number, refusal?: string): HttpReply {
  const body = html`<form class="card door" method="post">
    <h1>indexer</h1>
    <label for="key">Your key</label>
    <input
      id="key"
      name="key"
      type="password"
      autocomplete="current-password"
      required
      autofocus
      aria-describedby="about"
      aria-invalid=${refusal ? 'true' : null}
    />
    ${refusal && html`<p class="refusal" role="alert">${refusal}</p>`}
    <button class="primary">Open the index</button>
    <p class="note" id="about">
      It is the key that Sonarr or Prowlarr would use. This browser is asked for it only once.
    </p>
  </form>`;
  return framed({ title: 'Your key', body, status }, { isAdmitted: false });
}

/** Null for a visitor whose cookie is good; for any other, the form. */
export async function turnAway({ request, url, access, admit }: Visit): Promise<HttpReply | null> {
  const [, token] = COOKIE.exec(request.headers.cookie ?? '') ?? [];
  if (!token) return keyForm(url.pathname === '/' ? 200 : 401);
  const holder = access.holders.find(({ key }) => timingSafeEqual(Buffer.from(tokenOf(key)), Buffer.from(token)));
  // A cookie can be guessed at like a key, and is slowed like one.
  if (await admit(holder?.key ?? token)) return null;
  const form = keyForm(401, 'The key that this browser gave is no longer valid.');
  return { ...form, headers: { ...form.headers, ...cookie(request, '', 0) } };
}

/** Takes the key from the form, and leads on to `path`. */
export async function enter({ request, admit }: Visit, path: string): Promise<HttpReply> {
  if (!(Number(request.headers['content-length']) <= MAX_FORM_BYTES))
    return keyForm(413, 'That is too long for a key.');
  const holder = await admit(new URLSearchParams(await text(request)).get('key')?.trim() ?? '');
  if (!holder) return keyForm(401, 'That key is wrong.');
  return seeOther(path, cookie(request, tokenOf(holder.key), COOKIE_SECONDS));
}

export const leave = ({ request }: Visit): HttpReply => seeOther(link(''), cookie(request, '', 0));
