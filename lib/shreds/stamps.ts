// The clocks that posting tools leave in a Message-ID. Tools close such leaks, so each rule stands alone.

import { HOUR } from '../units.ts';

/** Tools that forge dates set them back by up to this, and a true date among theirs may have been put "right". */
export const BACKDATED_SECONDS = 7 * HOUR;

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

export const isNear = (stamp: number, time: number): boolean => Math.abs(stamp / 1000 - time) <= BACKDATED_SECONDS;

const digitAt = (text: string, at: number): number => text.charCodeAt(at) - 0x30;
const isDigitAt = (text: string, at: number): boolean => at >= 0 && at < text.length && digitAt(text, at) >>> 0 <= 9;
const isLetterAt = (text: string, at: number): boolean => ((text.charCodeAt(at) | 0x20) - 0x61) >>> 0 < 26;

/** The character at this place, unless it is part of a word. */
const markAt = (text: string, at: number): string =>
  isDigitAt(text, at) || isLetterAt(text, at) ? '' : text.charAt(at);

/** Thirteen digits are a stamp if they stand alone. Within a word, which may be a hash, they have to match the date. */
function millisecondsAt(messageId: string, start: number, time: number | null): Stamp | null {
  const end = start + STAMP_DIGITS;
  let at = 0;
  for (let place = start; place < end; place++) at = 10 * at + digitAt(messageId, place);
  if (at < FIRST_MS || at >= LAST_MS) return null;
  const before = markAt(messageId, start - 1);
  const after = markAt(messageId, end);
  const standsAlone = (before || start === 0) && (after || end === messageId.length);
  return standsAlone || time === null || isNear(at, time) ? { form: `${before}ms${after}`, at } : null;
}

/** Nyuu, under any template that keeps `${timestamp}`. Every thirteenth character shows where enough digits may be. */
function decimalStamp(messageId: string, time: number | null): Stamp | null {
  for (let end = STAMP_DIGITS - 1; end < messageId.length; end += STAMP_DIGITS) {
    if (!isDigitAt(messageId, end)) continue;
    let start = end;
    while (isDigitAt(messageId, start - 1)) start--;
    while (isDigitAt(messageId, end)) end++;
    for (let at = end - STAMP_DIGITS; at >= start; at--) {
      const stamp = millisecondsAt(messageId, at, time);
      if (stamp) return stamp;
    }
  }
  return null;
}

/** pesto, until August 2026. */
function hexStamp(messageId: string): Stamp | null {
  const found = digitAt(messageId, 0) === 1 ? NANOSECONDS_IN_HEX.exec(messageId) : null;
  return found && { form: 'ns.', at: Number.parseInt(found[1]!, 16) / 1e6 };
}

/** `time` is the article's date. Without one, whatever could be a stamp is taken for one. */
export const stampOf = (messageId: string, time: number | null): Stamp | null =>
  hexStamp(messageId) ?? decimalStamp(messageId, time);

/** Nyuu dates an article by its stamp. Other tools may date each article back, at random. */
export const hasTrueDates = (stream: string): boolean => /^\S?ms/.test(stream);
