/** A pure function that keeps up to `size` of its results. Callers share those, and must not change them. */
export function remembering<T extends object>(size: number, compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    let result = results.get(text);
    if (result) return result;
    if (results.size >= size) results.clear();
    results.set(text, (result = compute(text)));
    return result;
  };
}

/** The same for one result, on a scan's path: comparing a text is quicker than looking it up. */
export function rememberLast<T>(compute: (text: string) => T): (text: string) => T {
  let last: { text: string; result: T } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: compute(text) };
    return last.result;
  };
}
