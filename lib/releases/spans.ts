/** Whole numbers from one to the other, both included. */
export type Span = [from: number, to: number];

/** Sorted spans that cover the given ones, joined wherever no more than `gap` numbers lie between. */
export function joinSpans(spans: Span[], gap = 0): Span[] {
  const joined: Span[] = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && from - last[1] - 1 <= gap) last[1] = Math.max(last[1], to);
    else joined.push([from, to]);
  }
  return joined;
}

/** As `joinSpans`, and across ever wider gaps until no more than `most` spans are left. */
export function tighten(spans: Span[], gap: number, most: number): Span[] {
  let joined = joinSpans(spans, gap);
  for (let wider = 2 * gap; joined.length > most; wider *= 2) joined = joinSpans(joined, wider);
  return joined;
}

export const lengthOf = ([from, to]: Span): number => to - from + 1;

/** How far apart two spans lie: 0 if they touch. */
export const gapBetween = (a: Span, b: Span): number => Math.max(0, a[0] - b[1], b[0] - a[1]);

/** The smallest span around these, of which there is at least one. */
export function hullOf(spans: Span[]): Span {
  return spans.reduce(([from, to], span) => [Math.min(from, span[0]), Math.max(to, span[1])]);
}

/** As much of these spans as lies within another. */
export function within(spans: Span[], outer: Span): Span[] {
  return spans
    .filter((span) => gapBetween(span, outer) === 0)
    .map(([from, to]) => [Math.max(from, outer[0]), Math.min(to, outer[1])]);
}

/** What `others`, which are sorted and apart, leave of a span. */
export function without([from, to]: Span, others: Span[]): Span[] {
  const rest: Span[] = [];
  let next = from;
  for (const [start, end] of others) {
    if (start > to) break;
    if (start > next) rest.push([next, start - 1]);
    next = Math.max(next, end + 1);
  }
  return next > to ? rest : [...rest, [next, to]];
}

/** The runs among `numbers`, joined wherever no more than `gap` numbers lie between. */
export function spansOf(numbers: number[], gap = 0): Span[] {
  const spans: Span[] = [];
  let last: Span | undefined;
  for (let at = 0; at < numbers.length; at++) {
    const number = numbers[at]!;
    if (!last || number < last[0] - gap - 1 || number > last[1] + gap + 1) spans.push((last = [number, number]));
    else if (number > last[1]) last[1] = number;
    else if (number < last[0]) last[0] = number;
  }
  return spans.length > 1 ? joinSpans(spans, gap) : spans;
}

export function covers(spans: Span[], number: number): boolean {
  for (const span of spans) if (span[0] <= number && number <= span[1]) return true;
  return false;
}

/** How many numbers up to `limit` the spans hold. */
export function sizeOf(spans: Span[], limit = Infinity): number {
  return spans.reduce((size, [from, to]) => size + Math.max(0, Math.min(to, limit) - from + 1), 0);
}
