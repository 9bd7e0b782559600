import { type Found, type Hit, MAX_OFFSET, sawOnlyNewest } from '../../catalog/filter.ts';
import { search } from '../../catalog/search.ts';
import type { Db } from '../../db/schema.ts';
import { UsageError } from '../../errors.ts';
import { hiddenLabel } from '../../reports/hidden.ts';
import { dotted } from '../../reports/layout.ts';
import { categoryName } from '../../titles/categories.ts';
import { formatBytes, formatCount, formatDuration, formatTime, nowSeconds, plural } from '../../units.ts';
import type { Screen } from './frame.ts';
import { badge, downloadIcon, html, type Html, link, pager, wrappable } from './html.ts';
import { filterOf, type Form, formIn, offsetIn, searchForm } from './search-form.ts';

const PAGE_SIZE = 50;

function hitRow({ id, name, alias, categories, groups, bytes, files, postedAt, needsPassword, hidden }: Hit): Html {
  const age = formatDuration(Math.max(0, nowSeconds() - postedAt));
  const title = name ?? alias ?? `Release ${id}`;
  return html`<li>
    <div>
      <a class="name" href=${link('release', { id })}>${name ? wrappable(name) : html`<samp>${title}</samp>`}</a>
      <small>
        ${hidden ? badge('warn', hiddenLabel(hidden)) : needsPassword && badge('plain', 'password')}
        ${dotted(name && categoryName(categories[0]!), plural(files, 'file'), groups[0] ?? null)}
      </small>
    </div>
    <span class="figure">${formatBytes(bytes)}</span>
    <span class="figure note" title="Posted ${formatTime(postedAt)} UTC">${age}</span>
    ${!hidden && html`<a class="button" href=${link('nzb', { id })} title="Download the NZB" aria-label="Download the NZB of ${title}">${downloadIcon()}</a>`}
  </li>`;
}

/** A person reads a few pages, and counting further would be most of the work. */
const COUNTED = 200;

function nothingFound({ capped }: Found, form: Form): Html {
  return html`<div class="empty">
    <h1>Nothing found${capped && ' among the newest'}</h1>
    <p>${Object.keys(form).length > 0 ? 'Try fewer words, or fewer filters.' : 'No release is listed yet.'}</p>
    ${!form.show && html`<a class="button" href=${link('', { ...form, show: 'also' })}>Include what is not listed</a>`}
  </div>`;
}

function results(found: Found, form: Form, offset: number): Html {
  const { hits, total, capped } = found;
  if (hits.length === 0) return nothingFound(found, form);
  const end = offset + hits.length;
  const more = sawOnlyNewest(found, offset) ? ' among the newest' : ' or more';
  const all = `${plural(total, 'release')}${capped ? more : ''}`;
  return html`<h1 class="note count">
      ${hits.length < total ? `${formatCount(offset + 1)} to ${formatCount(end)} of ${all}` : all}, the latest to arrive
      first
    </h1>
    <ol class="card hits">
      ${hits.map(hitRow)}
    </ol>
    ${pager('Results', [
      ['Newer', offset > 0 && link('', { ...form, from: Math.max(0, offset - PAGE_SIZE) })],
      ['Older', end < total && end <= MAX_OFFSET && link('', { ...form, from: end })],
    ])}`;
}

export async function searchScreen(db: Db, parameters: URLSearchParams): Promise<Screen> {
  const form = formIn(parameters);
  const tab = form.show === 'unnamed' ? 'Unnamed' : 'Search';
  const screen = (outcome: Html): Screen => ({ title: form.q ?? tab, tab, body: [searchForm(form), outcome] });
  try {
    const offset = offsetIn(parameters);
    return screen(results(await search(db, { ...filterOf(form), offset, limit: PAGE_SIZE }, COUNTED), form, offset));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...screen(html`<p class="verdict warn" role="alert">${error.message}.</p>`), status: 400 };
  }
}
