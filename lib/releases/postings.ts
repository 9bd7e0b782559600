import { groupBy, sumOf } from '../lists.ts';
import type { ArticlesByFile } from './chunks.ts';
import type { KnownFile } from './family.ts';
import { type Article, inPartOrder } from './posted-file.ts';
import type { Release } from './release.ts';
import { joinSpans, sizeOf } from './spans.ts';

// A repost is a member of its family beside the first posting. Only one of them is served.

/** What is the same in every posting of a file. Two files of one posting may share a name, as two discs' covers do. */
function withIdentities(files: KnownFile[]): { file: KnownFile; identity: string }[] {
  const counts = new Map<string, number>();
  return files
    .toSorted((a, b) => (a.posted.about.fileIndex ?? 0) - (b.posted.about.fileIndex ?? 0))
    .map((file) => {
      const name = `${file.posted.parts} ${file.posted.about.fileName ?? file.posted.about.key}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return { file, identity: `${counts.get(name)} ${name}` };
    });
}

export const isWhole = ({ seen, posted: { parts } }: KnownFile): boolean => sizeOf(seen, parts) === parts;
const isPostedAgain = ({ merged_via }: Release): boolean => merged_via === 'repost' || merged_via === 'bridge';

/**
 * Each file once, from the best posting that has it: one that is not known to be gone, then one that has it whole,
 * then the most complete, then the earliest.
 * The other postings that are not gone are its copies.
 */
export function servedFiles(files: KnownFile[], dead: number[]): KnownFile[] {
  const ofMembers = groupBy(files, ({ release }) => release);
  if (![...ofMembers.keys()].some(isPostedAgain)) return files;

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

  const doubtful = new Set(
    postings.filter(({ isDead, lacksProbed }) => isDead || lacksProbed).map(({ release }) => release),
  );
  const ranked = postings.flatMap(({ release }) => withIdentities(ofMembers.get(release)!));
  return [...groupBy(ranked, ({ identity }) => identity).values()].map((same) => {
    const all = same.map(({ file }) => file);
    const best = all.find((file) => isWhole(file) && !doubtful.has(file.release)) ?? all[0];
    const others = all.filter((file) => file !== best);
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
