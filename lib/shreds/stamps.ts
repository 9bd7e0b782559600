// The clocks that posting tools leave in a Message-ID. Tools close such leaks, so each rule stands alone.

export interface Stamp {
  /** Which rule found it, and the marks around it. */
  form: string;
  /** Milliseconds since 1970, as claimed. */
  at: number;
}

/** Thirteen digits at one end of a word: the years 2011 to 2039. */
const MILLISECONDS = /(?:1[3-9]|2[01])\d{11}(?![a-z\d])|(?<![a-z\d])(?:1[3-9]|2[01])\d{11}/i;
const NANOSECONDS_IN_HEX = /^(1[\da-f]{15})\.[\da-f]+\./;
const HEX_WORD = /(?<![a-z\d])[\da-f]{14,}(?![a-z\d])/i;
const STAMP_DIGITS = 13;

const markAt = (text: string, at: number): string => (/[a-z\d]/i.test(text[at] ?? 'a') ? '' : text[at]!);

/** Nyuu, under any template that keeps `${timestamp}`. */
function decimalStamp(messageId: string): Stamp | null {
  const found = MILLISECONDS.exec(messageId);
  if (!found) return null;
  const [before, after] = [markAt(messageId, found.index - 1), markAt(messageId, found.index + STAMP_DIGITS)];
  // One hash in some thousands ends in thirteen such digits.
  if ((!before || !after) && HEX_WORD.exec(messageId)?.[0].includes(found[0])) return null;
  return { form: `${before}ms${after}`, at: Number(found[0]) };
}

/** pesto, until August 2026. */
function hexStamp(messageId: string): Stamp | null {
  const found = NANOSECONDS_IN_HEX.exec(messageId);
  return found && { form: 'ns.', at: Number.parseInt(found[1]!, 16) / 1e6 };
}

export const stampOf = (messageId: string): Stamp | null => hexStamp(messageId) ?? decimalStamp(messageId);

/** Nyuu dates an article by its stamp. Other tools may date each article back, at random. */
export const hasTrueDates = (stream: string): boolean => /^\S?ms/.test(stream);
