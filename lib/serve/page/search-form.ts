import { type Filter, MAX_OFFSET, MAX_QUERY_LENGTH, parseEpisode } from '../../catalog/filter.ts';
import { type Hidden, HIDDEN_REASONS } from '../../db/tables/facts.ts';
import { UsageError } from '../../errors.ts';
import { cleanText } from '../../formats/text.ts';
import { distinct } from '../../lists.ts';
import { hiddenLabel } from '../../reports/hidden.ts';
import { CATEGORIES, categoryName, parentOf, parseCategory } from '../../titles/categories.ts';
import { DAY, MB, nowSeconds } from '../../units.ts';
import { html, type Html, link } from './html.ts';

const MAIN_FIELDS = ['q', 'category', 'show', 'days'] as const;
const MORE_FIELDS = ['min', 'max', 'season', 'episode', 'group', 'poster'] as const;
type Field = (typeof MAIN_FIELDS | typeof MORE_FIELDS)[number];

/** The form as it was filled in. */
export type Form = Partial<Record<Field, string>>;

type Choice = [value: string, label: string];

const SHOWN: [Filter['hidden'] & string, string][] = [
  ['also', 'Listed or not'],
  ['only', 'Not listed'],
  ...HIDDEN_REASONS.map((reason): [Hidden, string] => [
    reason,
    hiddenLabel(reason).replace(/^./, (first) => first.toUpperCase()),
  ]),
];
const AGES: Choice[] = [
  ['1', 'Last 24 hours'],
  ['7', 'Last week'],
  ['30', 'Last month'],
  ['365', 'Last year'],
];
const CATEGORY_CHOICES = distinct(CATEGORIES.flatMap(({ id }) => [parentOf(id), id])).map((id): Choice => [
  String(id),
  categoryName(id),
]);

export function formIn(parameters: URLSearchParams): Form {
  const fields = [...MAIN_FIELDS, ...MORE_FIELDS].map(
    (name) => [name, cleanText(parameters.get(name) ?? '').trim()] as const,
  );
  return Object.fromEntries(fields.filter(([, value]) => value !== ''));
}

/** A field's value as `parse` reads it, which gives null for what it cannot. */
function read<T>(text: string | undefined, what: string, parse: (text: string) => T | null): T | undefined {
  if (text === undefined) return undefined;
  const value = parse(text);
  if (value === null) throw new UsageError(`“${text.slice(0, 40)}” is not ${what}`);
  return value;
}

const whole = (text: string): number | null => (/^\d{1,8}$/.test(text) ? Number(text) : null);
const bytesOf = (text: string): number | null => whole(text) && Number(text) * MB;

/** How many items lie before the page that is asked for. */
export function offsetIn(parameters: URLSearchParams): number {
  return Math.min(MAX_OFFSET, read(parameters.get('from') ?? undefined, 'a place in a list', whole) ?? 0);
}

export function filterOf(form: Form): Omit<Filter, 'limit'> {
  if (form.episode && !form.season) throw new UsageError('An episode needs its season');
  const days = read(form.days, 'a number of days', whole);
  return {
    text: form.q,
    categories: form.category ? [parseCategory(form.category)] : undefined,
    hidden: read(form.show, 'something to show', (text) => SHOWN.find(([value]) => value === text)?.[0] ?? null),
    postedSince: days && Math.max(0, nowSeconds() - days * DAY),
    minBytes: read(form.min, 'a size in MB', bytesOf),
    maxBytes: read(form.max, 'a size in MB', bytesOf),
    season: read(form.season, 'a season', whole),
    episode: read(form.episode, 'an episode', parseEpisode),
    groups: form.group?.split(/[\s,]+/),
    poster: form.poster,
  };
}

export function searchForm(form: Form): Html {
  const select = (name: Field, label: string, choices: Choice[]): Html =>
    html`<div>
      <label for=${name}>${label}</label>
      <select id=${name} name=${name}>
        ${choices.map(([value, words]) => html`<option value=${value} selected=${value === (form[name] ?? '')}>${words}</option>`)}
      </select>
    </div>`;
  const input = (name: Field, label: string, type = 'text'): Html =>
    html`<div>
      <label for=${name}>${label}</label>
      <input
        id=${name}
        name=${name}
        type=${type}
        min=${type === 'number' ? 0 : null}
        value=${form[name]}
        autocapitalize="off"
      />
    </div>`;
  const hint = form.show === 'unnamed' ? 'Words of a subject' : 'Words of a name';
  return html`<form class="search" role="search" action=${link('')}>
    <div class="words">
      <input
        type="search"
        name="q"
        value=${form.q}
        maxlength=${MAX_QUERY_LENGTH}
        aria-label=${hint}
        placeholder=${hint}
        accesskey="s"
        autocapitalize="off"
      />
      <button class="primary">Search</button>
    </div>
    <div class="filters main">
      ${select('category', 'Category', [['', 'Any'], ...CATEGORY_CHOICES])}
      ${select('show', 'Show', [['', 'Listed'], ...SHOWN])} ${select('days', 'Posted', [['', 'Ever'], ...AGES])}
    </div>
    <details open=${MORE_FIELDS.some((name) => name in form)}>
      <summary>More filters</summary>
      <div class="filters">
        ${input('min', 'At least, in MB', 'number')}${input('max', 'At most, in MB', 'number')}
        ${input('season', 'Season', 'number')}${input('episode', 'Episode')}
        ${input('group', 'Group')}${input('poster', 'Poster')}
      </div>
    </details>
  </form>`;
}
