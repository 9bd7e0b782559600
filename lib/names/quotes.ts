const ENTITIES: Record<string, string> = { ldquo: '“', rdquo: '”', 8220: '“', 8221: '”' };
const ENTITY = /&#?(ldquo|rdquo|822[01]);/g;
/** Curly quotes in UTF-8, read as Windows-1252 somewhere on their way. */
const MISREAD = /â€(œ)?/g;

const ODD_QUOTE = /[&#'\u0080-\uffff]/;

const OPENERS = /[“„‟«″＂]|(?<=^|\s)[”»]/g;
/** A closing quote ends a file name where it follows an extension, or comes ahead of "yEnc" or the part counter. */
const NAME_CLOSER = /(?<=\.\w{2,4} ?)[”“»«″＂](?=$|[\s([-]|yenc)|[”“»«″＂](?=[ -]*(?:yenc|\n))/gi;
/** Single quotes are apostrophes too, so they count only in a pair around a name with an extension. */
const IN_SINGLE_QUOTES = /(?<=^|\s)['‘]([^\n]{1,255}\.\w{2,4})['’](?=$|\s)/;

const countQuotes = (text: string): number => text.split('"').length - 1;
const putQuote = (text: string, at: number): string => `${text.slice(0, at)}"${text.slice(at + 1)}`;

/** Where the quote that closes at `end` opens, passing over pairs within the name. */
function openerOf(text: string, end: number): number | undefined {
  const openers = [...text.slice(0, end).matchAll(OPENERS)].map(({ index }) => index);
  const closers = [...text.slice(0, end).matchAll(/(?<=\S)[”»]/g)].map(({ index }) => index);
  const after = (places: number[], at: number): number => places.filter((place) => place > at).length;
  return openers.findLast((at) => after(openers, at) >= after(closers, at));
}

/** `text` with straight quotes around its file name, however those were written. Quotes within a title stay. */
export function withStraightQuotes(written: string): string {
  if (!ODD_QUOTE.test(written)) return written;
  let text = written
    .replace(/&?#34;|&quot;/g, '"')
    .replace(ENTITY, (_, name: string) => ENTITIES[name]!)
    .replace(MISREAD, (found, opens: string | undefined, at: number, all: string) => {
      const closes = /\.\w{2,4}$/.test(all.slice(0, at));
      return (opens && '“') ?? (closes ? '”' : found);
    });

  const closer = [...text.matchAll(NAME_CLOSER)].at(-1)?.index;
  if (closer !== undefined && closer > text.lastIndexOf('"') && countQuotes(text) < 2) text = putQuote(text, closer);
  const opener = countQuotes(text) === 1 ? openerOf(text, text.indexOf('"')) : undefined;
  if (opener !== undefined) return putQuote(text, opener);
  return text.includes('"') ? text : text.replace(IN_SINGLE_QUOTES, '"$1"');
}
