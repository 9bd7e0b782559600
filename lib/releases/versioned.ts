/** Reads a JSON array of arrays that begins with the number of its version. Version 1 has no number. */
export function readVersioned<Item extends unknown[]>(
  text: string,
  newest: number,
): { version: number; items: Item[] } {
  const items = JSON.parse(text) as (number | Item)[];
  const version = typeof items[0] === 'number' ? (items.shift() as number) : 1;
  if (version > newest)
    throw new Error(`A release is stored in version ${version}, and this program reads up to ${newest}`);
  return { version, items: items as Item[] };
}
