import { TRACK_NUMBER } from './own-title.ts';
import { tidy } from './punctuation.ts';
import { isReadable } from './readable.ts';
import { datingIn, hasFullVideoMarks, hasTitleMark } from './tags.ts';

/** A shorter common start is a coincidence: `The`, `01 -`. */
const MIN_SHARED_LENGTH = 4;

const SEASON_END = /^.*[ ._-](?:s\d+(?=[ ._]?[ed]\d*$)|\d{1,2}x(?=\d*$))/i;

/** What is left of a numbering once the numbers, which differ, are gone. */
const NUMBERING_WORD = /(?:^|[ ._-])(?:cd|dis[ck]|part|track|episode|ep?|chapter|lesson|kapitel|folge|teil)$/i;
/** Each word with the separator ahead of it. */
const BEFORE_WORDS = /(?=[ ._-])/;

/** The start that all `titles` share, up to a word's end. `Show.S01E01` and `Show.S01E02` share `Show.S01`. */
function commonStart([first = '', ...others]: string[]): string {
  let length = first.length;
  for (const title of others) {
    let same = 0;
    while (same < length && title[same]?.toLowerCase() === first[same]?.toLowerCase()) same++;
    length = same;
  }
  const shared = first.slice(0, length);
  const isWordEnd = [first, ...others].every((title) => !/[\p{L}\p{N}\p{Surrogate}]/u.test(title.charAt(length)));
  if (isWordEnd) return shared;
  return SEASON_END.exec(shared)?.[0] ?? shared.slice(0, shared.search(/[ ._-][^ ._-]*$/) + 1);
}

/** The quality and the group: what all `titles` have behind `start` and the words that differ. */
function commonEnd(titles: string[], start: string): string {
  const [words = [], ...others] = titles.map((title) => title.slice(start.length).split(BEFORE_WORDS).slice(1));
  const isCommon = words.map((word) => others.every((other) => other.includes(word)));
  let from = words.findIndex((word, at) => isCommon[at] && hasTitleMark(word));
  if (from < 0 && hasTitleMark(start) && isCommon.at(-1)) from = words.length - 1;
  if (from < 0) return '';
  while (isCommon[from - 1] && /[\p{L}\p{N}]/u.test(words[from - 1]!)) from--;
  return words.filter((_, at) => at >= from && isCommon[at]).join('');
}

function sharedBy(titles: string[]): string | null {
  const start = commonStart(titles);
  const stem = tidy(tidy(start).replace(NUMBERING_WORD, '')).replace(
    /(?<=[ ._-])(\d{1,2})x$/i,
    (_, season: string) => `S${season.padStart(2, '0')}`,
  );
  return stem.length >= MIN_SHARED_LENGTH && isReadable(stem) ? tidy(stem + commonEnd(titles, start)) : null;
}

/** The readable title that several others have in common, such as a season's or an album's. */
export function sharedTitle(titles: string[]): string | null {
  const sorted = titles.toSorted();
  return sharedBy(sorted) ?? sharedBy(sorted.map((title) => title.replace(TRACK_NUMBER, '')));
}

/** `S01E02`, `1x02`, or ` - 02` as anime has it, with the episode's own title up to the quality. */
const EPISODE =
  /(?:(?<=[ ._-]s\d{1,4})(?:-?e\d{1,4})+|(?<=[ ._-]\d{1,2}x)\d{2,3}| - (?!(?:19|20)\d\d)\d{2,4}(?:v\d)?(?= [[(]|$))(.*?(?=[ ._][[(]?(?:\d{3,4}[pi]|web|hdtv|blu-?ray|dvdrip|bdrip|xvid|[xh]26\d))|.*)/i;
const CHECKSUM = /\[[\da-f]{8}\]/i;

/** The title of the pack that an episode is one of, or null if it is no episode. */
export function packTitle(title: string): string | null {
  if (!EPISODE.test(title)) return null;
  const sibling = (digit: string): string =>
    title.replace(CHECKSUM, '').replace(EPISODE, (found) => found.replace(/\d.*/, digit));
  return sharedTitle([sibling('1'), sibling('2')]);
}

/** Whether `title` has a year and a quality, and no episode. */
export const isFilmTitle = (title: string): boolean =>
  hasFullVideoMarks(title) && /^\d{4}$/.test(datingIn(title)!) && packTitle(title) === null;

/** `Book 01`, `Book - Chapter 1`, but not `Symphony 5`. */
const CHAPTER = /(?<=[ ._-])0\d+$|(?<=[ ._-](?:chapter|part|track|cd)[ ._]?)\d+$/i;

/** The title of the whole that a numbered chapter is one of, or null if it has no such number. */
export function bookTitle(title: string): string | null {
  return CHAPTER.test(title) ? sharedTitle([title.replace(CHAPTER, '1'), title.replace(CHAPTER, '2')]) : null;
}
