import type { CategoryName } from './categories.ts';
import { type TitleFacts, UHD_HEIGHT } from './title-facts.ts';

const HD_HEIGHT = 720;
/** `[Group] Title 05`, or a checksum in brackets. A site's tag has a dot in it. */
const FANSUB = /^(?:\[(?!\s*www)[^\]]{2,40}\]|【)|[[(][\dA-F]{8}[\])]|\b(?:ova|fansub)\b|[[(]anime[\])]/i;
/** A number that counts from the start of the show, beside the season's: `S02E05 - 031`. */
const ABSOLUTE_NUMBER = /(?: - |\.-\.|[[(#])(?!(?:19|20)\d\d)\d{2,4}(?:v\d)?(?:[\])]|-\d|[. ][-[(]|$)/;
/** Leagues and sports, with which a broadcast's name starts. */
const SPORT =
  /^(?:ufc|bellator|pfl|wwe|aew|njpw|tna|roh|nfl|nba|wnba|nhl|mlb|mls|ncaa[bf]?|afl|nrl|epl|efl|uefa|fifa|ipl|atp|wta|pga|pdc|uci|wrc|wec|dtm|nascar|indycar|moto(?:gp|[23e])|formula[. ]?(?:\d|e|one)|f1|bundesliga|la[. ]?liga|serie[. ]a|ligue[. ]1|eredivisie|premier[. ]league|(?:summer[. ]|winter[. ])?olympics|boxing|cricket|cycling|darts|football|fussball|golf|rugby|snooker|soccer|tennis)\b/i;
const SPORT_EVENT =
  /\b(?:grand[. ]prix|prelims|ppv|(?:champions|europa)[. ]league|world[. ]cup|(?:semi|quarter)[. -]?finals?)\b/i;
const DOCUMENTARY = /\b(?:doku|docu|documentary)\b/i;
const FROM_DISC = /bluray|^(?:bd|br|uhd|dvd)|remux/i;
const FROM_AIR = /tv|sat/i;

/** The scene gives standard definition no resolution, so a name without one is that. */
export function qualityOf({ height, text }: TitleFacts): 'SD' | 'HD' | 'UHD' {
  if (height === undefined && /\b(?:complete|mbluray)\b/i.test(text) && /blu-?ray/i.test(text)) return 'HD';
  return (height ?? 0) >= UHD_HEIGHT ? 'UHD' : (height ?? 0) >= HD_HEIGHT ? 'HD' : 'SD';
}

export const isFansub = ({ text }: TitleFacts): boolean => FANSUB.test(text);

function isSport({ text, seasons, source = '', airDate }: TitleFacts): boolean {
  if (seasons.length > 0 || FROM_DISC.test(source)) return false;
  return SPORT.test(text) || SPORT_EVENT.test(text) || (airDate !== undefined && /\bvs?\b/i.test(text));
}

/** Where a video belongs, the likeliest first. Sonarr looks for a show by its quality, but for anime under Anime. */
export function videoCategories(facts: TitleFacts): CategoryName[] {
  const { text, seasons, episodes, airDate, year, source = '' } = facts;
  const [show, film] = [`TV/${qualityOf(facts)}`, `Movies/${qualityOf(facts)}`] as const;
  const documentary: CategoryName[] = DOCUMENTARY.test(text) ? ['TV/Documentary'] : [];
  if (isSport(facts)) return ['TV/Sport', show];
  if (seasons.length > 0 || airDate) {
    if (isFansub(facts)) return ['TV/Anime', show];
    const mayBeAnime = !airDate && (ABSOLUTE_NUMBER.test(text) || !facts.isPlainlyNumbered);
    return [show, ...(mayBeAnime ? (['TV/Anime'] as const) : []), ...documentary];
  }
  // A film's title may hold what looks like an episode's number.
  const orFilm = year === undefined ? [] : [film];
  if (isFansub(facts)) {
    if (episodes.length > 0) return ['TV/Anime', ...(/\bep?\d/i.test(text) ? [show] : []), ...orFilm];
    return year === undefined ? ['TV/Anime', show, film] : [film, 'TV/Anime'];
  }
  if (episodes.length > 0) return [show, 'TV/Anime', ...orFilm];
  if (year === undefined)
    return [film, show, ...(/\b\d{2,4}\b/.test(text) ? (['TV/Anime'] as const) : []), ...documentary];
  return FROM_AIR.test(source) ? [film, show, ...documentary] : [film];
}
