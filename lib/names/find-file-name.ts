import { EXTENSIONS } from './extensions.ts';
import { hasExtension, stemOf } from './files.ts';
import { isRandom } from './random.ts';
import { hasVideoMark } from './tags.ts';

/** A file name, and the stretch of the subject that it takes with its quotes. */
export interface FoundName {
  start: number;
  end: number;
  name: string;
}

/** The last quoted text that ends in an extension, else the last quoted text. */
export function findQuotedName(text: string): FoundName | null {
  let fallback: FoundName | null = null;
  const first = text.indexOf('"');
  for (let close = text.lastIndexOf('"'); close > first;) {
    let open = text.lastIndexOf('"', close - 1);
    const name = text.slice(open + 1, close).trim();
    if (hasExtension(name)) {
      // A quote with a space behind it closes something inside the name: "Song (12" mix).mp3".
      if (text[open + 1] === ' ' || text[open + 1] === ')') open = first;
      return { start: open, end: close + 1, name: text.slice(open + 1, close).trim() };
    }
    if (name === '') return fallback;
    fallback ??= { start: open, end: close + 1, name };
    close = text.lastIndexOf('"', open - 1);
    if (open === first) break;
  }
  return fallback;
}

const NAME_END = /\.([a-z\d]{2,6})(?=$|[\s\])>"'])/gi;
const NUMBERED_VOLUME = /^(?:[r-z]\d\d|0\d\d)$/;
/** Separators, and tags such as `[ As requested ] ` or `<Enjoy> `. In `[Group] Show - 01.mkv` the tag is in the name. */
const LEAD_IN = /^(?:[\s:"'>\]-]|yenc\b|<{1,4}[^<>]{0,40}>{1,4} |\[ [^[\]]{0,40} \] )*/i;
/** Where the quotes are empty, the name is in the last brackets, whatever its extension. */
const BEFORE_EMPTY_QUOTES = /(?<=\p{L})\](?:-\n)? - ""/u;
const TRACK = / - (?=\d{1,3}(?: ?[-.] ?| )\D)/;

function endOfName(text: string): number | null {
  let end: number | null = null;
  for (const match of text.matchAll(NAME_END)) {
    const extension = match[1] ?? '';
    const follows = /\.(?:7z|zip|rar|mkv|avi|mp4|iso)$/i.test(text.slice(Math.max(0, match.index - 4), match.index));
    if (
      EXTENSIONS.has(extension.toLowerCase()) ||
      NUMBERED_VOLUME.test(extension) ||
      (follows && /^\d+$/.test(extension))
    ) {
      end = match.index + match[0].length;
    }
  }
  return end;
}

/** In `[tag]-[folder/name.mkv]`, where the name that ends at `end` starts. */
function startInBrackets(text: string, end: number): number {
  let depth = 0;
  for (let at = end - 1; at >= 0; at--) {
    if (text[at] === ']') depth++;
    if (text[at] === '/' || text[at] === '\n' || (text[at] === '[' && depth-- === 0)) return at + 1;
  }
  return 0;
}

/** In `Label - name.rar` with no counter between the two, how long the label is. */
function labelLength(stretch: string, counterFollows: boolean): number {
  const dash = stretch.lastIndexOf(' - ');
  if (dash < 0) return 0;
  const last = stemOf(stretch.slice(dash + 3));
  const isOneToken = !last.includes(' ') && (/[a-z][._-]\w/i.test(last) || isRandom(last));
  if (isOneToken) return dash + 3;
  if (stretch.startsWith(`${last} - `)) return last.length + 3;
  // In `Show - 02 (1080p).mkv` the number is an episode's, and the name is all of it.
  const track = counterFollows && !hasVideoMark(last) ? TRACK.exec(stretch) : null;
  return track ? track.index + 3 : 0;
}

/**
 * A file name without quotes, in a subject whose counters are cut (each a newline). It ends at the last known
 * extension, and reaches back to the counter before it.
 */
export function findBareName(text: string, hasFileCounter: boolean): FoundName | null {
  const end = endOfName(text) ?? BEFORE_EMPTY_QUOTES.exec(text)?.index ?? null;
  if (end === null) return null;
  if (text[end] === ']') {
    const start = startInBrackets(text, end);
    return { start, end, name: text.slice(start, end).trim() };
  }
  const cut = Math.max(text.lastIndexOf('\n', end - 1), text.lastIndexOf('\t', end - 1));
  let start = cut + 1;
  start += LEAD_IN.exec(text.slice(start, end))?.[0].length ?? 0;
  const isLabelled = /\p{L}/u.test(text.slice(0, cut + 1));
  if (!isLabelled) start += labelLength(text.slice(start, end), hasFileCounter && cut < 0);
  return { start, end, name: text.slice(start, end).trim() };
}
