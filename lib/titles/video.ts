import type { CategoryName } from './categories.ts';
import { anyWord, startsWithAny } from './marks.ts';
import { ABSOLUTE_FROM } from './search-terms.ts';
import { type TitleFacts, UHD_HEIGHT } from './title-facts.ts';

const HD_HEIGHT = 720;
/** `[Group] Title 05`, or a checksum in brackets. */
const FANSUB = /^(?:\[(?!\s*www)[^\]]{2,40}\]|【)|[[(][\dA-F]{8}[\])]|\b(?:ova|fansub)\b|[[(]anime[\])]/i;
/** A number that counts from the start of the show, beside the season's: `S02E05 - 031`. */
const ABSOLUTE_NUMBER =
  /(?: - |\.-\.|[[(#])(?!(?:19|20)\d\d)\d{2,4}(?:v\d)?(?:[\])]|-\d|[. ][-[(]|$)|\bS\d\d?[. ]\d{2,3}\b/;
/** The word itself, the services that stream nothing else, and two soundtracks, which little else has. */
const ANIME = anyWord('anime (?:cr|hidive|funi|adn|bili).web dual.audio');
/** Their events have a name and a year, as films do. */
const FIGHTS = startsWithAny('ufc bellator pfl wwe aew njpw');
/** Leagues and series, with which a broadcast's name starts. */
const LEAGUE = startsWithAny(String.raw`tna roh nfl nba wnba nhl mlb mls ncaa[bf]? afl nrl epl
  efl uefa fifa ipl atp wta pga pdc uci wrc wec dtm nascar indycar moto(?:gp|[23e]) formula.?(?:\d|e|one) f[123] bundesliga
  la.?liga serie.a ligue.1 eredivisie premier.league (?:summer.|winter.)?olympics tour.de.france giro.d.?italia`);
/** A film's title may have these too. */
const SPORT = startsWithAny(
  'athletics baseball basketball boxing cricket cycling darts football fussball golf hockey rugby snooker soccer tennis',
);
const SPORT_EVENT = anyWord(
  'grand.prix super.bowl prelims ppv (?:champions|europa).league world.cup (?:semi|quarter).?finals?',
);
/** A broadcast names its round or its teams after the year. */
const ENDS_AT_YEAR = /\b(?:19|20)\d\d[. )]+\d{3,4}p/;
const TECHNICAL_NUMBERS = /\d\.\d\b|\bh\.26\d/gi;
const DOCUMENTARY = anyWord('doku docu documentary');
/** These suggest a programme, most of them only after a year. `0308` is season 3, episode 8. */
const PROGRAMME =
  /\b(?:19|20)\d\d\b.*\b(?:part.?(?:\d+|one|two|three|four|five|six)|0\d{3}|doku|docu)\b|\b(?:awards|special(?!.edition))\b/i;
const FROM_DISC = /bluray|^(?:bd|br|uhd|dvd)|remux/i;
const FROM_CINEMA = /^(?:cam|tele)/i;
const FROM_AIR = /tv|sat/i;

/** The scene gives standard definition no resolution, so a name without one is that. */
export function qualityOf({ height, text }: TitleFacts): 'SD' | 'HD' | 'UHD' {
  if (height !== undefined) return height >= UHD_HEIGHT ? 'UHD' : height >= HD_HEIGHT ? 'HD' : 'SD';
  if (/\buhd\b/i.test(text)) return 'UHD';
  return /\b(?:complete|mbluray|remux)\b/i.test(text) && /blu-?ray/i.test(text) ? 'HD' : 'SD';
}

export const isFansub = ({ text }: TitleFacts): boolean => FANSUB.test(text);

export const onlyIf = (holds: boolean, category: CategoryName): CategoryName[] => (holds ? [category] : []);

/** Where a video belongs, the likeliest first. Sonarr looks for a show by its quality, but for anime under Anime. */
export function videoCategories(facts: TitleFacts): CategoryName[] {
  const { text, seasons, episodes, airDate, year, source = '', isPlainlyNumbered } = facts;
  const [show, film] = [`TV/${qualityOf(facts)}`, `Movies/${qualityOf(facts)}`] as const;
  const [isFromDisc, isFromAir] = [FROM_DISC.test(source), FROM_AIR.test(source)];
  const documentary = onlyIf(DOCUMENTARY.test(text), 'TV/Documentary');
  // A film's title may hold what looks like numbering: `4x4`, `Episode 4`, `Open Season 2`.
  const orFilm = onlyIf(year !== undefined && !airDate && !/(?<![a-z])(?:s\d\d|s\d+e\d|e\d\d)/i.test(text), film);

  if (seasons.length === 0 && !isFromDisc) {
    const isMatch = /\bvs?\b/i.test(text) && (isFromAir || airDate !== undefined);
    if (FIGHTS.test(text)) return ['TV/Sport', show];
    if (LEAGUE.test(text)) return ['TV/Sport', show, ...(ENDS_AT_YEAR.test(text) && !isFromAir ? orFilm : [])];
    if (isMatch || SPORT.test(text) || SPORT_EVENT.test(text))
      return ['TV/Sport', show, ...(ENDS_AT_YEAR.test(text) || !isFromAir ? orFilm : [])];
  }
  if (seasons.length > 0 || airDate) {
    if (isFansub(facts)) return ['TV/Anime', show];
    const isAbsolute = ABSOLUTE_NUMBER.test(text) || episodes.some((episode) => episode >= ABSOLUTE_FROM);
    const anime = onlyIf(isAbsolute || ANIME.test(text) || !isPlainlyNumbered, 'TV/Anime');
    return [show, ...anime, ...documentary, ...orFilm];
  }
  if (isFansub(facts)) {
    if (episodes.length > 0) return ['TV/Anime', ...onlyIf(/\bep?\d/i.test(text), show), ...orFilm];
    return year === undefined ? ['TV/Anime', show, film] : [film, 'TV/Anime'];
  }
  if (episodes.length > 0) return [...(isFromDisc ? orFilm : []), show, 'TV/Anime', ...orFilm];
  if (year !== undefined)
    return isFromAir || (PROGRAMME.test(text) && !isFromDisc) ? [film, show, ...documentary] : [film];
  if (FROM_CINEMA.test(source)) return [film];
  const hasNumber = /\b\d{1,4}(?:\b|v\d)/.test(text.replace(TECHNICAL_NUMBERS, ''));
  return [film, show, ...onlyIf(hasNumber, 'TV/Anime'), ...documentary];
}
