import { distinct } from '../lists.ts';

/** Longer words are told apart by their start. */
const MAX_WORD_LENGTH = 32;
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters that Unicode does not take apart into a plain one and an accent. */
const PLAIN: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ı: 'i',
  ς: 'σ',
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');
const APOSTROPHES = /['`´‘’ʼ]/g;
const INITIALS = /(?<![\p{L}\p{N}'])\p{L}(?:\.\p{L})+(?![\p{L}\p{N}])/gu;

/** Scripts that are written without spaces between words, or with endings joined on. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const UNSPACED_RUNS = new RegExp(`[${UNSPACED}]+`, 'gu');
const WORDS = /[\p{L}\p{M}\p{N}]+/gu;

function fold(text: string): string {
  const bare = text.replace(APOSTROPHES, "'").normalize('NFKD').toLowerCase().replace(ACCENTS, '').normalize('NFC');
  return bare.replace(SPECIAL_LETTERS, (letter) => PLAIN[letter]!);
}

/** "And" is left out, since one side may have "&" for it, or nothing. `05` is `5`. */
function spacedWords(folded: string): string[] {
  return (folded.replace(UNSPACED_RUNS, ' ').match(WORDS) ?? [])
    .filter((word) => word !== 'and')
    .map((word) =>
      Array.from(word.replace(/^0+(?=\d+$)/, ''))
        .slice(0, MAX_WORD_LENGTH)
        .join(''),
    );
}

/** The characters of each run of an unspaced script. */
function unspacedRuns(folded: string): string[][] {
  return Array.from(folded.matchAll(UNSPACED_RUNS), ([run]) => Array.from(run));
}

/** Where words cannot be told apart, each two neighbouring characters stand for one. */
function pairs(run: string[]): string[] {
  return run.length === 1 ? run : run.slice(1).map((character, index) => `${run[index]}${character}`);
}

/** The words that a name must have to match this query. */
export function queryWords(query: string): string[] {
  const folded = fold(query);
  return distinct([...spacedWords(folded.replaceAll("'", '')), ...unspacedRuns(folded).flatMap(pairs)]);
}

/** The words that a name is found by: its own, and other ways to write them (`amour` in `L'Amour`, `OWL` for `O.W.L.`). */
export function nameWords(name: string): string[] {
  const folded = fold(name);
  return distinct([
    ...queryWords(name),
    ...spacedWords(folded).filter((word) => word.length > 1),
    ...spacedWords((folded.match(INITIALS) ?? []).join(' ').replaceAll('.', '')),
    ...unspacedRuns(folded).flat(),
  ]);
}
