import { rememberLast } from '../remembering.ts';
import { withoutAdverts } from './adverts.ts';
import { EXTENSIONS } from './extensions.ts';
import { titleOf } from './files.ts';
import { tidy } from './punctuation.ts';
import { isPlaceholder } from './readable.ts';

const UNIT = String.raw`(?:[kmgt]i?b(?:ytes?)?|bytes?)`;
const AMOUNT = String.raw`(?<![\p{L}\d.,])\d{1,15}(?:[.,]\d{1,3}){0,3}`;
/** Where only a title has stood so far, a round size without a space is part of it: `Phone 64GB`. */
const SIZE_IN_TITLE = new RegExp(String.raw`${AMOUNT}(?: |(?<=[.,]\d{1,3})|(?=k|by))${UNIT}(?![\p{L}\d])`, 'giu');
export const SIZE = new RegExp(String.raw`${AMOUNT} ?(?:${UNIT}|b(?= *(?:$|[\n\t)\]>-]|yenc)))(?![\p{L}\d])`, 'giu');
const HAS_WORD = /[\p{L}\p{N}]/u;
const YENC = /(?<![a-z])yenc(?![a-z])/gi;
/** What else some tools say of each file, behind its name: `48.2M`, `4 blocks`, a checksum, the time. */
const FILE_FACTS =
  /(?<![\w.,])(?:\d[\d.,]{0,14} ?(?:[KMG]|[KMG]o|[Bb]locks?)|(?:CRC|crc)(?:32)?[:= ]{0,2}[\da-fA-F]{8}|\d\d:\d\d:\d\d)(?!\w)/g;
/** Behind the file name, a number on its own is the file's size, and a second counter repeats the first. */
const TRAILING_NUMBERS = /(?<=(?:^|[\n\t])[ [(-]{0,6})\d{1,15}(?=[ \])-]{0,6}(?:$|\n))|[[(]\d{1,9}\/\d{1,9}[\])]?/g;

/** What sets a label's fields apart: a cut, `]-[`, `)(`, runs of angle brackets, `.:` and `:.`, `||`, `^^`. */
const FIELD_BREAK =
  /[\n\t"<>]|(?<=\])(?: ?-{1,3} ?| - {1,3})(?=[[(])|(?<=\)) ?- ?(?=\[)|\){2,}\(+|\({3}|\){3}|\.:|:\.|::|\|\||\^\^/;
/** One word behind the file name, or `by Somebody`, is the poster's signature. With a digit it may be an id. */
const SIGNATURE = /^(?:by[ _][^\d]*|[^\d .]{1,15})$/i;

/** A file name in a label changes from file to file; its stem does not. `Album.FLAC` is no file name. */
function withoutSuffixes(word: string): string {
  const extension = word.slice(word.lastIndexOf('.') + 1);
  const isFileName = EXTENSIONS.has(extension) || /\.(?:PAR2|RAR|r\d\d|(?:7z|zip|mkv|avi|mp4)\.\d{3})$/.test(word);
  return isFileName ? titleOf(word) : word;
}

function fieldsOf(text: string): string[] {
  if (!HAS_WORD.test(text)) return [];
  return withoutAdverts(text)
    .split(FIELD_BREAK)
    .map((field) => tidy(field).split(/\s+/).map(withoutSuffixes).join(' ').trim())
    .filter((field) => !isPlaceholder(field));
}

/**
 * The fields of a label, from a subject whose counters (each a newline) and file name (a tab) are cut.
 * Sizes, "yEnc", adverts, signatures and placeholders are left out.
 */
export const labelFields = rememberLast((text): readonly string[] => {
  const marked = text.replace(YENC, '\n');
  if (!HAS_WORD.test(marked)) return [];
  const firstCut = marked.search(/[\n\t]|$/);
  const rest = marked.slice(0, firstCut).replace(SIZE_IN_TITLE, '\n') + marked.slice(firstCut).replace(SIZE, '\n');
  // Without a file name, the tail is what has no letters behind the last cuts.
  const tailStart = rest.includes('\t')
    ? rest.indexOf('\t')
    : rest.search(/(?<=[\p{L}\p{N}][^]{0,40})\n\P{L}{0,40}$|$/u);
  const tail = fieldsOf(rest.slice(tailStart).replace(FILE_FACTS, '\n').replace(TRAILING_NUMBERS, '\n'));
  return [...fieldsOf(rest.slice(0, tailStart)), ...tail.filter((field) => !SIGNATURE.test(field))];
});
