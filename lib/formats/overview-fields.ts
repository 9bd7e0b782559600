// The fields of an overview line that are much the same from line to line, and are read only where they differ.
// Each `read` takes where the field starts, and returns where it ends.
import { findPartCounter } from '../names/counters.ts';
import { parseDate } from './date.ts';
import type { Fields } from './fields.ts';

/** A subject with a part counter, and where in it the digits of the part number are. */
export interface Series {
  subject: string;
  part: number;
  from: number;
  to: number;
  /** Where the subject is in the reply. */
  at: number;
}

/** Of a longer subject or poster, both ends are kept. */
const MAX_FIELD_LENGTH = 2000;
/** A subject is held against this many of the latest series, since several files are posted at once. */
const OPEN_SERIES = 8;
/** After this many subjects in a row that were all new, as shreds' are, only one in so many is tried as a series. */
const PATIENCE = 16;

const isWorthTrying = (misses: number): boolean => misses < PATIENCE || misses % PATIENCE === 0;

function bounded(field: string): string {
  return field.length > MAX_FIELD_LENGTH
    ? field.slice(0, MAX_FIELD_LENGTH / 2) + field.slice(-MAX_FIELD_LENGTH / 2)
    : field;
}

/** The subject of line after line. Most differ from a recent one only in their part number, and are not read again. */
export class SubjectField {
  /** The subject as it was first read, with the first part number of its series. */
  text = '';
  series: Series | undefined;
  part = 0;
  private readonly fields: Fields;
  private readonly open: Series[] = [];
  private opened = 0;
  private misses = 0;

  constructor(fields: Fields) {
    this.fields = fields;
  }

  read(at: number): number {
    let end = this.series ? this.readAs(this.series, at) : 0;
    for (let index = 0; !end && isWorthTrying(this.misses) && index < this.open.length; index++)
      end = this.readAs(this.open[index]!, at);
    return end || this.readAfresh(at);
  }

  /** Returns 0 if the subject is not of this series. */
  private readAs(series: Series, at: number): number {
    const { fields } = this;
    const { from, to } = series;
    const { length } = series.subject;
    const isAlike =
      fields.goesOn(at + length) &&
      fields.repeats(at, series.at, from) &&
      fields.endOfDigits(at + from) === at + to &&
      fields.repeats(at + to, series.at + to, length - to);
    if (!isAlike) return 0;
    this.misses = 0;
    this.series = series;
    this.text = series.subject;
    this.part = fields.number(at + from, at + to);
    return at + length;
  }

  private readAfresh(at: number): number {
    const end = this.fields.endOf(at);
    const subject = (this.text = bounded(this.fields.text(at, end)));
    const counter = isWorthTrying(++this.misses) && subject.length === end - at && findPartCounter(subject);
    this.series = undefined;
    this.part = 0;
    if (!counter) return end;
    const { start, part } = counter;
    this.series = { subject, part, from: start + 1, to: subject.indexOf('/', start), at };
    this.open[this.opened++ % OPEN_SERIES] = this.series;
    this.part = part;
    return end;
  }
}

export class PosterField {
  value = '';
  private readonly fields: Fields;
  private at = 0;
  private length = 0;

  constructor(fields: Fields) {
    this.fields = fields;
  }

  read(at: number): number {
    const { fields, length } = this;
    if (fields.goesOn(at + length) && fields.repeats(at, this.at, length)) return at + length;
    const end = fields.endOf(at);
    this.value = bounded(fields.text(at, end));
    this.at = at;
    this.length = end - at;
    return end;
  }
}

const CLOCK_LENGTH = 'hh:mm:ss'.length;

/** Most dates differ from the one before only in their time of day. */
export class DateField {
  /** 0 where it cannot be read. */
  value = 0;
  private readonly fields: Fields;
  /** The last date that was read whole, if it has a clock: its place, its length, and where in it the clock is. */
  private day: { at: number; length: number; clock: number; midnight: number } | null = null;

  constructor(fields: Fields) {
    this.fields = fields;
  }

  read(at: number): number {
    const { fields, day } = this;
    if (!day || !fields.goesOn(at + day.length)) return this.readAfresh(at);
    const rest = day.clock + CLOCK_LENGTH;
    const isSameDay =
      fields.repeats(at, day.at, day.clock) && fields.repeats(at + rest, day.at + rest, day.length - rest);
    const seconds = isSameDay ? fields.clock(at + day.clock) : -1;
    if (seconds < 0) return this.readAfresh(at);
    this.value = day.midnight + seconds;
    return at + day.length;
  }

  private readAfresh(at: number): number {
    const end = this.fields.endOf(at);
    const text = this.fields.text(at, end);
    const time = parseDate(text);
    const clock = text.indexOf(':') - 'hh'.length;
    const seconds = time === null ? -1 : this.fields.clock(at + clock);
    this.value = time ?? 0;
    this.day = seconds < 0 ? null : { at, length: text.length, clock, midnight: this.value - seconds };
    return end;
  }
}
