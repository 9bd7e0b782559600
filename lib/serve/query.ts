import { type Filter, parseEpisode } from '../catalog/filter.ts';
import { AUDIO, BOOKS, MOVIES, TV } from '../titles/categories.ts';
import { asksForWords } from '../titles/search-words.ts';
import { DAY, nowSeconds } from '../units.ts';
import { ApiError } from './reply.ts';

/** Sonarr asks for no more than this at once. */
export const PAGE_SIZE = 100;
/** Each kind of search, with the categories that it looks in unless told otherwise. */
const SEARCHES = { search: undefined, tvsearch: [TV], movie: [MOVIES], music: [AUDIO], book: [BOOKS] };
type SearchKind = keyof typeof SEARCHES;
/** A name is all that we know, so these are looked for in it. */
const TEXTS = ['q', 'artist', 'album', 'author', 'title'];
/** Ids in other people's databases, of which we know none. */
const FOREIGN_IDS = ['rid', 'tvdbid', 'tvmazeid', 'imdbid', 'tmdbid', 'traktid', 'doubanid'];

export const isSearch = (kind: string): kind is SearchKind => Object.hasOwn(SEARCHES, kind);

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

function readList(parameters: URLSearchParams, name: string, form: RegExp): string[] | undefined {
  return read(parameters, name, form)?.match(/[^\s,]+/g) ?? undefined;
}

function readNumbering(parameters: URLSearchParams): Pick<Filter, 'season' | 'episode'> {
  const season = readNumber(parameters, 'season', /^s?(\d{1,4})$/i);
  const given = read(parameters, 'ep', /^(.+)$/);
  if (given === undefined) return { season };
  const episode = parseEpisode(given);
  if (episode === null) throw new ApiError('wrong-parameter', 'Incorrect parameter: ep');
  if (season === undefined) throw new ApiError('missing-parameter', 'Missing parameter: ep needs season');
  return { season, episode };
}

/** The search that a request asks for. Parameters that we do not know are ignored. */
export function readFilter(parameters: URLSearchParams, kind: SearchKind): Filter {
  const words = TEXTS.flatMap((name) => parameters.get(name)?.trim() || []);
  const maxAge = readNumber(parameters, 'maxage');
  // The newest releases, given in answer to an id, would pass for matches.
  const isByIdAlone = !asksForWords(words.join(' ')) && FOREIGN_IDS.some((name) => parameters.get(name));
  // Newznab writes "any" as -1.
  const listed = (name: string, form: RegExp): string[] | undefined =>
    parameters.get(name) === '-1' ? undefined : readList(parameters, name, form);
  return {
    text: [...words, read(parameters, 'year', /^(\d{4})$/) ?? ''].join(' ').trim(),
    ...readNumbering(parameters),
    categories: isByIdAlone ? [] : (listed('cat', /^([\d, ]+)$/)?.map(Number) ?? SEARCHES[kind]),
    groups: listed('group', /^([ -~]{1,2000})$/),
    poster: parameters.get('poster') || undefined,
    postedSince: maxAge ? Math.max(0, nowSeconds() - maxAge * DAY) : undefined,
    minBytes: readNumber(parameters, 'minsize') || undefined,
    maxBytes: readNumber(parameters, 'maxsize') || undefined,
    offset: readNumber(parameters, 'offset'),
    limit: Math.min(PAGE_SIZE, readNumber(parameters, 'limit') ?? PAGE_SIZE),
  };
}
