import { isTag } from './tags.ts';
import { bitsPerCharacter, wordlikeness } from './wordlike.ts';

/** A name is judged by its start; no file system allows a longer one. */
const MAX_JUDGED_LENGTH = 255;
/** Below this length letter statistics say little, and abbreviations abound. */
const LONG_RUN = 8;
/** Dates and catalogue numbers have up to eight digits. */
const LONG_NUMBER = 9;
/** Chance does not repeat this many bits among the posts of a few days. */
const UNIQUE_BITS = 64;
/** Two ordinary words' worth of evidence, per character beyond a short word, keeps long random strings from passing. */
const MIXED_CASE_BITS_PER_CHARACTER = 1.25;
const MAX_MIXED_CASE_BITS = 18;
const ONE_CASE_BITS_PER_CHARACTER = 0.35;
const FREE_CHARACTERS = 6;
/** `xkqzv` scores below this; most acronyms and all words above. */
const MIN_SHORT_RUN_BITS = -7;

const RUNS = /[\p{L}\p{M}\p{N}]+/gu;
const NOT_ASCII = /[^ -~]/;
const DIGITS = /^\d+$/;
const HEX = /^(?:[\da-f]+|[\dA-F]+)$/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** `a1b2`, `7x9q`: three changes between letters and digits. */
const CHURN = /[a-z]\d+[a-z]+\d|\d[a-z]+\d+[a-z]/i;

/** What containers, discs and cameras call their files, with any numbers: `video`, `VTS_01_1`, `archive.7z`. */
const PACKAGING = new Set(
  `archive audio backup bdmv bin block certificate chunk clipinf content cover data default disc disk download dsc dump
   dvd eboot file film folder image img index install iso main media movie movieobject new noname out output package
   part payload playlist readme sample setup stream subs temp title tmp track ts unnamed untitled upload video vol
   volume vts cd rar zip`.split(/\s+/),
);

/** What posters and their programs write when they have nothing to say. */
const PLACEHOLDERS = new Set(
  `abc xyz as attn binaries binary by comment complete description enjoy files fill for full here info misc
   miscellaneous my na name nfo no none null nzb obfuscated par pars per please post posted posting private re release
   repost reposted req request requested reup reupload sfv stuff subject test testing undefined unknown various yenc`.split(
    /\s+/,
  ),
);

type Verdict = 'word' | 'noise' | 'doubtful' | 'number' | 'tag';

function bitsToBeAWord(run: string): number {
  const beyondShort = run.length - FREE_CHARACTERS;
  // A leading capital aside, one case leaves only the letter pairs to go by, and they yield less.
  if (!/[a-z]/.test(run) || !/.[A-Z]/.test(run)) return beyondShort * ONE_CASE_BITS_PER_CHARACTER;
  return Math.min(beyondShort * MIXED_CASE_BITS_PER_CHARACTER, MAX_MIXED_CASE_BITS);
}

function judgeRun(run: string): Verdict {
  if (DIGITS.test(run)) return run.length >= LONG_NUMBER ? 'noise' : 'number';
  if (run.length >= LONG_RUN && HEX.test(run)) return 'noise';
  if (NOT_ASCII.test(run)) return 'word';
  if (isTag(run)) return 'tag';
  if (run.length < LONG_RUN) {
    if (CHURN.test(run)) return 'noise';
    return wordlikeness(run.toLowerCase()) >= MIN_SHORT_RUN_BITS ? 'word' : 'doubtful';
  }
  const bits = wordlikeness(run);
  if (bits >= bitsToBeAWord(run)) return 'word';
  return bits < 0 ? 'noise' : 'doubtful';
}

function runsOf(name: string): string[] {
  const judged = name.slice(0, MAX_JUDGED_LENGTH);
  return (judged.includes('-') ? judged.replace(UUID, (uuid) => uuid.replaceAll('-', '')) : judged).match(RUNS) ?? [];
}

function areRandom(runs: string[]): boolean {
  const characters = { word: 0, noise: 0, doubtful: 0, number: 0, tag: 0 };
  for (const run of runs) characters[judgeRun(run)] += run.length;
  const meant = characters.word + characters.tag;
  if (meant === 0) return characters.noise + characters.doubtful > 0;
  return characters.noise >= meant || characters.noise + characters.doubtful >= 3 * meant;
}

function isFiller(run: string): boolean {
  const word = run.toLowerCase().replace(/(?<!\d)\d+$/, '');
  return PACKAGING.has(word) || PLACEHOLDERS.has(run.toLowerCase()) || word === 'par';
}

/** Whether a generator made most of `name`. A title with a hash beside it is not random. */
export function isRandom(name: string): boolean {
  return areRandom(runsOf(name));
}

/** Whether `name` is random, and so long that two uploads cannot share it by chance. */
export function isUnique(name: string): boolean {
  const runs = runsOf(name);
  const noise = runs.filter((run) => judgeRun(run) === 'noise');
  return noise.reduce((bits, run) => bits + run.length * bitsPerCharacter(run), 0) >= UNIQUE_BITS && areRandom(runs);
}

/** Whether `label` has only words that say nothing: `Description`, `By req:`, `????`. A number may be an id, and counts. */
export function isPlaceholder(label: string): boolean {
  return runsOf(label).every((run) => PLACEHOLDERS.has(run.toLowerCase()) || PACKAGING.has(run.toLowerCase()));
}

/** Whether a person could search for `name`, in any script: it is neither random nor packaging nor a placeholder. */
export function isReadable(name: string): boolean {
  const runs = runsOf(name);
  if (areRandom(runs)) return false;
  const own = runs.filter((run) => !isTag(run) && !DIGITS.test(run));
  const telling = own.filter((run) => !isFiller(run)).join('');
  if (telling.length > 1 || NOT_ASCII.test(telling)) return true;
  // Common words and numbers make a title too, once a year or a quality follows: `The.Post.2017`, `300.1080p`.
  const [first = '', ...rest] = runs;
  return !isTag(first) && !first.startsWith('0') && !PACKAGING.has(first.toLowerCase())
    ? rest.some((run) => QUALIFIER.test(run))
    : !isTag(first) && rest.filter((run) => QUALIFIER.test(run)).length > 1;
}

const QUALIFIER = /^(?:(?:19|20)\d\d|\d{3,4}[pi]|s\d+e\d+)$/i;

export const NAME_SHAPES = ['hex', 'mixed', 'digits', 'dashed', 'other'] as const;

function shapeOf(key: string): (typeof NAME_SHAPES)[number] {
  if (DIGITS.test(key)) return 'digits';
  if (HEX.test(key)) return 'hex';
  if (/^[a-z\d]+$/i.test(key)) return /\d/.test(key) || (/[a-z]/.test(key) && /[A-Z]/.test(key)) ? 'mixed' : 'other';
  return /^[a-z\d][a-z\d-]*$/i.test(key) ? 'dashed' : 'other';
}

/** What kind of generator made `key`, as an index into NAME_SHAPES. */
export function nameShape(key: string): number {
  return NAME_SHAPES.indexOf(shapeOf(key));
}
