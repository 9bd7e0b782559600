import { UsageError } from '../errors.ts';
import { groupBy, idOf } from '../lists.ts';

/** The standard Newznab categories that releases are put in. Prowlarr knows them by these very names. */
export const CATEGORY_IDS = {
  'Console/NDS': 1010,
  'Console/PSP': 1020,
  'Console/Wii': 1030,
  'Console/XBox': 1040,
  'Console/XBox 360': 1050,
  'Console/PS3': 1080,
  'Console/Other': 1090,
  'Console/3DS': 1110,
  'Console/PS Vita': 1120,
  'Console/WiiU': 1130,
  'Console/XBox One': 1140,
  'Console/PS4': 1180,
  'Movies/SD': 2030,
  'Movies/HD': 2040,
  'Movies/UHD': 2045,
  'Audio/MP3': 3010,
  'Audio/Video': 3020,
  'Audio/Audiobook': 3030,
  'Audio/Lossless': 3040,
  'Audio/Other': 3050,
  'PC/0day': 4010,
  'PC/ISO': 4020,
  'PC/Mac': 4030,
  'PC/Games': 4050,
  'PC/Mobile-iOS': 4060,
  'PC/Mobile-Android': 4070,
  'TV/SD': 5030,
  'TV/HD': 5040,
  'TV/UHD': 5045,
  'TV/Sport': 5060,
  'TV/Anime': 5070,
  'TV/Documentary': 5080,
  'XXX/Other': 6070,
  'Books/Mags': 7010,
  'Books/EBook': 7020,
  'Books/Comics': 7030,
  'Other/Misc': 8010,
};
export type CategoryName = keyof typeof CATEGORY_IDS;

export const [MOVIES, AUDIO, TV, BOOKS] = [2000, 3000, 5000, 7000];
export const CATEGORIES = Object.entries(CATEGORY_IDS).map(([name, id]) => ({ id, name }));

export const parentOf = (id: number): number => id - (id % 1000);

/** Such as `TV/HD`, or `TV` for a parent. */
export function categoryName(id: number): string {
  const name = CATEGORIES.find((category) => category.id === id || parentOf(category.id) === id)?.name ?? String(id);
  return id === parentOf(id) ? name.split('/')[0]! : name;
}

/** Those of our categories that are among these, or under one of them. */
export function categoriesWithin(ids: number[]): number[] {
  return CATEGORIES.map(idOf).filter((id) => ids.includes(id) || ids.includes(parentOf(id)));
}

const plain = (text: string): string => text.toLowerCase().replace(/[^a-z\d]|s\b/g, '');

/** What other sites call them. */
const ALIASES: Record<string, number> = {
  film: MOVIES,
  serie: TV,
  show: TV,
  tvshow: TV,
  television: TV,
  music: AUDIO,
  app: 4000,
  software: 4000,
  adult: 6000,
  game: CATEGORY_IDS['PC/Games'],
  magazine: CATEGORY_IDS['Books/Mags'],
  flac: CATEGORY_IDS['Audio/Lossless'],
};

const childName = ({ name }: { name: string }): string => plain(name.split('/')[1]!);

/** By number, by name, by alias, and by a child's own name where no other has it. The last one under a text counts. */
const NAMED = new Map<string, number>([
  ...[...groupBy(CATEGORIES, childName)].flatMap(([name, [only, other]]) => (other ? [] : [[name, only!.id] as const])),
  ...Object.entries(ALIASES),
  ...CATEGORIES.flatMap(({ id }) => [id, parentOf(id)]).flatMap((id) =>
    [String(id), plain(categoryName(id))].map((text) => [text, id] as const),
  ),
]);
const named = (text: string): number | undefined => NAMED.get(plain(text));

/** The category that a person means by `5040`, `TV/HD`, `tv` or `anime`. */
export function parseCategory(text: string): number {
  const id = named(text.trim());
  if (id !== undefined) return id;
  const names = CATEGORIES.map(({ name }) => name).join(', ');
  throw new UsageError(
    `${JSON.stringify(text.slice(0, 40))} is no category: give a parent such as TV, or one of ${names}`,
  );
}

/** The category that an NZB's meta means, such as `TV > HD`. Of one that we lack, such as `Movies > 3D`, its parent. */
export function categoryFromMeta(meta: string): number | null {
  const text = meta.trim().slice(0, 100);
  const parent = /^\d{4}$/.test(text) ? String(parentOf(Number(text))) : text.split(/[^a-z]/i)[0]!;
  return named(text) ?? named(parent) ?? null;
}
