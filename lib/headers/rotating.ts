// Some tools change From with every article, at random or among a few. Under a readable subject, whose key has the
// poster, each poster's articles then make postings of their own.
import { distinct, groupBy, sumOf } from '../lists.ts';
import { keyText } from '../releases/release.ts';
import type { Posting } from './gather.ts';
import { DISORDER_SECONDS, splitIntoPostings, timesOf } from './reposts.ts';

/** Two posters of one title may each have one article in a batch. */
const MIN_POSTERS = 3;
/** Posters take turns where From changes this often from one part to the next, and for this share of their articles. */
const MIN_TURNS = 3;
const TURN_SHARE = 1 / 5;

const posterOf = ({ poster }: Posting): string => poster;
const byFile = (postings: Posting[]): Posting[][] => [...groupBy(postings, ({ file }) => file).values()];

/** Of postings of one article: all, if no poster comes twice and some file has two parts among them. */
function withAPosterEach(postings: Posting[]): Posting[] {
  const lone = postings.filter(({ articles }) => articles.length === 1);
  const count = (kindOf: (posting: Posting) => string): number => new Set(lone.map(kindOf)).size;
  const haveOneEach =
    lone.length >= MIN_POSTERS &&
    count(posterOf) === lone.length &&
    count(({ file }) => file) < count(({ file, articles }) => `${articles[0]!.part} ${file}`);
  return haveOneEach ? lone : [];
}

/** The posters on both sides of each change of From between two parts of a file that were posted once, and together. */
function turnsIn(ofFile: Posting[]): string[][] {
  const all = ofFile.flatMap(({ poster, articles }) => articles.map(({ part, time }) => ({ poster, part, time })));
  const byPart = groupBy(all, ({ part }) => part);
  return [...byPart].flatMap(([part, [one, again]]) => {
    const [next, nextAgain] = byPart.get(part + 1) ?? [];
    const isTurn = next && next.poster !== one!.poster && Math.abs(next.time - one!.time) <= DISORDER_SECONDS;
    return isTurn && !again && !nextAgain ? [[one!.poster, next.poster]] : [];
  });
}

/** The postings of the posters who take turns. */
function ofAPool(postings: Posting[]): Posting[] {
  const turns = byFile(postings).flatMap(turnsIn);
  const pool = new Set(turns.flat());
  const own = postings.filter(({ poster }) => pool.has(poster));
  return turns.length >= Math.max(MIN_TURNS, TURN_SHARE * sumOf(own, ({ articles }) => articles.length)) ? own : [];
}

function joinFile(key: string, pieces: Posting[]): Posting[] {
  const posts = pieces.flatMap(({ articles }) => articles).sort((a, b) => a.part - b.part || a.number - b.number);
  const byFirst = new Map(pieces.map((piece) => [piece.articles[0], piece]));
  const echoes = pieces.some((piece) => piece.echoes || piece.about.fileIndex !== pieces[0]!.about.fileIndex);
  return splitIntoPostings(posts).map((articles) => ({
    ...(byFirst.get(articles[0]) ?? pieces[0]!),
    key,
    articles,
    echoes,
    times: timesOf(articles),
  }));
}

/** Puts such articles together, under a key without a poster. */
export function joinRotating(postings: Posting[]): Posting[] {
  const readable = postings.filter(({ about }) => about.name !== null && !about.anyPoster);
  const rotating = [...groupBy(readable, ({ about }) => keyText(about, ''))]
    .filter(([, alike]) => alike.some(({ poster }) => poster !== alike[0]!.poster))
    .map(([key, alike]) => ({ key, own: distinct([...withAPosterEach(alike), ...ofAPool(alike)]) }));
  const joined = new Set(rotating.flatMap(({ own }) => own));
  return [
    ...postings.filter((posting) => !joined.has(posting)),
    ...rotating.flatMap(({ key, own }) => byFile(own).flatMap((pieces) => joinFile(key, pieces))),
  ];
}
