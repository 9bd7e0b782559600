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
