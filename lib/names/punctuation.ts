const LEFT_JUNK = ' -=:,;|~*_+!./)]}';
const RIGHT_JUNK = ' -=:,;|~*_./([{';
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
