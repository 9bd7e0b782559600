import { Fields } from './fields.ts';
import { DateField, PosterField, type Series, SubjectField } from './overview-fields.ts';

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

/** RFC 3977 §3.6. */
const MESSAGE_ID = /^[!-=?-~]{1,248}$/;
const [OPENING, CLOSING] = [0x3c, 0x3e];
/** A size beyond this is a lie, and would not fit its column. */
const MAX_ARTICLE_BYTES = 1e9;

/** Its subject is put together when it is asked for, which for most articles is never. */
class OverviewLine implements Header {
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
  const poster = new PosterField(fields);
  const time = new DateField(fields);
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
    return new OverviewLine(number, subject, poster.value, time.value, messageId, bytes);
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
