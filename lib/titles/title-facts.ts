import { createRequire } from 'node:module';
import type { DefaultParserResult } from 'parse-torrent-title';

/** What a release's name says of it. */
export interface TitleFacts {
  /** A daily show's season is its year. */
  season: number | undefined;
  /** As Newznab writes them: `4`, or `03/14` for a daily show. */
  episodes: string[];
  year: number | undefined;
  /** Lines in the picture. */
  height: number | undefined;
  /** It names a resolution, a video codec or a source such as BluRay. */
  isVideo: boolean;
}

/** Real names stay well below this, and the parser's patterns are slow on long ones. */
export const MAX_NAME_LENGTH = 300;
/** A longer run, such as `E01-720`, is not one of episodes. */
const MAX_EPISODES = 30;
export const UHD_HEIGHT = 2160;

const AIR_DATE = /\b((?:19|20)\d\d)[. -](0[1-9]|1[0-2])[. -](0[1-9]|[12]\d|3[01])\b/;
/** `S01E01E02`, `S01E01-E03` and `S01E01-03`, of which the parser sees only the first. */
const LAST_EPISODE = /S\d{1,2}E\d{1,3}(?:(?:-?E|-)(\d{1,3}))+\b/i;
/** Seasons that the parser misses: `S2026E14` and `S01.E02`. */
const SEASON_AND_EPISODE = /\bS(\d{1,4})[. ]?E(\d{1,4})/i;
const DIMENSIONS = /\b\d{3,4}x(\d{3,4})\b/i;

/** Loaded at the first name, so that a job with nothing to do does not pay for it. */
let parser: typeof import('parse-torrent-title') | undefined;

function parse(title: string): DefaultParserResult {
  parser ??= createRequire(import.meta.url)('parse-torrent-title') as NonNullable<typeof parser>;
  return parser.parse(title);
}

function episodesFrom(first: number, title: string): string[] {
  const count = Number(LAST_EPISODE.exec(title)?.[1]) - first + 1;
  return Array.from({ length: count > 1 && count <= MAX_EPISODES ? count : 1 }, (_, index) => String(first + index));
}

function numbering(title: string, parsed: DefaultParserResult): Pick<TitleFacts, 'season' | 'episodes'> {
  const [, season = parsed.season, episode = parsed.episode] = SEASON_AND_EPISODE.exec(title) ?? [];
  if (season !== undefined) {
    return { season: Number(season), episodes: episode === undefined ? [] : episodesFrom(Number(episode), title) };
  }
  const [, year, month, day] = AIR_DATE.exec(title) ?? [];
  return year ? { season: Number(year), episodes: [`${month}/${day}`] } : { season: undefined, episodes: [] };
}

const heightOf = (resolution: string): number => (resolution === '4k' ? UHD_HEIGHT : parseInt(resolution));

export function titleFacts(name: string): TitleFacts {
  // The parser takes an underscore for a letter, and 1920x1080 for season 20.
  const title = name.slice(0, MAX_NAME_LENGTH).replaceAll('_', '.').replace(DIMENSIONS, '$1p');
  const parsed = parse(title);
  const { year, resolution, codec, source } = parsed;
  return {
    ...numbering(title, parsed),
    year,
    height: resolution === undefined ? undefined : heightOf(resolution),
    isVideo: (resolution ?? codec ?? source) !== undefined,
  };
}
