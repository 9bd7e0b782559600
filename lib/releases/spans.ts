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

/** The runs among `numbers`. */
export function spansOf(numbers: number[]): Span[] {
  const spans: Span[] = [];
  for (const number of new Float64Array(numbers).sort()) {
    const last = spans.at(-1);
    if (last && number <= last[1] + 1) last[1] = number;
    else spans.push([number, number]);
  }
  return spans;
}

export function covers(spans: Span[], number: number): boolean {
  return spans.some(([from, to]) => from <= number && number <= to);
}

/** How many numbers up to `limit` the spans hold. */
export function sizeOf(spans: Span[], limit = Infinity): number {
  return spans.reduce((size, [from, to]) => size + Math.max(0, Math.min(to, limit) - from + 1), 0);
}
