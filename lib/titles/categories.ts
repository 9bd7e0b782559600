import { idOf } from '../lists.ts';
import { AUDIO, extensionOf, VIDEO } from '../names/extensions.ts';
import { titleFacts, type TitleFacts, UHD_HEIGHT } from './title-facts.ts';

/** The standard Newznab categories that releases are put in. Prowlarr knows them by these very names. */
const IDS = {
  'Movies/SD': 2030,
  'Movies/HD': 2040,
  'Movies/UHD': 2045,
  'Audio/MP3': 3010,
  'Audio/Audiobook': 3030,
  'Audio/Lossless': 3040,
  'Audio/Other': 3050,
  'PC/0day': 4010,
  'TV/SD': 5030,
  'TV/HD': 5040,
  'TV/UHD': 5045,
  'TV/Anime': 5070,
  'XXX/Other': 6070,
  'Books/EBook': 7020,
  'Books/Comics': 7030,
  'Other/Misc': 8010,
};
type Name = keyof typeof IDS;

export const MOVIES = 2000;
export const TV = 5000;
export const CATEGORIES = Object.entries(IDS).map(([name, id]) => ({ id, name }));

export const parentOf = (id: number): number => id - (id % 1000);

/** Such as `TV/HD`. */
export function categoryName(id: number): string {
  return CATEGORIES.find((category) => category.id === id)?.name ?? String(id);
}

/** Those of our categories that are among these, or under one of them. */
export function categoriesWithin(ids: number[]): number[] {
  return CATEGORIES.map(idOf).filter((id) => ids.includes(id) || ids.includes(parentOf(id)));
}

/** Words in a name, or a file's extension, that tell what is not video. The first match counts. */
const MARKS: [Name, RegExp][] = [
  ['Audio/Audiobook', /\b(?:audiobook|m4b)\b/i],
  ['Audio/Lossless', /\b(?:flac|alac|lossless)\b/i],
  ['Audio/MP3', /\b(?:mp3|\d{3} ?kbps)\b/i],
  ['Books/Comics', /\b(?:cbr|cbz|cb7)\b/i],
  ['Books/EBook', /\b(?:e-?book|epub|mobi|azw3?|pdf|djvu)\b/i],
  ['PC/0day', /\b(?:x64|x86|amd64|win(?:32|64)|macos|linux|keygen|exe|msi|dmg)\b/i],
];
const ADULT = /\bXXX\b/;
/** `[Group] Title - 05`: fansubs count episodes without seasons. */
const FANSUB = /^\[[^\]]+\].* - \d{1,4}(?:v\d)?\b/;
/** The scene gives standard definition no resolution, so a name without one is that. */
const QUALITIES = [
  { quality: 'UHD', from: UHD_HEIGHT },
  { quality: 'HD', from: 720 },
] as const;

function videoCategory(title: string, { season, year, height = 0, isVideo }: TitleFacts): Name {
  const quality = QUALITIES.find(({ from }) => height >= from)?.quality ?? 'SD';
  if (season !== undefined) return `TV/${quality}`;
  if (FANSUB.test(title)) return 'TV/Anime';
  return year !== undefined || isVideo ? `Movies/${quality}` : 'Other/Misc';
}

function classify(name: string, extension: string): Name {
  const [title, facts] = [name.replaceAll('_', ' '), titleFacts(name)];
  if (ADULT.test(title)) return 'XXX/Other';
  // A film may well have FLAC sound, but an album has no resolution.
  if (facts.height !== undefined || VIDEO.has(extension)) return videoCategory(title, facts);
  const marked = MARKS.find(([, mark]) => mark.test(title) || mark.test(extension));
  if (marked) return marked[0];
  if (AUDIO.has(extension)) return 'Audio/Other';
  const isNumbered = facts.season !== undefined || FANSUB.test(title);
  return facts.isVideo || isNumbered ? videoCategory(title, facts) : 'Other/Misc';
}

/** A release's category, from its name and the name of its largest file. */
export function categoryOf(name: string, fileName: string): number {
  return IDS[classify(name, extensionOf(fileName))];
}
