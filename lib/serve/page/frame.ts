import { hash } from 'node:crypto';
import { h } from 'preact';
import { render } from 'preact-render-to-string';
import type { HttpReply } from '../reply.ts';
import { type Html, html, link } from './html.ts';
import { STYLE } from './style.ts';

type Tab = 'Search' | 'Unnamed' | 'Index';

export interface Screen {
  title: string;
  body: Html;
  tab?: Tab;
  /** 200 unless given. */
  status?: number;
}

const TABS: [Tab, href: string][] = [
  ['Search', link('')],
  ['Unnamed', link('', { show: 'unnamed' })],
  ['Index', link('status')],
];

const MARK = 'M3 4h10M3 8h6M3 12h8';
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-2 -2 20 20"><rect x="-2" y="-2" width="20" height="20" rx="5" fill="#0b7268"/><path d="${MARK}" stroke="#fff" stroke-width="2" stroke-linecap="round"/></svg>`;
const ICON_URL = `data:image/svg+xml,${encodeURIComponent(ICON)}`;

/** Should a poster's text ever get through as markup, it could still run nothing and load nothing. */
const HEADERS = {
  'Content-Type': 'text/html; charset=utf-8',
  'Content-Security-Policy': [
    "default-src 'none'",
    `style-src 'sha256-${hash('sha256', STYLE, 'base64')}'`,
    'img-src data:',
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'Referrer-Policy': 'same-origin',
};

/** These turn the text after them around, so that `vkm.exe` reads as `exe.mkv`. They are shown, and not obeyed. */
const BIDI_CONTROL = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const spelledOut = (control: string): string =>
  `[U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}]`;

function header(current: Tab | undefined): Html {
  return html`<header>
    <a class="skip" href="#main">Skip to the content</a>
    <a class="brand" href=${link('')} aria-label="indexer">
      <img src=${ICON_URL} alt="" width="24" height="24" />
      <span>indexer</span>
    </a>
    <nav aria-label="Screens">
      ${TABS.map(([tab, href]) => html`<a href=${href} aria-current=${tab === current ? 'page' : null}>${tab}</a>`)}
    </nav>
    <form method="post" action=${link('leave')}><button class="quiet">Sign out</button></form>
  </header>`;
}

/** A whole document. Only one who has given a key gets its header. */
export function framed({ title, body, tab, status = 200 }: Screen, { isAdmitted }: { isAdmitted: boolean }): HttpReply {
  const head = html`<head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="robots" content="noindex" />
    <title>${title} · indexer</title>
    <link rel="icon" href=${ICON_URL} />
    <style dangerouslySetInnerHTML=${{ __html: STYLE }} />
  </head>`;
  const content = html`<body>
    ${isAdmitted && header(tab)}
    <main id="main">${body}</main>
  </body>`;
  const markup = render(h('html', { lang: 'en' }, head, content));
  return { status, headers: HEADERS, body: `<!doctype html>${markup.replace(BIDI_CONTROL, spelledOut)}` };
}

export function notice(status: number, title: string, words: string): Screen {
  const body = html`<div class="empty">
    <h1>${title}</h1>
    <p>${words}</p>
    <a class="button" href=${link('')}>Back to the search</a>
  </div>`;
  return { status, title, body };
}
