/**
 * What it costs, in bits (one hex digit each), for a letter to follow the row's letter. Columns run from a to z.
 * Counted over words of twelve languages in Latin script, English weighing most.
 */
const PAIR_BITS = [
  '6554975657534385a343567867', // a
  '3678288936838748b4574a9a6a', // b
  '3a693ab247459939a5745bbc76', // c
  '3796288828867737c557487a77', // d
  '66546657585452868234767677', // e
  '388634782b948837b4554c9b79', // f
  '388729553a657448c3464a8a89', // g
  '2896299937656539b564497c7a', // h
  '46454658765452468534859886', // i
  '2896278949577538c848388c97', // j
  '288839863b558638c544487c79', // k
  '3785277828736638b85547ab59', // l
  '2487288a3c865644c86749998a', // m
  '3753363737677548a843578a57', // n
  '76556757575442659345555987', // o
  '397737864c848934a3554a9b8b', // p
  '4bb87ccc6cc5b97987781b8ccc', // q
  '3665276738665637a644577c66', // r
  '47483775394677458742477c67', // s
  '387828962a768748c455488b57', // t
  '4555466857544365b334678877', // u
  '2889188a2ca79739c66858ca8c', // v
  '297729863c87a547c5586c8a48', // w
  '364637773a7777538762588669', // x
  '3646476746653443c544685b67', // y
  '2777297738766547a876495c45', // z
  '44445556574545548434556976', // start of a word
].flatMap((row) => Array.from(row, (digit) => parseInt(digit, 16)));

const LETTERS = 26;
const DIGITS = 10;
const WORD_START = 26;

const LOWER = 0;
const UPPER = 1;
const DIGIT = 2;
const NOTHING = 3;

/** What it costs, in bits, for one kind of character to follow another. People change kind rarely, generators often. */
const CHANGE_BITS = [
  // to lower, upper, digit
  [0.2, 3.5, 4], // from lower
  [0.7, 1.5, 5], // from upper
  [5, 4, 0.2], // from digit
  [1, 1, 3], // from nothing
] as const;
/** After two capitals the word is in capitals, and likely to stay so. */
const CHANGE_BITS_IN_CAPITALS = [5, 0.2, 4] as const;

type CharacterKind = typeof LOWER | typeof UPPER | typeof DIGIT;

const kindOf = (code: number): CharacterKind => (code >= 0x61 ? LOWER : code >= 0x41 ? UPPER : DIGIT);

/** The bits that a generator spends on each character of `run`, if it draws from only the kinds that occur in it. */
export function bitsPerCharacter(run: string): number {
  if (/^(?:[\da-f]+|[\dA-F]+)$/.test(run) && /\D/.test(run)) return 4;
  return Math.log2(
    (/[a-z]/.test(run) ? LETTERS : 0) + (/[A-Z]/.test(run) ? LETTERS : 0) + (/\d/.test(run) ? DIGITS : 0),
  );
}

/**
 * How much likelier a person is than a generator to write `run` (ASCII letters and digits), in bits.
 * It is a likelihood ratio, so at most about one random string in 2^n scores above n.
 */
export function wordlikeness(run: string): number {
  let bits = 0;
  // A run of one kind is held against a generator of that kind, so neither pays for the choice.
  let kindBits = 0;
  let kindChanges = false;
  let previousKind: CharacterKind | typeof NOTHING = NOTHING;
  let previousLetter = WORD_START;
  let capitals = 0;
  for (let i = 0; i < run.length; i++) {
    const code = run.charCodeAt(i);
    const kind = kindOf(code);
    kindChanges ||= i > 0 && kind !== previousKind;
    kindBits += (capitals >= 2 ? CHANGE_BITS_IN_CAPITALS : CHANGE_BITS[previousKind])[kind];
    if (kind === DIGIT) {
      bits += Math.log2(DIGITS);
      previousLetter = WORD_START;
    } else {
      if (kind === UPPER && previousKind === LOWER) previousLetter = WORD_START;
      const letter = (code | 0x20) - 0x61;
      bits += PAIR_BITS[previousLetter * LETTERS + letter] ?? 0;
      previousLetter = letter;
    }
    capitals = kind === UPPER ? capitals + 1 : 0;
    previousKind = kind;
  }
  return run.length * bitsPerCharacter(run) - bits - (kindChanges ? kindBits : 0);
}
