/** `{{secret}}`, as downloaders read it. The password may itself start or end with a brace. */
const IN_BRACES = String.raw`(?<!\{)\{\{([^\n]+?)\}\}(?!\})`;
const KEYWORD = String.raw`(?<![a-z\d])password ?= ?`;
const IN_BRACKETS = String.raw`\[ ?${KEYWORD}([^\]\n]+)\]|\( ?${KEYWORD}([^)\n]+)\)|< ?${KEYWORD}([^>\n]+)>`;
/** At the end of a label in brackets, the closing one is the label's. */
const ENDS_BRACKETS = String.raw`${KEYWORD}(?:(?<=\([^()]*)([^\s"()]+)(?=\))|(?<=\[[^[\]]*)([^\s"[\]]+)(?=\]))`;
/** In a name that is no subject, it runs to the end, spaces and all. */
const TO_THE_END = String.raw`${KEYWORD}(?!.*(?: yenc|\d/\d))([^"\n]+)$`;
/** In a subject it is one word, which within a file name ends where the extension begins. */
const ONE_WORD = String.raw`${KEYWORD}([^\s"]+?)(?=(?:(?:\.part\d+|\.vol\d+[+-]\d+|\.7z)?\.\w{2,4})?"|\s|$)`;

const PASSWORD = new RegExp(` ?(?:${[IN_BRACES, IN_BRACKETS, ENDS_BRACKETS, TO_THE_END, ONE_WORD].join('|')})`, 'gi');
const HINT = /\{\{|password/i;

/** Takes `{{secret}}` or `password=secret` out of a subject, a title, or an NZB's file name without its extension. */
export function splitPassword(text: string): { text: string; password: string | null } {
  if (!HINT.test(text)) return { text, password: null };
  const [first] = text.matchAll(PASSWORD);
  if (!first) return { text, password: null };
  return { text: text.replace(PASSWORD, '').trim(), password: first.slice(1).join('').trim() || null };
}
