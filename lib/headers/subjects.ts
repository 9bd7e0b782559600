import type { Series } from '../formats/overview-fields.ts';
import type { Header } from '../formats/overview.ts';
import { decodeHeader } from '../formats/text.ts';
import { findPartCounter, readSubject, type Subject } from '../names/subject.ts';

/** Reads the subjects of a batch, each file's only once. */
export class Subjects {
  private readonly byText = new Map<string, Subject>();
  private readonly bySeries = new Map<Series, Subject>();

  /** `about` is shared by all the articles of a file, so its own `part` is that of any of them. */
  read(header: Header): { about: Subject; part: number | null } {
    const { series } = header;
    const known = series && this.bySeries.get(series);
    if (known) return { about: known, part: header.part! };

    const written = header.subject;
    // An encoded word may hide the part counter.
    const text = written.includes('=?') ? decodeHeader(written) : written;
    const counter = findPartCounter(text);
    const key = counter ? `${counter.parts} ${text.slice(0, counter.start)}\n${text.slice(counter.end)}` : text;
    let about = this.byText.get(key);
    if (!about) this.byText.set(key, (about = readSubject(decodeHeader(written))));
    const isSameCounter = series && counter && text.slice(counter.start) === written.slice(series.from - 1);
    if (isSameCounter) this.bySeries.set(series, about);
    return { about, part: counter?.part ?? about.part };
  }
}
