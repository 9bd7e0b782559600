import type { Header } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { findPartCounter } from '../names/counters.ts';
import { readSubject, type Subject } from '../names/subject.ts';

/** Reads the subjects of a batch, each file's only once. */
export class Subjects {
  private readonly byText = new Map<string, Subject>();

  /**
   * `about` is shared by all the articles of a file, so its own `part` is that of any of them. Where it `holdsForSeries`,
   * the other headers of this one's series need not be read.
   */
  read(header: Header): { about: Subject; part: number | null; holdsForSeries: boolean } {
    const { series, subject: written } = header;
    // An encoded word may hide the part counter.
    const text = written.includes('=?') ? decodeHeader(written) : written;
    const counter = findPartCounter(text);
    const key = counter ? `${counter.parts} ${text.slice(0, counter.start)}\n${text.slice(counter.end)}` : text;
    let about = this.byText.get(key);
    if (!about) this.byText.set(key, (about = readSubject(decodeHeader(written))));
    const holdsForSeries = !!series && !!counter && text.slice(counter.start) === written.slice(series.from - 1);
    return { about, part: counter?.part ?? about.part, holdsForSeries };
  }
}
