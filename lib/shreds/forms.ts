// The forms that a shred's subject can have.
import { byteClass, endOfClass } from '../formats/fields.ts';
import type { HeaderBytes } from '../formats/overview.ts';
import { HAS_YENC } from '../names/subject.ts';

export interface Form {
  /** The subject with its words and numbers left out, such as `"w" yEnc (p/P)`. */
  name: string;
  /** The subject without its counters, quotes and extension. */
  word: string;
  /** As the subject claims. Both are 0 where it has neither a part counter nor "yEnc". */
  part: number;
  total: number;
  /** Its place in the file counter, or 0. */
  file: number;
}

const LETTER = /[\w+/=$-]/;
const WORD = `${LETTER.source}+`;
const LETTERS = byteClass(LETTER);

/** `"w" yEnc (3/70)`, `[w] - w yEnc (1/70) 50000000`, `[2/9] - "w.bin" yEnc [3/70]`. */
const OPAQUE = new RegExp(
  String.raw`^(?:\[(\d{1,4})/(\d{1,4})\](?: -)? ?|(\[[\w+=$-]+\](?: -)? ?|[\w+=$]+ - ))?` +
    String.raw`(["[]?)(${WORD})(?:\.(\w{1,4}))?["\]]?( yEnc)?(?: (?:\(|(?<=yEnc )\[)(\d{1,9})/(\d{1,9})[)\]])?( \d+)?$`,
);

/** Up to three words of any alphabet. Without brackets they have no counter, and without `?` they encode none. */
const LOOSE_WORDS = /^[!#-'*->@-Z^-~]+(?: (?:- )?[!#-'*->@-Z^-~]+){0,2}$/;

const QUOTES = ['', '"', '['];
/** The usual forms' names are made once. */
const names: string[] = [];

function nameOf(pieces: RegExpExecArray): string {
  const [files, lead, quote, extension] = [pieces[2], pieces[3], pieces[4]!, pieces[6]];
  const [yenc, total, size] = [pieces[7], pieces[9], pieces[10]];
  const kind = (lead ? 1 : 0) + (yenc ? 2 : 0) + (total ? 4 : 0) + (size ? 8 : 0) + 16 * QUOTES.indexOf(quote);
  const name = (names[kind] ??=
    `${lead ? 'w ' : ''}${quote}w${yenc ?? ''}${total ? ' (p/P)' : ''}${size ? ' size' : ''}`);
  const type = extension && (yenc || total) ? ' .ext' : '';
  return files || type ? `${files ? `[f/${Number(files)}] ` : ''}${name}${type}` : name;
}

/** What follows the dot in a subject that has one of these forms, or ''. */
export const extensionIn = (subject: string): string => OPAQUE.exec(subject)?.[6]?.toLowerCase() ?? '';

export const isBareWord = ({ reply, subjectAt, subjectEnd }: HeaderBytes): boolean =>
  subjectEnd > subjectAt && endOfClass(reply, subjectAt, LETTERS) === subjectEnd;

export const bare = (word: string): Form => ({ name: 'w', word, part: 0, total: 0, file: 0 });

export function formOf(subject: string): Form | null {
  const pieces = OPAQUE.exec(subject);
  if (!pieces) return LOOSE_WORDS.test(subject) && !HAS_YENC.test(subject) ? bare(subject) : null;
  const part = pieces[8] ? Number(pieces[8]) : pieces[7] ? 1 : 0;
  return {
    name: nameOf(pieces),
    word: pieces[5]!,
    part,
    // As for an ordinary file, `(1/0)` means one article.
    total: Number(pieces[9] ?? 0) || Math.min(1, part),
    file: pieces[1] ? Number(pieces[1]) : 0,
  };
}
