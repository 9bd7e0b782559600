export function sumOf<T>(items: Iterable<T>, value: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += value(item);
  return sum;
}

/** The first item with the lowest value. */
export function minBy<T>(items: Iterable<T>, value: (item: T) => number): T | undefined {
  let best: T | undefined;
  for (const item of items) if (best === undefined || value(item) < value(best)) best = item;
  return best;
}

/** The first item with the highest value. */
export function maxBy<T>(items: Iterable<T>, value: (item: T) => number): T | undefined {
  return minBy(items, (item) => -value(item));
}

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const name = key(item);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function partition<T>(items: Iterable<T>, holds: (item: T) => boolean): [T[], T[]] {
  const sides: [T[], T[]] = [[], []];
  for (const item of items) sides[holds(item) ? 0 : 1].push(item);
  return sides;
}

export const idOf = ({ id }: { id: number }): number => id;

export const releaseIdOf = (row: { release_id: number }): number => row.release_id;

/** The first of the largest. */
export function largestOf<T extends { size: number }>(items: Iterable<T>): T | undefined {
  return maxBy(items, ({ size }) => size);
}

/** The first of the smallest. */
export function smallestOf<T extends { size: number }>(items: Iterable<T>): T | undefined {
  return minBy(items, ({ size }) => size);
}

/** The value under `key`, which is set to `fresh` where there was none. */
export function getOrSet<K, V>(map: Map<K, V>, key: K, fresh: V): V {
  if (!map.has(key)) map.set(key, fresh);
  return map.get(key)!;
}

/** A map's values in the order of their keys: the order in which to write rows that others write too. */
export function inKeyOrder<V>(map: Map<string, V>): V[] {
  return [...map.keys()].sort().map((key) => map.get(key)!);
}
