import { parseTorrentTitle } from '@viren070/parse-torrent-title';
import { distinct } from '../lists.ts';
import { remembering } from '../remembering.ts';
import { BEFORE_JOINED_NUMBERING } from './search-words.ts';

/** What a release's name says of it. */
export interface TitleFacts {
  /** The name as it was read: cut short, and with dots for underscores. */
  text: string;
  seasons: number[];
  /** Without a season, they count from the start of the show. */
  episodes: number[];
  /** A daily show's, as Newznab writes it: 2026 and `03/14`. */
  airDate: [year: number, day: string] | undefined;
  /** The numbering is in a form that can be read in only one way. */
  isPlainlyNumbered: boolean;
  year: number | undefined;
  /** Lines in the picture. */
  height: number | undefined;
  /** Such as `BluRay` or `HDTV`. */
  source: string | undefined;
  codec: string | undefined;
}

/** Real names stay well below this, and the parser's patterns are slow on long ones. */
export const MAX_NAME_LENGTH = 300;
/** The same name is read again at each probe of its release, and at each poll of the feed. */
export const REMEMBERED_NAMES = 5000;
/** A longer run, such as `E01-720`, is not one of episodes or seasons. */
const MAX_RUN = 60;
export const UHD_HEIGHT = 2160;

/** `S02E05`, `S2026.E14`, `S42 Ep10718` or `2x05`, and what follows it directly: `E06`, `-07`, `-S02E08`. */
const EPISODES =
  /(?<![a-z\d])(?:s(\d{1,4})[. ]?ep?|(\d\d?)x(?!26[45]))(\d{1,5})((?:(?:(?:[. +&-]| [&+-] )?(?:s\d+)?ep?|-|[. -]\d\d?x(?!26[45])|-?x)\d{1,5}(?![\dip]))*)(?!\d)/i;
const SEASON = /\b(?:s\d\d|season[. ]?\d\d?)\b/i;
/** With the year last, the day and the month could be either way round. */
const AIR_DATE = /\b((?:19|20)\d\d)[. -](0[1-9]|1[0-2])[. -](0[1-9]|[12]\d|3[01])\b/;
/** The parser misses these in some company. */
const YEAR = /(?<=[. (])(?:19|20)\d\d(?=[. )])/;
const DVD = /\b(?:dvd[59r]|pal|ntsc)\b/i;
/** The parser takes these for seasons and episodes. */
const DIMENSIONS = /\b\d{3,4}[x×](\d{3,4})\b/i;
const JOINED_CODEC = /(?<=\d)(?=x26[45]\b)/i;
/** It takes this for HDTV. */
const HD_SOUND = /\bDTS[. -]HD\b/i;

/** All from the first to the last, if they are few enough. */
function runOf(numbers: number[]): number[] {
  const length = numbers.at(-1)! - numbers[0]! + 1;
  return length > 0 && length <= MAX_RUN
    ? Array.from({ length }, (_, index) => numbers[0]! + index)
    : numbers.slice(0, 1);
}

/** `720p` or `4k`. */
const heightOf = (resolution: string): number => parseInt(resolution) * (/k$/i.test(resolution) ? UHD_HEIGHT / 4 : 1);

function readFacts(name: string): TitleFacts {
  const text = name
    .slice(0, MAX_NAME_LENGTH)
    .replaceAll('_', '.')
    .replace(DIMENSIONS, '$1p')
    .replace(JOINED_CODEC, '.')
    .replace(BEFORE_JOINED_NUMBERING, '.')
    .replace(HD_SOUND, 'DTS');
  const { seasons = [], episodes = [], date, year, resolution, quality, codec } = parseTorrentTitle(text);
  const [isEpisode, long, short, first, more = ''] = EPISODES.exec(text) ?? [];
  const later = more.match(/\d+(?![\dex])|(?<=[ep-])\d+(?=e)/gi) ?? [];
  const [isDaily, ...day] = AIR_DATE.exec(text) ?? [];
  const [airYear, ...airDay] = isDaily ? day : (date?.split('-') ?? []);
  return {
    text,
    seasons: isEpisode ? [Number(long ?? short)] : distinct(seasons).slice(0, MAX_RUN),
    episodes: isEpisode ? runOf([first, ...later].map(Number)) : distinct(episodes).slice(0, MAX_RUN),
    airDate: airYear === undefined ? undefined : [Number(airYear), airDay.join('/')],
    isPlainlyNumbered:
      Boolean(isEpisode ?? isDaily) || (seasons.length > 0 && episodes.length === 0 && SEASON.test(text)),
    year: parseInt(year ?? YEAR.exec(text)?.[0] ?? '') || undefined,
    height: resolution === undefined ? undefined : heightOf(resolution),
    source: quality ?? (DVD.test(text) ? 'DVD' : undefined),
    codec,
  };
}

export const titleFacts = remembering(REMEMBERED_NAMES, readFacts);
