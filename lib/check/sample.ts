// Picks some of a release's articles by their place, so that only those need to be read from its chunks.
import { randomInt } from 'node:crypto';
import { getOrSet, sumOf } from '../lists.ts';
import { unpackChunks, type WantedParts } from '../releases/chunks.ts';
import type { KnownFile } from '../releases/family.ts';
import type { Article } from '../releases/posted-file.ts';
import { articlesOf } from '../releases/postings.ts';
import type { PartsByFile } from '../releases/repair.ts';
import { lengthOf, sizeOf } from '../releases/spans.ts';

export interface FileArticle extends Article {
  file: KnownFile;
}

/** Evenly spread articles of some files, drawn in steps. They differ from check to check. */
export class Sample {
  private readonly files: KnownFile[];
  readonly total: number;
  /** By their place in the row of all the files' articles. */
  private readonly drawn = new Set<number>();

  constructor(files: KnownFile[]) {
    this.files = files;
    this.total = sumOf(files, ({ seen }) => sizeOf(seen));
  }

  /** The share of the articles that has been drawn. */
  get share(): number {
    return this.total > 0 ? this.drawn.size / this.total : 1;
  }

  /** This many, less those that were drawn before. */
  draw(wanted: number, { withEnds = true } = {}): PartsByFile {
    const count = Math.min(wanted, this.total);
    // Each is drawn from a stretch of its own. Even steps could fall in with a takedown of every other article.
    const border = (n: number): number => Math.floor((n * this.total) / count);
    const spread = Array.from({ length: count }, (_, n) => randomInt(border(n), border(n + 1)));
    // A takedown may take just the first article of each file, or the last.
    if (withEnds && count > 1) [spread[0], spread[count - 1]] = [0, this.total - 1];
    const places = spread.filter((place) => !this.drawn.has(place));
    for (const place of places) this.drawn.add(place);

    const parts: PartsByFile = new Map();
    let [next, start] = [0, 0];
    for (const file of this.files) {
      for (const span of file.seen) {
        for (; places[next]! < start + lengthOf(span); next++)
          getOrSet(parts, file, []).push(span[0] + places[next]! - start);
        start += lengthOf(span);
      }
    }
    return parts;
  }
}

/** These articles, from the chunks of each release. */
export function findArticles(parts: PartsByFile, chunks: Map<number, Buffer[]>): FileArticle[] {
  const wanted = new Map<number, WantedParts>();
  for (const [file, own] of parts)
    for (const { release, position } of [file, ...file.copies])
      getOrSet(wanted, release.id, new Map()).set(position, new Set(own));
  const found = new Map([...wanted].map(([id, own]) => [id, unpackChunks(chunks.get(id) ?? [], own)]));
  return [...parts.keys()].flatMap((file) =>
    articlesOf(file, found).map(({ part, bytes, messageId }) => ({ part, bytes, messageId, file })),
  );
}
