import { EXTENSIONS } from './extensions.ts';
import { hasExtension, titleOf } from './files.ts';
import { isPlaceholder } from './readable.ts';

const UNIT = String.raw`(?:[kmgt]i?b(?:ytes?)?|bytes?)`;
const AMOUNT = String.raw`(?<![\p{L}\d.,])\d{1,15}(?:[.,]\d{1,3}){0,3}`;
/** Where only a title has stood so far, a round size without a space is part of it: `Phone 64GB`. */
const SIZE_IN_TITLE = new RegExp(String.raw`${AMOUNT}(?: |(?<=[.,]\d{1,3})|(?=k|by))${UNIT}(?![\p{L}\d])`, 'giu');
export const SIZE = new RegExp(String.raw`${AMOUNT} ?(?:${UNIT}|b(?= *(?:$|[\n\t)\]>-]|yenc)))(?![\p{L}\d])`, 'giu');
const YENC = /(?<![a-z])yenc(?![a-z])/gi;
/** Behind the file name, a number on its own is the file's size, and a second counter repeats the first. */
const TRAILING_NUMBERS = /(?<=(?:^|[\n\t])[ [(-]{0,6})\d{1,15}(?=[ \])-]{0,6}(?:$|\n))|[[(]\d{1,9}\/\d{1,9}[\])]?/g;

const SITE = String.raw`(?:https?://[\w./-]{1,60}|www\.[\w.-]{1,60}|[\w-]{1,40}(?:\.[a-z-]{1,20})?\.(?:com|net|org|info|biz|eu|ws|tk|pw|cz|ru|io|cc)(?![\w.]))`;
const CREDIT = String.raw`(?:[Ss]ponsored|[Pp]owered) by|[Pp]artner (?:of|von)`;

/** What advertises a site or a channel, and is the same on all its uploads. */
const ADVERTS = [
  // <Sponsored by Somebody>
  String.raw`(?<=[<[(:] ?)(?:${CREDIT}) [^<>[\]()\n\t]{1,40}`,
  // www.example.org, partner of example.org
  String.raw`(?<![\w.])(?:(?:${CREDIT}) )?${SITE}`,
  // #a.b.example@SomeNet, alt.binaries.example, [#channel]
  String.raw`(?<![\w.])#?(?:a\.b|alt\.binaries)\.[\w.@-]{1,60}|#[\w./-]{1,40}@\w{1,20}|(?<![\w.])\w{1,20}@\w{0,20}[Nn][Ee][Tt]\b|(?<=\[ ?)#[a-z][\w./-]{1,40}`,
];
const ADVERT = new RegExp(ADVERTS.join('|'), 'g');

export const withoutAdverts = (text: string): string => text.replace(ADVERT, '\n');

/** What sets a label's fields apart: a cut, `]-[`, `)(`, runs of angle brackets, `.:` and `:.`, `||`, `^^`. */
const FIELD_BREAK =
  /[\n\t"<>]|(?<=\])(?: ?-{1,3} ?| - {1,3})(?=[[(])|(?<=\)) ?- ?(?=\[)|\){2,}\(+|\({3}|\){3}|\.:|:\.|::|\|\||\^\^/;
const LEFT_JUNK = ' -=:,;|~*_+!.)]}';
const RIGHT_JUNK = ' -=:,;|~*_([{';
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', "'": "'" };

/** Where the bracket that opens `text` closes, or -1. */
function closingOf(text: string): number {
  const [opener, closer] = [text.charAt(0), CLOSERS[text.charAt(0)]];
  if (opener === closer) return text.endsWith(closer) ? text.length - 1 : 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === opener) depth++;
    else if (text[at] === closer && --depth === 0) return at;
  }
  return -1;
}

/** Labels nest no deeper than `(((Title)))`. */
const MAX_WRAPPINGS = 4;

/** `text` without the punctuation at its ends, and without brackets that wrap it or were left open. */
export function tidy(text: string): string {
  for (let round = 0; round <= MAX_WRAPPINGS; round++) {
    let [start, end] = [0, text.length];
    while (start < end && LEFT_JUNK.includes(text.charAt(start))) start++;
    while (start < end && RIGHT_JUNK.includes(text.charAt(end - 1))) end--;
    text = text.slice(start, end);
    const closing = text.charAt(0) in CLOSERS ? closingOf(text) : 0;
    if (closing === -1) text = text.slice(1);
    else if (closing > 0 && closing === text.length - 1) text = text.slice(1, -1);
    else if ((text.endsWith(')') && !text.includes('(')) || (text.endsWith(']') && !text.includes('[')))
      text = text.slice(0, -1);
    else break;
  }
  return text;
}

/** A label that is a file name changes from file to file; its stem does not. */
function withoutSuffixes(field: string): string {
  const extension = field.slice(field.lastIndexOf('.') + 1);
  const isFileName = EXTENSIONS.has(extension) || /\.(?:PAR2|RAR|r\d\d|(?:7z|zip|mkv|avi|mp4)\.\d{3})$/.test(field);
  return isFileName && hasExtension(field) ? titleOf(field) : field;
}

/**
 * The fields of a label, from a subject whose counters (each a newline) and file name (a tab) are cut.
 * Sizes, "yEnc", adverts and placeholders are left out.
 */
export function labelFields(text: string): string[] {
  const marked = text.replace(YENC, '\n');
  if (!/[\p{L}\p{N}]/u.test(marked)) return [];
  const firstCut = (marked + '\n').search(/[\n\t]/);
  const rest = marked.slice(0, firstCut).replace(SIZE_IN_TITLE, '\n') + marked.slice(firstCut).replace(SIZE, '\n');
  const behindName = rest.includes('\t') ? rest.indexOf('\t') : rest.search(/\n[^\p{L}]{0,40}$|$/u);
  return (rest.slice(0, behindName) + rest.slice(behindName).replace(TRAILING_NUMBERS, '\n'))
    .replace(ADVERT, '\n')
    .split(FIELD_BREAK)
    .map((field) => withoutSuffixes(tidy(field)))
    .filter((field) => field !== '' && !isPlaceholder(field));
}
