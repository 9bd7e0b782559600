// The clocks that posting tools leave in a Message-ID. Tools close such leaks, so each rule stands alone.

import { bytesOf, type HeaderBytes } from '../formats/overview.ts';
import { HOUR } from '../units.ts';

/** Tools that forge dates set them back by up to this, and a true date among theirs may have been put "right". */
export const BACKDATED_SECONDS = 7 * HOUR;

export interface Stamp {
  /** Which rule found it, and the marks around it. */
  form: string;
  /** Milliseconds since 1970, as claimed. */
  at: number;
}

type Id = Pick<HeaderBytes, 'reply' | 'idAt' | 'idEnd'>;

const STAMP_DIGITS = 13;
/** The years 2011 to 2039. */
const [FIRST_MS, LAST_MS] = [13e11, 22e11];
const NANOSECONDS_IN_HEX = /^(1[\da-f]{15})\.[\da-f]+\./;

export const isNear = (stamp: number, time: number): boolean => Math.abs(stamp / 1000 - time) <= BACKDATED_SECONDS;

const [ZERO, ONE, DOT] = [0x30, 0x31, 0x2e];
const HEX_DIGITS = 16;

const digitAt = ({ reply }: Id, at: number): number => reply[at]! - ZERO;
const isDigitAt = (id: Id, at: number): boolean => digitAt(id, at) >>> 0 <= 9;
const isLetterAt = ({ reply }: Id, at: number): boolean => ((reply[at]! | 0x20) - 0x61) >>> 0 < 26;

/** The character at this place, unless it is part of a word or one of the Message-ID's brackets. */
const markAt = (id: Id, at: number): string =>
  at < id.idAt || at >= id.idEnd || isDigitAt(id, at) || isLetterAt(id, at) ? '' : String.fromCharCode(id.reply[at]!);

/** Thirteen digits are a stamp if they stand alone. Within a word, which may be a hash, they have to match the date. */
function millisecondsAt(id: Id, start: number, time: number | null): Stamp | null {
  const end = start + STAMP_DIGITS;
  let at = 0;
  for (let place = start; place < end; place++) at = 10 * at + digitAt(id, place);
  if (at < FIRST_MS || at >= LAST_MS) return null;
  const before = markAt(id, start - 1);
  const after = markAt(id, end);
  const standsAlone = (before || start === id.idAt) && (after || end === id.idEnd);
  return standsAlone || time === null || isNear(at, time) ? { form: `${before}ms${after}`, at } : null;
}

/** Nyuu, under any template that keeps `${timestamp}`. Every thirteenth character shows where enough digits may be. */
function decimalStamp(id: Id, time: number | null): Stamp | null {
  for (let end = id.idAt + STAMP_DIGITS - 1; end < id.idEnd; end += STAMP_DIGITS) {
    if (!isDigitAt(id, end)) continue;
    let start = end;
    while (isDigitAt(id, start - 1)) start--;
    while (isDigitAt(id, end)) end++;
    for (let at = end - STAMP_DIGITS; at >= start; at--) {
      const stamp = millisecondsAt(id, at, time);
      if (stamp) return stamp;
    }
  }
  return null;
}

/** pesto, until August 2026. */
function hexStamp({ reply, idAt, idEnd }: Id): Stamp | null {
  const mayBe = reply[idAt] === ONE && idAt + HEX_DIGITS < idEnd && reply[idAt + HEX_DIGITS] === DOT;
  const found = mayBe ? NANOSECONDS_IN_HEX.exec(reply.toString('latin1', idAt, idEnd)) : null;
  return found && { form: 'ns.', at: Number.parseInt(found[1]!, 16) / 1e6 };
}

export const stampIn = (id: Id, time: number | null): Stamp | null => hexStamp(id) ?? decimalStamp(id, time);

/** `time` is the article's date. Without one, whatever could be a stamp is taken for one. */
export const stampOf = (messageId: string, time: number | null): Stamp | null =>
  stampIn(bytesOf({ subject: '', messageId }), time);

/** Nyuu dates an article by its stamp. Other tools may date each article back, at random. */
export const hasTrueDates = (stream: string): boolean => /^\S?ms/.test(stream);
