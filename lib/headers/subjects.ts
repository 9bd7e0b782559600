import { decodeHeader } from '../formats/text.ts';
import { findPartCounter, readSubject, type Subject } from '../names/subject.ts';

/** What all the articles of one file share: a subject but for its part number. */
export interface Pattern {
  about: Subject;
  /** The text on each side of the part counter, and its total as written. */
  before: string;
  after: string | null;
  total: number;
  /** The subject is its own decoding. */
  isPlain: boolean;
}

/** Reads the subjects of a batch, each file's only once. */
export class Subjects {
  private readonly patterns = new Map<string, Pattern>();
  private previous: Pattern | undefined;

  read(written: string): { pattern: Pattern; part: number | null; subject: string } {
    // An encoded word may hide the part counter.
    const text = written.includes('=?') ? decodeHeader(written) : written;
    const counter = findPartCounter(text);
    const [before, after] = counter ? [text.slice(0, counter.start), text.slice(counter.end)] : [text, null];
    const total = counter?.parts ?? 1;
    let pattern = this.previous;
    // Most articles follow another of the same file, and comparing is cheaper than hashing.
    if (pattern?.before !== before || pattern.after !== after || pattern.total !== total) {
      const key = counter ? `${total} ${before}\n${after}` : text;
      pattern = this.patterns.get(key);
      if (!pattern) {
        const decoded = decodeHeader(written);
        this.patterns.set(
          key,
          (pattern = { about: readSubject(decoded), before, after, total, isPlain: decoded === text }),
        );
      }
      this.previous = pattern;
    }
    return {
      pattern,
      part: counter?.part ?? pattern.about.part,
      subject: pattern.isPlain ? text : decodeHeader(written),
    };
  }
}
