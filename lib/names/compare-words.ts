import { withoutAdverts } from './adverts.ts';
import { EXTENSIONS } from './extensions.ts';
import { SIZE } from './label.ts';
import { MAX_SUBJECT_LENGTH } from './limits.ts';
import { isPlaceholder } from './readable.ts';
import { isTag } from './tags.ts';

const WORDS = /[\p{L}\p{M}\p{N}]{4,}/gu;
/** Counters, recovery volumes' numbers, and the file's size behind "yEnc". */
const COUNTS = /\d{1,9}(?:\/| of )\d{1,9}|\.vol\d{1,6}[+-]\d{1,6}|yenc[ \d()/]*/gi;
/** A year is shared by a twelvemonth of unrelated uploads. */
const YEAR = /^(?:19|20)\d\d$/;
/** Words that unrelated uploads share all the time. */
const COMMON = new Set(
  `proper repack internal limited multi dubbed subbed german french english dutch season episode edition with from
   this that`.split(/\s+/),
);

const isSignificant = (word: string): boolean =>
  !EXTENSIONS.has(word) && !COMMON.has(word) && !YEAR.test(word) && !isTag(word) && !isPlaceholder(word);

/** The words of four or more letters or digits that could tie a subject to another, in lower case. */
export function significantWords(subject: string): Set<string> {
  const text = withoutAdverts(subject.slice(0, MAX_SUBJECT_LENGTH)).replace(SIZE, ' ').replace(COUNTS, ' ');
  return new Set(text.toLowerCase().match(WORDS)?.filter(isSignificant));
}

export function sharesAWord(a: string, b: string): boolean {
  const words = significantWords(a);
  return [...significantWords(b)].some((word) => words.has(word));
}

export const wordCount = (text: string): number => text.split(/[ ._]+/).length;

/** `text` as all its spellings have it. `+` and `#` stay, which tell C++ from C#. */
export function fold(text: string): string {
  return (
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}+#]+/gu, ' ')
      .trim() || text
  );
}
