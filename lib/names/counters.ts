/** `(part/parts)`, and where it stands in the subject: from `start` up to, not including, `end`. */
export interface PartCounter {
  start: number;
  end: number;
  part: number;
  parts: number;
}

export interface FileCounter {
  start: number;
  end: number;
  index: number;
  total: number;
}

/** How far from the subject's end the part counter may close. */
const MAX_TRAILER_LENGTH = 256;
/** Nine digits fit a 32-bit column. */
const MAX_DIGITS = 9;

const QUOTE = 0x22;
const CURLY_QUOTE = 0x201d;
const OPEN_ROUND = 0x28;
const CLOSE_ROUND = 0x29;
const SLASH = 0x2f;
const ZERO = 0x30;
const NINE = 0x39;
const OPEN_SQUARE = 0x5b;
const CLOSE_SQUARE = 0x5d;

function startOfDigits(text: string, end: number): number {
  let start = end;
  while (start > 0 && end - start < MAX_DIGITS) {
    const code = text.charCodeAt(start - 1);
    if (code < ZERO || code > NINE) break;
    start--;
  }
  return start;
}

function numberAt(text: string, start: number, end: number): number {
  let value = 0;
  for (let i = start; i < end; i++) value = value * 10 + text.charCodeAt(i) - ZERO;
  return value;
}

function counterClosingAt(subject: string, close: number, opener: number): PartCounter | null {
  const slash = startOfDigits(subject, close) - 1;
  if (slash === close - 1 || subject.charCodeAt(slash) !== SLASH) return null;
  const start = startOfDigits(subject, slash) - 1;
  if (start === slash - 1 || subject.charCodeAt(start) !== opener) return null;
  return {
    start,
    end: close + 1,
    part: numberAt(subject, start + 1, slash),
    parts: numberAt(subject, slash + 1, close),
  };
}

/** `yEnc (1 of 9)`, `yEnc ( 1/9 )`, `yEnc 500000 [1/9]`. Unread, each such article would pass for a whole file. */
const LOOSE_COUNTER = /(?<=yEnc (?:\d{1,15} )?)[[(] ?(\d{1,9})(?: ?\/ ?| of )(\d{1,9}) ?[\])]$/;

function looseCounter(subject: string): PartCounter | null {
  const last = subject.charCodeAt(subject.length - 1);
  const found = last === CLOSE_ROUND || last === CLOSE_SQUARE ? LOOSE_COUNTER.exec(subject) : null;
  return found && { start: found.index, end: subject.length, part: Number(found[1]), parts: Number(found[2]) };
}

/**
 * The last `(p/P)` of a subject, or `[p/P]` right after "yEnc". The numbers are as written: either may be 0, and the
 * part may exceed the total. This runs on every header, hence no regular expression for the usual forms.
 */
export function findPartCounter(subject: string): PartCounter | null {
  let quoteFollows = false;
  // In `(01/10) "x.nfo" yEnc`, a file of one article, the counter counts files. Not so if `[n/N]` precedes it.
  let aheadOfName: PartCounter | null = null;
  const limit = Math.max(0, subject.length - MAX_TRAILER_LENGTH);
  for (let at = subject.length - 1; at >= limit; at--) {
    const code = subject.charCodeAt(at);
    if (code === QUOTE || code === CURLY_QUOTE) quoteFollows = true;
    if (code !== CLOSE_ROUND && code !== CLOSE_SQUARE) continue;
    const counter = counterClosingAt(subject, at, code === CLOSE_ROUND ? OPEN_ROUND : OPEN_SQUARE);
    if (counter === null) continue;
    if ((code === CLOSE_ROUND && !quoteFollows) || subject.endsWith('yEnc ', counter.start)) return counter;
    if (code === CLOSE_ROUND) aheadOfName ??= counter;
    else if (aheadOfName !== null) return aheadOfName;
  }
  return looseCounter(subject);
}

const NUMBER = String.raw`(\d{1,${MAX_DIGITS}})`;
/** What may stand around a counter that has no brackets. */
const EDGE = String.raw`[\t\n<>()[\]:]`;

/** With a dash, these are a range or a sound format: `Episodes (01-12)`, `(24-96)`. */
const NO_RANGE = String.raw`(?<!\b(?:ep|eps|episodes?|folgen?|seasons?|s\d{1,2}|vols?|volumes?|dis[ck]s?|cds?|chapters?|books?|issues?|tracks?)\.?[ -]{0,3})(?![[(](?:24-(?:44|48|88|96|176|192)|16-4[48])[\])])`;

/** The ways to write a file counter, the least ambiguous first. */
const FILE_COUNTERS = [
  // [03/20], (03/20], [ 3 | 20 ], File [03/20], {3/20}, [3\20]
  String.raw`(?:\bfile )?[[({【（] {0,2}${NUMBER} ?[/|\\／] ?${NUMBER} {0,2}[\])}】）]`,
  // File 03 of 20
  String.raw`\b(?:file|datei|fichier|bestand) ${NUMBER}(?: of | von | de | van |/)${NUMBER}\b`,
  // [3 of 20], [3 of 20 - 64 kb]
  String.raw`[[(] ?${NUMBER}(?:[ _.]?(?:of|von|de|van|sur|di|av|af)[ _.]?)${NUMBER}(?: - \d{1,9} ?[km]b)? ?[\])]`,
  // - 3/20 -, "x.rar" 3 of 20
  String.raw`(?<=(?:^|${EDGE}| -|^-) {0,3})${NUMBER}(?:/| of )${NUMBER}(?= {0,3}(?:$|${EDGE}|- |yenc)| )`,
  // Title 03/20 "x.rar", [03/20 Title: a padded or closed counter is no date or fraction
  String.raw`(?<![\d/])(?=0|\d{1,4}/\d{1,4}(?:\]|[ -]{0,3}\t))${NUMBER}/${NUMBER}(?![\d/])\]?`,
  // (03-20) "x.rar", [3_20]: at the start or beside the name, and short of a year
  String.raw`(?=[[(]\d)${NO_RANGE}(?<=(?:^|\t)[ -]{0,3}|(?=.[\d _~–-]{3,9}[\])][ :-]{0,3}(?:[\d.,]{1,9} ?[kmg]i?b[ -]{0,3})?(?:\t|""|[^\t\n]{1,255}\.\w{2,4}\b[^\t]*$)))[[(](\d{1,3}) ?[-_~–] ?(\d{1,3})[\])]`,
].map((source) => new RegExp(source, 'gi'));

/** What each of those has, and most subjects without a counter lack. */
const HINT = /[[({【（/]|\d (?:of|von|de|van) /i;

/** In `Album (24/96) [1/9] "x"` and `[01/40] Show (1/2)`, which of two counters is likelier to count files. */
function likelihood(text: string, { start, end, total }: FileCounter): number {
  const leads = /^[ -]*$/.test(text.slice(0, start));
  const touchesName = /^[ :-]*\t/.test(text.slice(end)) || /\t[ -]*$/.test(text.slice(0, start));
  // A counter behind "yEnc" repeats the part counter.
  const trails = /yenc/i.test(text.slice(0, start));
  return (trails ? 0 : 8) + (leads || touchesName ? 4 : 0) + (text[start] === '[' ? 2 : 0) + (total >= 10 ? 1 : 0);
}

/** The file counter in a subject from which the part counter (a newline) and the quoted file name (a tab) are cut. */
export function findFileCounter(text: string): FileCounter | null {
  if (!HINT.test(text)) return null;
  for (const form of FILE_COUNTERS) {
    let best: FileCounter | null = null;
    for (let match = form.exec(text); match !== null; match = form.exec(text)) {
      const found = { start: match.index, end: form.lastIndex, index: Number(match[1]), total: Number(match[2]) };
      // Files added later overrun their total, but `24/7` and `(2012/13)` count nothing.
      const mayOverrun = /^[[(]/.test(match[0]) && found.index <= 2 * found.total + 1;
      if (found.index > found.total && !mayOverrun) continue;
      if (best === null || likelihood(text, found) >= likelihood(text, best)) best = found;
    }
    if (best !== null) return best;
  }
  return null;
}

interface CountedFile {
  subject: string;
  about: { fileName: string | null; fileIndex: number | null; fileTotal: number | null };
}

/** `(01-12)` is read as a file counter. It proves to be a range, of episodes or issues, when several files all have it. */
export function shareARange(files: CountedFile[]): boolean {
  const { fileName, fileIndex, fileTotal } = files[0]!.about;
  if (fileIndex === null || files.some(({ about }) => about.fileIndex !== fileIndex)) return false;
  if (files.every(({ about }) => about.fileName === fileName)) return false;
  const range = new RegExp(`[[(]0*${fileIndex} ?[-_~–] ?0*${fileTotal}[\\])]`);
  return files.every(({ subject }) => range.test(subject));
}
