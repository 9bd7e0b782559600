/**
 * Fetches items ahead of their use, `depth` at a time, and uses them in order. `next` gives null when it has none
 * for now, and is asked again after each use. The network works while headers are parsed and stored.
 */
export async function readAhead<Item, Fetched>(
  depth: number,
  next: () => Promise<Item | null>,
  fetch: (item: Item) => Promise<Fetched>,
  use: (item: Item, fetched: Fetched) => Promise<void> | void,
): Promise<void> {
  const queue: { item: Item; fetched: Promise<Fetched> }[] = [];
  for (;;) {
    while (queue.length < depth) {
      const item = await next();
      if (item === null) break;
      const fetched = fetch(item);
      // Its failure is met when its turn comes, unless an earlier one has ended the work by then.
      fetched.catch(() => {});
      queue.push({ item, fetched });
    }
    const first = queue.shift();
    if (!first) return;
    await use(first.item, await first.fetched);
  }
}
