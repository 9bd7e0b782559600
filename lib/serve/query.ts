import { categoriesWithin, MOVIES, TV } from '../titles/categories.ts';
import { MAX_QUERY_LENGTH, type Search } from '../catalog/search.ts';
import { DAY, nowSeconds } from '../units.ts';
import { ApiError } from './reply.ts';

export type SearchFunction = 'search' | 'tvsearch' | 'movie';

/** Sonarr asks for no more than this at once. */
export const PAGE_SIZE = 100;
/** A page costs as much as all before it, and no client reads a tenth as far. */
const MAX_OFFSET = 100_000;
const OWN_CATEGORY = { search: undefined, tvsearch: TV, movie: MOVIES };
/** Ids in other people's databases, of which we know none. */
const FOREIGN_IDS = ['rid', 'tvdbid', 'tvmazeid', 'imdbid', 'tmdbid', 'traktid', 'doubanid'];

/** The first group of `form` in a parameter. Clients send those they do not use empty. */
function read(parameters: URLSearchParams, name: string, form: RegExp): string | undefined {
  const given = parameters.get(name)?.trim();
  if (!given) return undefined;
  const value = form.exec(given)?.[1];
  if (value === undefined) throw new ApiError('wrong-parameter', `Incorrect parameter: ${name}`);
  return value;
}

export function readNumber(parameters: URLSearchParams, name: string, form = /^(\d{1,15})$/): number | undefined {
  const digits = read(parameters, name, form);
  return digits === undefined ? undefined : Number(digits);
}

function readText(parameters: URLSearchParams): string {
  const text = parameters.get('q') ?? '';
  if (text.length > MAX_QUERY_LENGTH) {
    throw new ApiError('wrong-parameter', `Incorrect parameter: q is longer than ${MAX_QUERY_LENGTH} characters`);
  }
  return `${text} ${read(parameters, 'year', /^(\d{4})$/) ?? ''}`.trim();
}

function readNumbering(parameters: URLSearchParams): Pick<Search, 'season' | 'episode'> {
  const season = readNumber(parameters, 'season', /^s?(\d{1,4})$/i);
  const episode = read(parameters, 'ep', /^e?(\d{1,5}|\d\d?\/\d\d?)$/i);
  if (episode === undefined) return { season };
  if (season === undefined) throw new ApiError('missing-parameter', 'Missing parameter: ep needs season');
  const numbers = episode.split('/').map((digits) => String(Number(digits)).padStart(2, '0'));
  return { season, episode: numbers.join('/') };
}

function readCategories(parameters: URLSearchParams, kind: SearchFunction): number[] | undefined {
  const given = read(parameters, 'cat', /^([\d, ]+)$/)
    ?.split(',')
    .map(Number);
  const own = OWN_CATEGORY[kind];
  if (given) return categoriesWithin(given);
  return own === undefined ? undefined : categoriesWithin([own]);
}

/** The search that a request asks for. Parameters that we do not know are ignored. */
export function readSearch(parameters: URLSearchParams, kind: SearchFunction): Search {
  const text = readText(parameters);
  const offset = readNumber(parameters, 'offset') ?? 0;
  if (offset > MAX_OFFSET) throw new ApiError('wrong-parameter', `Incorrect parameter: offset is above ${MAX_OFFSET}`);
  const maxAge = readNumber(parameters, 'maxage');
  // The newest releases, given in answer to an id, would pass for matches.
  const isByIdAlone = text === '' && FOREIGN_IDS.some((name) => parameters.get(name));
  return {
    text,
    ...readNumbering(parameters),
    categories: isByIdAlone ? [] : readCategories(parameters, kind),
    postedSince: maxAge ? Math.max(0, nowSeconds() - maxAge * DAY) : undefined,
    minBytes: readNumber(parameters, 'minsize') || undefined,
    maxBytes: readNumber(parameters, 'maxsize') || undefined,
    offset,
    limit: Math.min(PAGE_SIZE, readNumber(parameters, 'limit') ?? PAGE_SIZE),
  };
}
