import { Fields } from './fields.ts';
import { bounded, DateField, type Series, SubjectField } from './overview-fields.ts';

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

/** RFC 3977 §3.6, without the angle brackets. */
const MAX_ID_LENGTH = 248;
/** A size beyond this is a lie, and would not fit its column. */
const MAX_ARTICLE_BYTES = 1e9;

/** Its texts are made when they are asked for: millions of strings that outlive a batch would be most of a scan's time. */
class OverviewLine implements Header {
  time = 0;
  bytes = 0;
  series: Series | undefined;
  part = 0;
  /** From the reply's first number. Large groups' own are no small integers, and each would be an object. */
  offset = 0;
  subjectAt = 0;
  subjectEnd = 0;
  idAt = 0;
  idEnd = 0;
  knownPoster: string | undefined;
  private readonly reader: OverviewReader;

  constructor(reader: OverviewReader) {
    this.reader = reader;
  }

  get reply(): Buffer {
    return this.reader.fields.bytes;
  }

  get number(): number {
    return this.reader.firstNumber + this.offset;
  }

  get subject(): string {
    return bounded(this.reader.fields.text(this.subjectAt, this.subjectEnd));
  }

  get poster(): string {
    const { fields } = this.reader;
    return (this.knownPoster ??= bounded(fields.text(this.subjectEnd + 1, fields.endOf(this.subjectEnd + 1))));
  }

  get messageId(): string {
    return this.reader.fields.text(this.idAt, this.idEnd);
  }
}

/** Whether its message-id can be had as bytes, from `idAt` up to `idEnd` in its `reply`, without making a string. */
export const isInReply = (article: object): article is OverviewLine => article instanceof OverviewLine;

/** A header is good only until its reply is recycled. This is the same article, in a form that can be kept. */
export function keepable<T extends object>(article: T): T | (Header & { part: number }) {
  if (!isInReply(article)) return article;
  const { number, subject, poster, time, messageId, bytes, part } = article;
  return { number, subject, poster, time, messageId, bytes, part };
}

/** Where a header's subject and message-id lie. A tab follows the one, and angle brackets surround the other. */
export type HeaderBytes = Pick<OverviewLine, 'reply' | 'subjectAt' | 'subjectEnd' | 'idAt' | 'idEnd'>;

export function bytesOf(header: Pick<Header, 'subject' | 'messageId'>): HeaderBytes {
  if (isInReply(header)) return header;
  const { subject, messageId } = header;
  const reply = Buffer.from(`${subject}\t<${messageId}>`, 'latin1');
  return { reply, subjectAt: 0, subjectEnd: subject.length, idAt: subject.length + 2, idEnd: reply.length - 1 };
}

/** Reads the lines of an OVER reply, which must not change while its headers are in use. */
export class OverviewReader {
  readonly headers: Header[] = [];
  /** The lines without a number or a message-id, which are left out. */
  unparsable = 0;
  readonly fields: Fields;
  readonly firstNumber: number;
  private readonly subject: SubjectField;
  private readonly date: DateField;
  private at = 0;

  constructor(reply: Buffer) {
    this.fields = new Fields(reply);
    this.subject = new SubjectField(this.fields);
    this.date = new DateField(this.fields);
    this.firstNumber = Math.min(this.fields.number(0), Number.MAX_SAFE_INTEGER);
  }

  /** Reads on for about so many bytes. Returns whether lines are left. */
  read(bytes = Infinity): boolean {
    const { fields, headers } = this;
    for (const end = Math.min(fields.length, this.at + bytes); this.at < end;) {
      const line = new OverviewLine(this);
      const reached = this.readLine(line, this.at);
      if (reached > 0) headers.push(line);
      else this.unparsable++;
      this.at = fields.endOfLine(reached || this.at) + 1;
    }
    return this.at < fields.length;
  }

  /** Returns how far it has read, or 0 if the line is of no use. */
  private readLine(line: OverviewLine, start: number): number {
    const { fields, subject, date } = this;
    let at = fields.endOfDigits(start);
    const number = fields.number(start, at);
    if (number === 0 || number > Number.MAX_SAFE_INTEGER || !fields.goesOn((at = fields.endOf(at)))) return 0;
    line.offset = Math.trunc(number - this.firstNumber);

    line.subjectAt = at + 1;
    if (!fields.goesOn((line.subjectEnd = at = subject.read(at + 1)))) return 0;
    line.series = subject.series;
    line.part = subject.part;
    line.knownPoster = subject.posterAt(at + 1);
    if (!fields.goesOn((at = fields.endOf(at + 1 + (line.knownPoster?.length ?? 0))))) return 0;
    if (!fields.goesOn((at = date.read(at + 1)))) return 0;
    line.time = date.value;

    // A header that was folded has spaces around it.
    line.idAt = (at = fields.endOfSpaces(at + 1)) + 1;
    line.idEnd = at = fields.endOfId(at);
    if (at <= line.idAt || at - line.idAt > MAX_ID_LENGTH || !fields.goesOn((at = fields.endOfSpaces(at + 1))))
      return 0;
    // The references are passed over.
    if (!fields.goesOn((at = fields.endOf(at + 1)))) return 0;
    line.bytes = Math.min(fields.number(fields.endOfSpaces(at + 1)), MAX_ARTICLE_BYTES);
    return at;
  }
}

export function parseOverview(reply: Buffer): Pick<OverviewReader, 'headers' | 'unparsable'> {
  const reader = new OverviewReader(reply);
  reader.read();
  return reader;
}
