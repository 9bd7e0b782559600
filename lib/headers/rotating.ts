// Some tools change From with every article. Under a readable subject, whose key has the poster, each article then
// starts a posting of its own.
import { getOrSet, groupBy } from '../lists.ts';
import { inPartOrder } from '../releases/posted-file.ts';
import { keyText } from '../releases/release.ts';
import type { Posting } from './gather.ts';

/** Two posters of one title may each have one article in a batch. */
const MIN_POSTERS = 3;

/** Whether no poster comes twice, and some file has two parts among these. */
function haveAPosterEach(postings: Posting[]): boolean {
  const count = (kindOf: (posting: Posting) => string): number => new Set(postings.map(kindOf)).size;
  return (
    postings.length >= MIN_POSTERS &&
    count(({ poster }) => poster) === postings.length &&
    count(({ file }) => file) < count(({ file, articles }) => `${articles[0]!.part} ${file}`)
  );
}

/** One posting for each file, and another where a part comes again. */
function joinByFile(key: string, lone: Posting[]): Posting[] {
  const byFile = new Map<string, { parts: Set<number>; pieces: Posting[] }[]>();
  for (const posting of lone) {
    const [copies, { part }] = [getOrSet(byFile, posting.file, []), posting.articles[0]!];
    if (copies.at(-1)?.parts.has(part) ?? true) copies.push({ parts: new Set(), pieces: [] });
    copies.at(-1)!.parts.add(part);
    copies.at(-1)!.pieces.push(posting);
  }
  return [...byFile.values()].flat().map(({ pieces }) => {
    const [first, times] = [pieces[0]!, pieces.map((piece) => piece.times[0]).sort((a, b) => a - b)];
    const articles = pieces.flatMap((piece) => piece.articles).sort(inPartOrder);
    const echoes = pieces.some(({ about }) => about.fileIndex !== first.about.fileIndex);
    return { ...first, key, articles, echoes, times: [times[0]!, times.at(-1)!] };
  });
}

/** Puts such articles together, under a key without a poster. */
export function joinRotating(postings: Posting[]): Posting[] {
  const lone = postings.filter(
    ({ articles, about }) => articles.length === 1 && about.name !== null && !about.anyPoster,
  );
  const rotating = [...groupBy(lone, ({ about }) => keyText(about, ''))].filter(([, some]) => haveAPosterEach(some));
  if (rotating.length === 0) return postings;
  const joined = new Set(rotating.flatMap(([, some]) => some));
  return [
    ...postings.filter((posting) => !joined.has(posting)),
    ...rotating.flatMap(([key, some]) => joinByFile(key, some)),
  ];
}
