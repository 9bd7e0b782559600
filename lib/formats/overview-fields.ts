// The fields of an overview line that are much the same from line to line, and are read only where they differ.
// Each `read` takes where the field starts, and returns where it ends.
import { findPartCounter } from '../names/counters.ts';
import { parseDate } from './date.ts';
import type { Fields } from './fields.ts';

/** A subject with a part counter: where in the reply it was first seen, and where in it the part's digits are. */
export interface Series {
  at: number;
  length: number;
  from: number;
  to: number;
  /** That of its first line. */
  poster: string;
}

/** Of a longer subject or poster, both ends are kept. */
const MAX_FIELD_LENGTH = 2000;
/** A field is held against this many of the latest that were read whole, since several uploads arrive at once. */
const REMEMBERED = 8;
/** After this many subjects in a row that were all new, as shreds' are, only one in so many is tried as a series. */
const PATIENCE = 64;

const isWorthTrying = (misses: number): boolean => misses < PATIENCE || misses % PATIENCE === 0;

export function bounded(field: string): string {
  return field.length > MAX_FIELD_LENGTH
    ? field.slice(0, MAX_FIELD_LENGTH / 2) + field.slice(-MAX_FIELD_LENGTH / 2)
    : field;
}

function remember<T>(latest: T[], item: T): void {
  if (latest.unshift(item) > REMEMBERED) latest.pop();
}

/** The subject of line after line. Most differ from a recent one only in their part number, and are not read again. */
export class SubjectField {
  series: Series | undefined;
  part = 0;
  private readonly fields: Fields;
  private readonly latest: Series[] = [];
  private misses = 0;

  constructor(fields: Fields) {
    this.fields = fields;
  }

  read(at: number): number {
    let end = this.series ? this.readAs(this.series, at) : 0;
    for (let index = 0; !end && isWorthTrying(this.misses) && index < this.latest.length; index++)
      end = this.readAs(this.latest[index]!, at);
    return end || this.readAfresh(at);
  }

  /** The poster at this place, if it is that of the series. */
  posterAt(at: number): string | undefined {
    const { series } = this;
    const isSame = series && this.fields.repeats(at, series.at + series.length + 1, series.poster.length + 1);
    return isSame ? series.poster : undefined;
  }

  /** Returns 0 if the subject is not of this series. */
  private readAs(series: Series, at: number): number {
    const { fields } = this;
    const { from, to, length } = series;
    const isAlike =
      fields.goesOn(at + length) &&
      fields.repeats(at, series.at, from) &&
      fields.endOfDigits(at + from) === at + to &&
      fields.repeats(at + to, series.at + to, length - to);
    if (!isAlike) return 0;
    this.misses = 0;
    this.series = series;
    this.part = fields.number(at + from, at + to);
    return at + length;
  }

  private readAfresh(at: number): number {
    const { fields } = this;
    const end = fields.endOf(at);
    this.series = undefined;
    this.part = 0;
    if (!isWorthTrying(++this.misses) || !fields.goesOn(end)) return end;
    const posterEnd = fields.endOf(end + 1);
    const counter = posterEnd - at <= MAX_FIELD_LENGTH && findPartCounter(fields.text(at, end));
    if (!counter) return end;
    const from = counter.start + 1;
    const to = fields.endOfDigits(at + from) - at;
    if (to === from) return end;
    remember(this.latest, (this.series = { at, length: end - at, from, to, poster: fields.text(end + 1, posterEnd) }));
    this.part = counter.part;
    return end;
  }
}

const CLOCK_LENGTH = 'hh:mm:ss'.length;

/** A date that was read whole: its place, its length, and where in it the clock is. */
interface Day {
  at: number;
  length: number;
  clock: number;
  midnight: number;
}

/** Most dates differ from a recent one only in their time of day. */
export class DateField {
  /** 0 where it cannot be read. */
  value = 0;
  private readonly fields: Fields;
  private readonly latest: Day[] = [];

  constructor(fields: Fields) {
    this.fields = fields;
  }

  read(at: number): number {
    const { fields, latest } = this;
    for (let index = 0; index < latest.length; index++) {
      const day = latest[index]!;
      const rest = day.clock + CLOCK_LENGTH;
      const isSameDay =
        fields.goesOn(at + day.length) &&
        fields.repeats(at, day.at, day.clock) &&
        fields.repeats(at + rest, day.at + rest, day.length - rest);
      const seconds = isSameDay ? fields.clock(at + day.clock) : -1;
      if (seconds < 0) continue;
      latest[index] = latest[0]!;
      latest[0] = day;
      this.value = day.midnight + seconds;
      return at + day.length;
    }
    return this.readAfresh(at);
  }

  private readAfresh(at: number): number {
    const end = this.fields.endOf(at);
    const text = this.fields.text(at, end);
    const time = parseDate(text);
    const clock = text.indexOf(':') - 'hh'.length;
    const seconds = time === null ? -1 : this.fields.clock(at + clock);
    this.value = Math.trunc(time ?? 0);
    if (seconds >= 0) remember(this.latest, { at, length: text.length, clock, midnight: this.value - seconds });
    return end;
  }
}
