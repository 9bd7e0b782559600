import { distinct } from '../lists.ts';
import { categoriesWithin, CATEGORY_IDS, type CategoryName, MOVIES, parentOf, TV } from './categories.ts';
import * as marks from './marks.ts';
import type { TitleFacts } from './title-facts.ts';
import { isFansub, onlyIf, qualityOf, videoCategories } from './video.ts';

/** What tells a release's categories, beside its name. */
export interface Clues {
  /** What it holds: its files, or what probes saw in its archives. */
  files?: { name: string; size: number }[];
  /** The operator's word, which decides. */
  chosen?: number | null;
  /** What an NZB or a spot says. */
  hint?: number | null;
}

type FileKind = ReturnType<typeof marks.kindOfFiles>;

const ADULT = /\bXXX\b|\bxxx[. ](?:\d{3,4}p|mp4)\b/;
/** `Some.Words-GROUP`: all that the scene releases says what it is, but for games. */
const SCENE_NAME = /^[\w.()'&+-]+[\w)]-[a-z\d][\w.]+$/i;
/** `E07`, or `0308` for season 3, episode 8. */
const NUMBERED = /\b(?:ep?\d+|0\d{3})\b/i;
/** The parser also knows `WEB`, `CAM` and `TS`, which are words in other names too. */
const VIDEO_SOURCE = /rip|mux|-dl|bluray|dvd|tv/i;

const isOf = (parent: string, kind: FileKind): kind is CategoryName => kind?.startsWith(`${parent}/`) ?? false;

/** Files do not lie, but a name can tell more: that a PDF is a magazine, or an MP3 a book. */
function byFiles({ text }: TitleFacts, kind: CategoryName): CategoryName {
  if (isOf('Audio', kind)) return marks.marked(marks.AUDIOBOOKS, text) ?? kind;
  if (kind === 'Books/EBook') return marks.marked([...marks.PERIODICALS, ...marks.BOOKS], text) ?? kind;
  return marks.marked(kind === 'PC/0day' ? [...marks.CONSOLES, ...marks.PLATFORMS] : marks.CONSOLES, text) ?? kind;
}

/** What a name or the files leave no doubt of. */
function sureCategories(facts: TitleFacts, kind: FileKind): CategoryName[] | undefined {
  const { text, height, codec, source = '', episodes, seasons, isPlainlyNumbered } = facts;
  const isEpisode = isPlainlyNumbered && seasons.length > 0 && episodes.length > 0;
  const isSceneMusic = marks.SCENE_MUSIC.test(text) && !isEpisode;
  const video = (): CategoryName[] => (isSceneMusic ? ['Audio/Video'] : videoCategories(facts));
  if (isOf('Audio', kind)) return [byFiles(facts, kind)];
  if (ADULT.test(text) && !isSceneMusic && !/^XXX\b/.test(text)) return ['XXX/Other'];
  if (isOf('Books', kind)) return [byFiles(facts, kind)];
  if (kind === 'video' || isEpisode || (codec && (height ?? source))) return video();
  if (kind) return [byFiles(facts, kind)];
  if (isSceneMusic && !codec && !height) return [marks.marked(marks.SOUNDS, text) ?? 'Audio/MP3'];
  const other = marks.marked([...marks.BOOKS, ...marks.CONSOLES], text);
  if (other && !height) return [other];
  if (marks.PROGRAMS.test(text)) return [marks.marked(marks.PLATFORMS, text) ?? 'PC/0day'];
  // A film may well have FLAC sound, but an album has no picture.
  if (height ?? codec) return video();
  const sound = marks.marked(marks.SOUNDS, text);
  if (VIDEO_SOURCE.test(source)) return [...video(), ...(sound ? [sound] : [])];
  return sound && !marks.VERSION.test(text) ? [sound] : undefined;
}

/** What a name may be, where it does not say. A client that looks in the wrong place throws it out again. */
function guesses(facts: TitleFacts): CategoryName[] {
  const { text, seasons, episodes, airDate, year, source, isPlainlyNumbered } = facts;
  const [book, isSceneName] = [marks.marked(marks.BOOK_HINTS, text), SCENE_NAME.test(text)];
  const program = [marks.marked(marks.PLATFORMS, text) ?? 'PC/0day', ...onlyIf(isSceneName, 'PC/Games')];
  if (marks.VERSION.test(text)) return program;
  // A title may have any of the words that hint at a book or a program.
  const orVideo = source || (isPlainlyNumbered && seasons.length > 0) ? videoCategories(facts) : [];
  if (book) return [book, ...orVideo];
  if (marks.PROGRAM_HINTS.test(text)) return [...program, ...orVideo];
  if (seasons.length > 0 || airDate || source || isFansub(facts)) return videoCategories(facts);
  if (marks.MUSIC_HINTS.test(text)) return ['Audio/MP3'];
  if (marks.BARE_VERSION.test(text)) return program;
  if (isSceneName && !NUMBERED.test(text)) return ['PC/Games', ...onlyIf(year !== undefined, 'Movies/SD')];
  if (episodes.length > 0) return videoCategories(facts);
  const asVideo = /\b\d/.test(text) ? videoCategories(facts) : [];
  return ['Other/Misc', ...asVideo, ...onlyIf(year !== undefined && text.includes('-'), 'Audio/MP3')];
}

const USUAL_CHILDREN: CategoryName[] = [
  'Console/Other',
  'Audio/MP3',
  'PC/0day',
  'XXX/Other',
  'Books/EBook',
  'Other/Misc',
];
const idsOf = (names: CategoryName[]): number[] => names.map((name) => CATEGORY_IDS[name]);
const isVideo = (id: number): boolean => parentOf(id) === TV || parentOf(id) === MOVIES;

/** A claim may name a parent, or a category that we lack. */
function childOf(claim: number, own: number[], facts: TitleFacts): number[] {
  if (categoriesWithin([claim]).includes(claim)) return [claim];
  const usual = idsOf([`TV/${qualityOf(facts)}`, `Movies/${qualityOf(facts)}`, ...USUAL_CHILDREN]);
  return [...own, ...usual].filter((id) => parentOf(id) === parentOf(claim)).slice(0, 1);
}

/** A release's Newznab categories, the likeliest first. */
export function categoriesOf(facts: TitleFacts, { files = [], chosen, hint }: Clues = {}): number[] {
  const sure = sureCategories(facts, marks.kindOfFiles(files));
  const names = sure ?? guesses(facts);
  const own = idsOf([...onlyIf(names[0] === 'Books/EBook' && marks.ISSUE.test(facts.text), 'Books/Mags'), ...names]);
  const [claim] = childOf(chosen ?? hint ?? 0, own, facts);
  if (claim === undefined) return distinct(own);
  if (chosen) return [claim];
  const agreeing = own.filter((id) => parentOf(id) === parentOf(claim) || (isVideo(id) && isVideo(claim)));
  if (!sure) return distinct([claim, ...agreeing]);
  // It may settle between the name's own, or add a kind that names seldom tell, but it does not overrule.
  if (own.includes(claim)) return distinct([claim, ...own]);
  const isSameSort =
    own.some((id) => parentOf(id) === parentOf(claim)) || (agreeing.length > 0 && facts.seasons.length === 0);
  return distinct(isSameSort ? [...own, claim] : own);
}
