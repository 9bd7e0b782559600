import { distinct, groupBy, sumOf } from '../lists.ts';
import type { ArticlesByFile } from './chunks.ts';
import type { KnownFile } from './family.ts';
import { type Article, inPartOrder } from './posted-file.ts';
import type { Release } from './release.ts';
import { joinSpans, sizeOf } from './spans.ts';

// A repost is a member of its family under the same key as the first posting. Only one of them is served.

const keyOf = ({ key }: Release): string => key.toString('latin1');

/** The same in every posting of one file. */
function sameFile({ release, posted: { about, parts, echoes } }: KnownFile): string {
  return [keyOf(release), about.fileName, echoes ? 0 : about.fileIndex, parts].join('\n');
}

/**
 * Each file once, from the best posting that has it: one that is not known to be gone, then the most complete, then
 * the earliest. The other postings that are not gone are its copies.
 */
export function servedFiles(files: KnownFile[], dead: number[]): KnownFile[] {
  const ofMembers = groupBy(files, ({ release }) => release);
  if (ofMembers.size === 1 || distinct([...ofMembers.keys()].map(keyOf)).length === ofMembers.size) return files;

  const postings = [...ofMembers].map(([release, own]) => ({
    release,
    isDead: dead.includes(release.id),
    lacksProbed: own.some(({ inspections }) => inspections.some(({ outcome }) => outcome === 'missing')),
    parts: sumOf(own, ({ seen }) => sizeOf(seen)),
  }));
  postings.sort(
    (a, b) =>
      +a.isDead - +b.isDead ||
      +a.lacksProbed - +b.lacksProbed ||
      b.parts - a.parts ||
      a.release.first_posted - b.release.first_posted,
  );

  return [
    ...groupBy(
      postings.flatMap(({ release }) => ofMembers.get(release)!),
      sameFile,
    ).values(),
  ].map(([best, ...others]) => {
    const copies = others.filter(({ release }) => !dead.includes(release.id));
    return { ...best!, copies, seen: joinSpans([best!, ...copies].flatMap(({ seen }) => seen)) };
  });
}

/** A file's articles in order of part: its own, and from its copies those that it lacks. */
export function articlesOf(file: KnownFile, byRelease: Map<number, ArticlesByFile>): Article[] {
  const [own, ...copied] = [file, ...file.copies].map(
    ({ release, position }) => byRelease.get(release.id)?.get(position) ?? [],
  );
  if (copied.length === 0) return own!;
  const byPart = new Map(
    [own!, ...copied]
      .flat()
      .reverse()
      .map((article) => [article.part, article]),
  );
  return [...byPart.values()].sort(inPartOrder);
}
