import htm from 'htm';
import { type ComponentChildren, h } from 'preact';
import type { Fact } from '../../reports/layout.ts';

export type Html = ComponentChildren;

/** Markup in which every `${value}` is text, whatever it holds. */
export const html: (markup: TemplateStringsArray, ...values: unknown[]) => Html = (
  htm as unknown as typeof htm.default
).bind(h);

/** Links are relative, and every screen is at the top level, so the page works under any path of a proxy. */
export function link(path: string, parameters: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(parameters).flatMap(([name, value]): [string, string][] =>
    value ? [[name, String(value)]] : [],
  );
  return `./${path}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
}

/** A name that has dots for spaces, and wraps at them. */
export function wrappable(name: string): Html {
  const words = name.split(/(?<=[._])(?=\w)/).map((word, index) => [index > 0 && html`<wbr />`, word]);
  return html`<bdi title=${name}>${words}</bdi>`;
}

export type Tone = 'good' | 'warn' | 'plain';

export const badge = (tone: Tone, words: string): Html => html`<span class="badge ${tone}">${words}</span>`;

/** Nothing, where there is nothing to put under the heading. */
export function section(heading: string, body: Html, note?: Html): Html {
  if (!body || (Array.isArray(body) && body.length === 0)) return null;
  return html`<section class="card">
    <h2>${heading}</h2>
    ${note && html`<p class="note">${note}</p>`}${body}
  </section>`;
}

export function factList(facts: Fact[]): Html {
  const items = facts.map(
    ([label, ...lines]) =>
      html`<div>
        <dt>${label}</dt>
        ${lines.map((line) => html`<dd>${line}</dd>`)}
      </div>`,
  );
  return html`<dl class="facts">${items}</dl>`;
}

/** A heading that starts with `>` is of figures. On a phone each row is a block, whose cells carry their headings. */
export function dataTable(headings: string[], rows: Html[][]): Html {
  if (rows.length === 0) return null;
  const columns = headings.map((heading) => ({
    label: heading.replace(/^>/, ''),
    kind: heading.startsWith('>') ? 'figure' : null,
  }));
  const cells = (row: Html[]): Html =>
    columns.map(({ label, kind }, index) => html`<td class=${kind} data-label=${label}>${row[index]}</td>`);
  return html`<table>
    <thead>
      <tr>
        ${columns.map(({ label, kind }) => html`<th scope="col" class=${kind}>${label}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${rows.map(
        (row) =>
          html`<tr>
            ${cells(row)}
          </tr>`,
      )}
    </tbody>
  </table>`;
}

/** Links to the pages before and after, where there are any. */
export function pager(label: string, [back, on]: [words: string, href: string | false][]): Html {
  if (!back?.[1] && !on?.[1]) return null;
  return html`<nav class="pager" aria-label=${label}>
    ${back?.[1] && html`<a class="button" rel="prev" href=${back[1]}>← ${back[0]}</a>`}
    ${on?.[1] && html`<a class="button" rel="next" href=${on[1]}>${on[0]} →</a>`}
  </nav>`;
}

export const downloadIcon = (): Html =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d="M8 2v8M4.5 6.5 8 10l3.5-3.5M3 13.5h10" />
  </svg>`;
