// Words and extensions that tell what a release is. In each table, the first match counts.
import type { ListedFile } from '../formats/listing.ts';
import { groupBy, maxBy, sumOf } from '../lists.ts';
import { AUDIO, BOOKS as BOOK_FILES, extensionOf, VIDEO } from '../names/extensions.ts';
import type { CategoryName } from './categories.ts';

export type Marks = [CategoryName, RegExp][];

const either = (words: string): string => String.raw`(?:${words.trim().split(/\s+/).join('|')})\b`;
/** `words` are patterns, with white space between them. */
export const anyWord = (words: string): RegExp => new RegExp(String.raw`\b${either(words)}`, 'i');
export const startsWithAny = (words: string): RegExp => new RegExp(`^${either(words)}`, 'i');

export const CONSOLES: Marks = [
  ['Console/XBox 360', anyWord('xbox.?360 x360 xbla')],
  ['Console/XBox One', anyWord('xbox.?one')],
  ['Console/XBox', anyWord('xbox')],
  ['Console/PS3', anyWord('ps3')],
  ['Console/PS4', anyWord('ps4')],
  ['Console/PS Vita', anyWord('psv ps.?vita')],
  ['Console/PSP', anyWord('psp')],
  ['Console/WiiU', anyWord('wii.?u')],
  ['Console/Wii', anyWord('wii wiiware')],
  ['Console/3DS', anyWord('3ds(?!.max)')],
  ['Console/NDS', anyWord('nds')],
  ['Console/Other', anyWord('nsw nsp xci nintendo.switch ps[125x] ps2dvd gba gbc ngc gamecube n64 snes dreamcast')],
];

export const BOOKS: Marks = [
  ['Books/Comics', anyWord('cb[rz7] (?:comics?|manga).ebook')],
  ['Books/Mags', anyWord('magazine.(?:ebook|pdf)')],
  ['Books/EBook', anyWord('e-?books? epub mobi azw3? djvu')],
];

/** What no film or album is called. */
export const PROGRAMS = anyWord(String.raw`keygen keymaker keyfilemaker regged incl.(?:crack|patch|serial|key|dlc)\w*
  x64 x86 amd64 arm64 win(?:32|64|all) mac.?osx? bookware`);
export const VERSION = anyWord(String.raw`v\d+(?:\.\d+)+\w* v\d{4,} build.\d+`);
/** `12.1.3`, which no date is. */
export const BARE_VERSION = /\b\d\d?\.\d\.\d{1,3}\b/;
/** What a film or an album may be called too. */
export const PROGRAM_HINTS = anyWord(String.raw`linux windows android ios apk portable
  cracked multilingual multilanguage dlc multi\d+ gog tutorial`);
export const PLATFORMS: Marks = [
  ['PC/Mobile-Android', anyWord('apk android')],
  ['PC/Mobile-iOS', anyWord('ipa ios')],
  ['PC/Mac', anyWord('mac.?osx? dmg')],
  ['PC/Games', anyWord(String.raw`dlc gog multi\d+ update.(?:v|build.)?\d+ goty`)],
  ['PC/ISO', anyWord('iso')],
];

export const AUDIOBOOKS: Marks = [['Audio/Audiobook', anyWord('audio.?books? abook h(?:ö|oe)rbuch unabridged m4b')]];
export const SOUNDS: Marks = [
  ...AUDIOBOOKS,
  ['Audio/Lossless', anyWord(String.raw`flac alac lossless sacd dsd\d+ 24.?bits? 24-(?:44|48|88|96|192)`)],
  ['Audio/MP3', anyWord(String.raw`mp3 \d{3}.?kbps vbr (?:web|cd).(?:320|v0)`)],
];
/** `Artist-Title-WEB-2019-GROUP`, as only music is named. Unless it says otherwise, it is MP3. */
export const SCENE_MUSIC =
  /^[^ ]+-[^ ]+-(?:19|20)[\dx]{2}(?:-[\w.]+){1,2}$|^[^ ]+-[^ ]+-(?:web|\d*cd[ms]?|vinyl)-(?:19|20)\d\d$/i;
export const MUSIC_HINTS = anyWord(String.raw`discogra\w+ album \d*cd[ms]? vinyl ost (?:128|192|256|320)$`);

export const PERIODICALS: Marks = [
  ['Books/Mags', anyWord('magazine')],
  ['Books/Comics', anyWord(String.raw`comics? (?<=\d{4}\).\()digital`)],
];
/** A guide or a booklet beside something else is no book, so these count only where nothing else does. */
export const BOOK_HINTS: Marks = [...PERIODICALS, ['Books/EBook', anyWord('pdf')]];

/** A book with a number or a month is likelier to be a magazine. */
export const ISSUE = anyWord(String.raw`issue.\d+
  (?:january|february|march|april|may|june|july|august|september|october|november|december)\W+(?:\d\d?\W+)?(?:19|20)\d\d`);

export function marked(marks: Marks, text: string): CategoryName | undefined {
  return marks.find(([, mark]) => mark.test(text))?.[0];
}

const EXTENSIONS: Marks = [
  ['Audio/Audiobook', /^m4b$/],
  ['Audio/Lossless', /^(?:flac|ape|wv|wav|aiff|dsf)$/],
  ['Audio/MP3', /^mp3$/],
  ['Books/Comics', /^cb[rz7]$/],
  ['Books/EBook', /^(?:epub|mobi|azw3?|pdf|djvu|fb2|lit)$/],
  ['Console/Other', /^(?:nsp|nsz|xci|gba)$/],
  ['Console/NDS', /^nds$/],
  ['Console/3DS', /^(?:3ds|cia)$/],
  ['Console/Wii', /^wbfs$/],
  ['PC/Mac', /^dmg$/],
  ['PC/Mobile-Android', /^apk$/],
  ['PC/Mobile-iOS', /^ipa$/],
  ['PC/0day', /^(?:exe|msi|dll|deb|rpm|appimage)$/],
];
/** Files tell what a release is if they are this share of what is known of it. */
const TELLING_SHARE = 0.25;

function kindOf(fileName: string): CategoryName | 'video' | undefined {
  const extension = extensionOf(fileName);
  if (VIDEO.has(extension) || extension === 'ts') return 'video';
  return marked(EXTENSIONS, extension) ?? (AUDIO.has(extension) ? 'Audio/Other' : undefined);
}

const sizeOf = (files: ListedFile[]): number => sumOf(files, ({ size }) => size);
const areTelling = (some: ListedFile[], all: ListedFile[]): boolean => sizeOf(some) >= TELLING_SHARE * sizeOf(all);

/** What most of these files' bytes are. */
export function kindOfFiles(files: ListedFile[]): CategoryName | 'video' | undefined {
  const kinds = [...groupBy(files, ({ name }) => kindOf(name))].filter(([kind]) => kind !== undefined);
  const [kind, ofKind = []] = maxBy(kinds, ([, some]) => sizeOf(some)) ?? [];
  return areTelling(ofKind, files) ? kind : undefined;
}

/** The extensions of music and books, which people search by and names often leave out. A booklet's is not among them. */
export function formatsOf(files: ListedFile[]): string[] {
  return [...groupBy(files, ({ name }) => extensionOf(name))]
    .filter(([extension, some]) => (AUDIO.has(extension) || BOOK_FILES.has(extension)) && areTelling(some, files))
    .map(([extension]) => extension);
}
