// The clocks that posting tools leave in a Message-ID. Tools close such leaks, so each rule stands alone.

export interface Stamp {
  /** Which rule found it, and the marks around it. */
  form: string;
  /** Milliseconds since 1970, as claimed. */
  at: number;
}

const STAMP_DIGITS = 13;
/** The years 2011 to 2039. */
const [FIRST_MS, LAST_MS] = [13e11, 22e11];
const NANOSECONDS_IN_HEX = /^(1[\da-f]{15})\.[\da-f]+\./;
const HEX_WORDS = /(?<![a-z\d])[\da-f]{14,}(?![a-z\d])/gi;

const digitAt = (text: string, at: number): number => text.charCodeAt(at) - 0x30;
const isDigitAt = (text: string, at: number): boolean => at >= 0 && at < text.length && digitAt(text, at) >>> 0 <= 9;
const isLetterAt = (text: string, at: number): boolean => ((text.charCodeAt(at) | 0x20) - 0x61) >>> 0 < 26;

/** The character at this place, unless it is part of a word. */
const markAt = (text: string, at: number): string =>
  isDigitAt(text, at) || isLetterAt(text, at) ? '' : text.charAt(at);

/** The thirteen digits from `start`, if they are at one end of a word and tell a likely time. */
function millisecondsAt(messageId: string, start: number): Stamp | null {
  const end = start + STAMP_DIGITS;
  const before = markAt(messageId, start - 1);
  const after = markAt(messageId, end);
  if (!before && !after && start > 0 && end < messageId.length) return null;
  let at = 0;
  for (let place = start; place < end; place++) at = 10 * at + digitAt(messageId, place);
  if (at < FIRST_MS || at >= LAST_MS) return null;
  // One hash in some thousands begins or ends with thirteen such digits.
  const isInHash = (!before || !after) && messageId.match(HEX_WORDS)?.some((word) => word.includes(String(at)));
  return isInHash ? null : { form: `${before}ms${after}`, at };
}

/** Nyuu, under any template that keeps `${timestamp}`. Every thirteenth character shows where enough digits may be. */
function decimalStamp(messageId: string): Stamp | null {
  for (let end = STAMP_DIGITS - 1; end < messageId.length; end += STAMP_DIGITS) {
    if (!isDigitAt(messageId, end)) continue;
    let start = end;
    while (isDigitAt(messageId, start - 1)) start--;
    while (isDigitAt(messageId, end)) end++;
    if (end - start < STAMP_DIGITS) continue;
    const stamp = millisecondsAt(messageId, start) ?? millisecondsAt(messageId, end - STAMP_DIGITS);
    if (stamp) return stamp;
  }
  return null;
}

/** pesto, until August 2026. */
function hexStamp(messageId: string): Stamp | null {
  const found = digitAt(messageId, 0) === 1 ? NANOSECONDS_IN_HEX.exec(messageId) : null;
  return found && { form: 'ns.', at: Number.parseInt(found[1]!, 16) / 1e6 };
}

export const stampOf = (messageId: string): Stamp | null => hexStamp(messageId) ?? decimalStamp(messageId);

/** Nyuu dates an article by its stamp. Other tools may date each article back, at random. */
export const hasTrueDates = (stream: string): boolean => /^\S?ms/.test(stream);
