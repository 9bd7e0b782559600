import { findPartCounter } from '../names/counters.ts';
import { parseDate } from './date.ts';
import { Fields, Repeating } from './fields.ts';

/** An overview line (RFC 3977 §8.3). Subject and poster are bytes, one to a character: see `decodeHeader`. */
export interface Header {
  number: number;
  subject: string;
  poster: string;
  /** 0 where the date cannot be read. */
  time: number;
  /** Without its angle brackets. */
  messageId: string;
  bytes: number;
  /** Headers of one series have the same subject, but for their `part`, which is as the undecoded subject has it. */
  series?: Series;
  part?: number;
}

/** A subject with a part counter, and where in it the digits of the part number are. */
export interface Series {
  subject: string;
  part: number;
  from: number;
  to: number;
  /** Where the subject is in the reply. */
  at: number;
}

/** RFC 3977 §3.6. */
const MESSAGE_ID = /^[!-=?-~]{1,248}$/;
const [OPENING, CLOSING] = [0x3c, 0x3e];
/** Of a longer subject or poster, both ends are kept. */
const MAX_FIELD_LENGTH = 2000;
/** A size beyond this is a lie, and would not fit its column. */
const MAX_ARTICLE_BYTES = 1e9;
/** A subject is held against this many of the latest series, since several files are posted at once. */
const OPEN_SERIES = 8;

function bounded(field: string): string {
  return field.length > MAX_FIELD_LENGTH
    ? field.slice(0, MAX_FIELD_LENGTH / 2) + field.slice(-MAX_FIELD_LENGTH / 2)
    : field;
}

/** The subject of line after line. Most differ from a recent one only in their part number, and are not read again. */
class SubjectField {
  /** The subject as it was first read, with the first part number of its series. */
  text = '';
  series: Series | undefined;
  part = 0;
  private readonly fields: Fields;
  private readonly open: Series[] = [];
  private opened = 0;

  constructor(fields: Fields) {
    this.fields = fields;
  }

  /** Reads the subject that starts at `at`, and returns where it ends. */
  read(at: number): number {
    let end = this.series ? this.readAs(this.series, at) : 0;
    for (let index = 0; !end && index < this.open.length; index++) end = this.readAs(this.open[index]!, at);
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
    this.series = series;
    this.text = series.subject;
    this.part = fields.number(at + from, at + to);
    return at + length;
  }

  private readAfresh(at: number): number {
    const end = this.fields.endOf(at);
    const subject = (this.text = bounded(this.fields.text(at, end)));
    const counter = subject.length === end - at && findPartCounter(subject);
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

/** Its subject is put together when it is asked for, which for most articles is never. */
class Line implements Header {
  declare readonly number: number;
  declare readonly poster: string;
  declare time: number;
  declare readonly messageId: string;
  declare readonly bytes: number;
  declare readonly series: Series | undefined;
  declare readonly part: number;
  declare private readonly text: string;

  constructor(number: number, subject: SubjectField, poster: string, time: number, messageId: string, bytes: number) {
    this.number = number;
    this.poster = poster;
    this.time = time;
    this.messageId = messageId;
    this.bytes = bytes;
    this.series = subject.series;
    this.part = subject.part;
    this.text = subject.text;
  }

  get subject(): string {
    const { text, series, part } = this;
    if (!series || part === series.part) return text;
    return text.slice(0, series.from) + String(part).padStart(series.to - series.from, '0') + text.slice(series.to);
  }
}

/** Reads the lines of an OVER reply. A line without a number or a message-id is counted, and left out. */
export function parseOverview(reply: Buffer): { headers: Header[]; unparsable: number } {
  const fields = new Fields(reply);
  const subject = new SubjectField(fields);
  const poster = new Repeating(fields, bounded);
  const time = new Repeating(fields, (text) => parseDate(text) ?? 0);
  /** How far the line has been read. */
  let at = 0;

  function readLine(): Header | null {
    const digitsEnd = fields.endOfDigits(at);
    const number = fields.number(at, digitsEnd);
    if (number === 0 || number > Number.MAX_SAFE_INTEGER) return null;
    if (!fields.goesOn((at = fields.endOf(digitsEnd)))) return null;
    if (!fields.goesOn((at = subject.read(at + 1)))) return null;
    if (!fields.goesOn((at = poster.read(at + 1)))) return null;
    if (!fields.goesOn((at = time.read(at + 1)))) return null;
    const idAt = at + 1;
    if (!fields.goesOn((at = fields.endOf(idAt))) || reply[idAt] !== OPENING || reply[at - 1] !== CLOSING) return null;
    const messageId = fields.text(idAt + 1, at - 1);
    // The references are passed over.
    if (!MESSAGE_ID.test(messageId) || !fields.goesOn((at = fields.endOf(at + 1)))) return null;
    const bytes = Math.min(fields.number(at + 1), MAX_ARTICLE_BYTES);
    return new Line(number, subject, poster.value, time.value, messageId, bytes);
  }

  const headers: Header[] = [];
  let unparsable = 0;
  for (; at < fields.length; at = fields.endOfLine(at) + 1) {
    const header = readLine();
    if (header) headers.push(header);
    else unparsable++;
  }
  return { headers, unparsable };
}
