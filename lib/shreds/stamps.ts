// The clocks that posting tools leave in a Message-ID. Tools close such leaks, so each rule stands alone.

export interface Stamp {
  /** Which rule found it, and the marks around it. */
  form: string;
  /** Milliseconds since 1970, as claimed. */
  at: number;
}

/** Thirteen digits at one end of a word: the years 2011 to 2039. */
const MILLISECONDS = /(?:1[3-9]|2[01])\d{11}(?![a-z\d])|(?<![a-z\d])(?:1[3-9]|2[01])\d{11}/gi;
const NANOSECONDS_IN_HEX = /^(1[\da-f]{15})\.[\da-f]+\./;
const HEX_WORDS = /(?<![a-z\d])[\da-f]{14,}(?![a-z\d])/gi;
const STAMP_DIGITS = 13;

const LETTERS_AND_DIGITS = new Set('0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ');

const markOf = (character = ''): string => (LETTERS_AND_DIGITS.has(character) ? '' : character);

/** Nyuu, under any template that keeps `${timestamp}`. */
function decimalStamp(messageId: string): Stamp | null {
  MILLISECONDS.lastIndex = 0;
  while (MILLISECONDS.test(messageId)) {
    const end = MILLISECONDS.lastIndex;
    const digits = messageId.slice(end - STAMP_DIGITS, end);
    const [before, after] = [markOf(messageId[end - STAMP_DIGITS - 1]), markOf(messageId[end])];
    // One hash in some thousands begins or ends with thirteen such digits.
    const isInHash = (!before || !after) && messageId.match(HEX_WORDS)?.some((word) => word.includes(digits));
    if (!isInHash) return { form: `${before}ms${after}`, at: Number(digits) };
  }
  return null;
}

/** pesto, until August 2026. */
function hexStamp(messageId: string): Stamp | null {
  const found = NANOSECONDS_IN_HEX.exec(messageId);
  return found && { form: 'ns.', at: Number.parseInt(found[1]!, 16) / 1e6 };
}

export const stampOf = (messageId: string): Stamp | null => hexStamp(messageId) ?? decimalStamp(messageId);

/** Nyuu dates an article by its stamp. Other tools may date each article back, at random. */
export const hasTrueDates = (stream: string): boolean => /^\S?ms/.test(stream);
