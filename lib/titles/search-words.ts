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
/** `O.W.L.` and `2.0`, which clients send without their dots. */
const DOTTED = /(?<![\p{L}\p{N}])(?:\p{L}(?:[. _*-]\p{L})+|\d{1,3}(?:[. _,:-]\d{1,3})+)(?![\p{L}\p{N}])/gu;
const ROCK_N_ROLL = /(?<!\p{L})\p{L}+[. _-]n[. _-]\p{L}+/gu;
/** What an apostrophe leaves of a word: `Miller s`, `L Amour`. */
const CLITIC = /^(?:\p{L}|ll|re|ve|qu)$/u;
/** A title ends at its year, its numbering or its resolution. */
const AFTER_TITLE = /^(?:(?:19|20)\d\d|s\d+(?:e\d+)*|\d+x\d+|\d+[pi])$/;
const MAX_TITLE_WORDS = 6;
/** `E1010`, `05v2`, `12END` and `Formula1`. */
const NUMBER_WITHIN = /^(?:ep?|(\p{L}{3,}))?(\d+)(?:v\d|end)?$/u;
const NUMBERING = /^s(\d{1,4})(?:e(\d{1,5}))?$/;
/** Where numbering is written onto a word: `Lanterns01e11`. */
export const BEFORE_JOINED_NUMBERING = /(?<=[a-z])(?=s\d\de\d\d)/gi;
/** One dash counts only at the end of a query, since titles have it too: `Lantern -The Last Wick-`. */
const EXCLUDED = /(?<=^|\s)(?:--|!|-(?=\w+(?:\s+[-!]\S+)*\s*$))("[^"]*"|[\p{L}\p{N}]\S*)/gu;

/** Scripts that are written without spaces between words, or with endings joined on. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const UNSPACED_RUNS = new RegExp(`[${UNSPACED}]+`, 'gu');
const WORDS = /[\p{L}\p{M}\p{N}]+/gu;

function fold(text: string): string {
  const bare = text
    .replace(APOSTROPHES, "'")
    .replace(/[™℠]/g, ' ')
    .replace(BEFORE_JOINED_NUMBERING, ' ')
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .normalize('NFC');
  return bare.replace(SPECIAL_LETTERS, (letter) => PLAIN[letter]!);
}

/** `05` is `5`. */
const plainWord = (word: string): string =>
  Array.from(word.replace(/^0+(?=\d+$)/, ''))
    .slice(0, MAX_WORD_LENGTH)
    .join('');

/** "And" is left out, since one side may have "&" for it, or nothing. */
function spacedWords(folded: string): string[] {
  return (folded.replace(UNSPACED_RUNS, ' ').match(WORDS) ?? []).filter((word) => word !== 'and');
}

/** `Muehle` as `Muhle`, which is how `Mühle` is folded. `Blue` and `Joe` have no umlaut. */
function withoutUmlauts(word: string): string {
  return word.replace(
    word.length > 4 ? /(a)[ae]|(o)e|(?<!q)(u)e/g : /(a)[ae](?=.)|(o)e(?=.)|(?<!q)(u)e(?=.)/g,
    '$1$2$3',
  );
}

/** `s2e5` as `s02e05`. */
const padded = (word: string): string =>
  NUMBERING.test(word) ? word.replace(/\d+/g, (number) => String(Number(number)).padStart(2, '0')) : word;

/** `I`, `V` and `X` are letters and words far more often than numbers. */
const ROMAN = new Map(Object.entries({ ii: '2', iii: '3', iv: '4', vi: '6', vii: '7', viii: '8', ix: '9' }));

const spellings = (words: string[]): string[] =>
  distinct(words.flatMap((word) => [word, ROMAN.get(word) ?? withoutUmlauts(padded(word))]).map(plainWord));

/** The runs of words that a client may send as one. */
const runsIn = (bare: string): string[][] =>
  [DOTTED, ROCK_N_ROLL].flatMap((run) => bare.match(run) ?? []).map(spacedWords);

/** The characters of each run of an unspaced script. */
function unspacedRuns(folded: string): string[][] {
  return Array.from(folded.matchAll(UNSPACED_RUNS), ([run]) => Array.from(run));
}

/** Where words cannot be told apart, each two neighbouring characters stand for one. */
function pairs(run: string[]): string[] {
  return run.length === 1 ? run : run.slice(1).map((character, index) => `${run[index]}${character}`);
}

/** For each word of a query, the spellings of which a name must have one. It may be joined to its neighbour. */
function wantedWords(text: string): string[][] {
  const folded = fold(text);
  const bare = folded.replaceAll("'", '');
  const [words, runs] = [spacedWords(bare), runsIn(bare)];
  const spelt = words.map((word, index) => {
    const joined = [words.slice(Math.max(0, index - 1), index + 1), words.slice(index, index + 2)];
    const numbering = word.replace(/^ep?(?=\d+$)/, '').replace(/^(\d\d?)x(\d\d)$/, 's$1e$2');
    const others = [...joined, ...runs.filter((run) => run.includes(word))].map((run) => run.join(''));
    return spellings([word, numbering, ...others]);
  });
  // Clients take a title to be the same without its "the", and some names leave it out.
  const needed = words.every((word) => word === 'the') ? spelt : spelt.filter(([word]) => word !== 'the');
  return [
    ...needed,
    ...unspacedRuns(folded)
      .flatMap(pairs)
      .map((pair) => [pair]),
  ];
}

export interface Query {
  /** A name must have one spelling from each. */
  wanted: string[][];
  /** A name must not have all the words of any of these. */
  excluded: string[][];
}

/** Whether it is more than blanks and excluded words. */
export const asksForWords = (query: string): boolean => query.replace(EXCLUDED, '').trim() !== '';

export function readQuery(query: string): Query {
  const excluded = Array.from(query.matchAll(EXCLUDED), ([, phrase]) => wantedWords(phrase!).map(([word]) => word!));
  return { wanted: wantedWords(query.replace(EXCLUDED, ' ')), excluded: excluded.filter((words) => words.length > 0) };
}

/** The words of a text as they stand. */
export function plainWords(text: string): string[] {
  const folded = fold(text);
  return distinct([...spacedWords(folded).map(plainWord), ...unspacedRuns(folded).flatMap(pairs)]);
}

/** Neighbours that a client may send as one word: any in the title, and later those that an apostrophe parted. */
function joinedWords(words: string[]): string[] {
  const end = words.findIndex((word, index) => index > 0 && AFTER_TITLE.test(word));
  const titleLength = Math.min(end < 0 ? words.length : end, MAX_TITLE_WORDS);
  return words.slice(1).flatMap((word, index) => {
    const isJoined = index + 1 < titleLength || CLITIC.test(word) || CLITIC.test(words[index]!);
    return isJoined && !/^\d+$/.test(words[index]! + word) ? [words[index]! + word] : [];
  });
}

/** The words that a name is found by: its own, and the other ways in which a client may write them. */
export function nameWords(name: string): string[] {
  const folded = fold(name);
  const bare = folded.replaceAll("'", '');
  const words = spacedWords(bare);
  const pieces = words.flatMap((word) => NUMBER_WITHIN.exec(word)?.slice(1).filter(Boolean) ?? []);
  const runs = runsIn(bare).map((run) => run.join(''));
  return distinct([
    ...spellings([...words, ...spacedWords(folded), ...pieces, ...runs, ...joinedWords(words)]),
    // As Lidarr asks for them.
    ...(/\bvarious.artists/.test(bare) ? ['va'] : []),
    ...unspacedRuns(folded).flatMap((run) => [...pairs(run), ...run]),
  ]);
}
