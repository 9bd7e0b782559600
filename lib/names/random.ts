import { sumOf } from '../lists.ts';
import { rememberLast } from '../remembering.ts';
import { bitsPerCharacter, wordlikeness } from './letter-odds.ts';
import { MAX_FILE_NAME_LENGTH } from './limits.ts';
import { hasFullVideoMarks, isTag } from './tags.ts';

/** Below this length letter statistics say little, and abbreviations abound. */
const LONG_RUN = 8;
/** Dates and catalogue numbers have up to eight digits. */
const LONG_NUMBER = 9;
/** Chance does not repeat this many bits among the posts of a few days. */
const UNIQUE_BITS = 64;

/** A run that scores below this is noise, and one between this and its bar is doubtful. Real words rarely get so low. */
const NOISE_BITS = -5;
/** The bar rises with each character beyond these, since a long word has more chances to prove itself. */
const FREE_CHARACTERS = 7;
const BAR_PER_CHARACTER = { mixedCase: 1.5, oneCase: 0.3 };
/** Random strings practically never get this far, while `SeveralWordsRunTogether` do. */
const HIGHEST_BAR = 18;
/** Nearly every base62 string has a digit ahead of a letter, and few titles in mixed case do. */
const INNER_DIGIT_BITS = 6;

const RUNS = /[\p{L}\p{M}\p{N}]+/gu;
const NOT_ASCII = /[^ -~]/;
const DIGITS = /^\d+$/;
const HEX = /^(?:[\da-f]+|[\dA-F]+)$/;
const ACRONYM = /^[A-Z]{2,4}$/;
const WITH_EPISODE = /^[a-z]+s\d\de\d\d$/i;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** `a1b2`, `7x9q`: three changes between letters and digits. */
const CHURN = /[a-z]\d+[a-z]+\d|\d[a-z]+\d+[a-z]/i;
/** What base64 and its kin are made of. Their dashes and underscores do not separate words. */
const ONE_TOKEN = /^[\w+/=-]+$/;

type Look = 'word' | 'doubtful' | 'noise' | 'number';

function barFor(run: string): number {
  const isMixed = /[a-z]/.test(run) && /[A-Z]/.test(run) && !/^[A-Z][a-z]+\d*$/.test(run);
  const perCharacter = isMixed ? BAR_PER_CHARACTER.mixedCase : BAR_PER_CHARACTER.oneCase;
  const surcharge = isMixed && /\d[a-z]/i.test(run) ? INNER_DIGIT_BITS : 0;
  return Math.min((run.length - FREE_CHARACTERS) * perCharacter, HIGHEST_BAR) + surcharge;
}

const judge = rememberLast((run): Look => {
  if (DIGITS.test(run)) return run.length >= LONG_NUMBER ? 'noise' : 'number';
  if (run.length >= LONG_RUN && HEX.test(run)) return 'noise';
  if (NOT_ASCII.test(run) || isTag(run) || ACRONYM.test(run) || WITH_EPISODE.test(run)) return 'word';
  if (run.length < LONG_RUN) {
    if (CHURN.test(run)) return 'noise';
    // Odd case alone is a style: `AnDrOiD`.
    return wordlikeness(/\d/.test(run) ? run : run.toLowerCase()) >= NOISE_BITS ? 'word' : 'doubtful';
  }
  const bits = wordlikeness(run);
  if (bits >= barFor(run)) return 'word';
  return bits < NOISE_BITS ? 'noise' : 'doubtful';
});

/** The runs of letters and digits in `name`. A UUID is one. */
export function runsOf(name: string): string[] {
  const judged = name.slice(0, MAX_FILE_NAME_LENGTH);
  return (judged.includes('-') ? judged.replace(UUID, (uuid) => uuid.replaceAll('-', '')) : judged).match(RUNS) ?? [];
}

/** `xQ3-kTba_Re9Lw`: the short runs could pass one by one, but not together. */
function isBrokenNoise(name: string, runs: string[]): boolean {
  if (runs.length < 2 || !ONE_TOKEN.test(name)) return false;
  const erratic = runs.filter((run) => /[a-z\d][A-Z]|[A-Z]{2}[a-z]/.test(run) && !isTag(run));
  const length = erratic.join('').length;
  if (length < LONG_RUN || 2 * length < runs.join('').length) return false;
  return erratic.reduce((bits, run) => bits + wordlikeness(run), 0) < Math.min(length - FREE_CHARACTERS, HIGHEST_BAR);
}

/** Whether a generator made most of `name`. A title with a hash beside it is not random. */
export const isRandom = rememberLast((name): boolean => {
  const runs = runsOf(name);
  const characters = { word: 0, doubtful: 0, noise: 0, number: 0 };
  for (const run of runs) characters[judge(run)] += run.length;
  const { word, doubtful, noise } = characters;
  if (noise > 0 && noise >= word) return true;
  // Generators use no spaces, and seldom many separators.
  if (name.includes(' ') || runs.length > 3) return isBrokenNoise(name, runs);
  return noise + doubtful > 2 * word || isBrokenNoise(name, runs);
});

function entropyOf(run: string): number {
  const look = judge(run);
  // A doubtful run of plain letters may be words run together.
  const isNoise = look === 'noise' || (look === 'doubtful' && !/^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(run));
  return isNoise ? run.length * bitsPerCharacter(run) : 0;
}

/** Whether `name` is random, and so long that two uploads cannot share it by chance. */
export const isUnique = rememberLast(
  (name): boolean => isRandom(name) && sumOf(runsOf(name), entropyOf) >= UNIQUE_BITS,
);

/** An id, or initials run together with numbers. `Fahrenheit451` is a word with a number. */
const CODE_RUN = /^\d{5,}$|^(?![A-Za-z][a-z]{3,}\d+$)(?=.*[A-Za-z])(?=(?:.*\d){3})/;

/** No code has fewer in one run. Most names fail this, which is quick to tell. */
const THREE_DIGITS = /\d[a-z]*\d[a-z]*\d/i;

/** Whether a third of `name` is a code that only its poster can read: `190402-Tin0102720`. */
export function isCoded(name: string): boolean {
  if (!THREE_DIGITS.test(name) || hasFullVideoMarks(name)) return false;
  const runs = runsOf(name).filter((run) => !isTag(run));
  const code = runs.filter((run) => !NOT_ASCII.test(run) && CODE_RUN.test(run)).join('');
  return code !== '' && 3 * code.length >= runs.join('').length;
}
