import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Header } from '../../lib/formats/overview.ts';
import { gather } from '../../lib/headers/gather.ts';
import { Allotment } from '../../lib/headers/place.ts';
import { groupBy } from '../../lib/lists.ts';
import { type ArticlesByFile } from '../../lib/releases/chunks.ts';
import { dropNeedlessTails } from '../../lib/releases/posted-file.ts';
import { hashKey, type Release } from '../../lib/releases/release.ts';
import { decodeFiles, encodeFiles } from '../../lib/releases/stored-files.ts';
import { fuzzing } from '../support/fuzz.ts';

const START = Date.UTC(2024, 2, 14) / 1000;
const WORDS = ['Alder', 'Birch', 'Cedar', 'Dune', 'Elm', 'Fern', 'Gorse', 'Heath', 'Ivy', 'Juniper', 'Kelp', 'Larch'];

/** What `ingest` does, on releases in memory. They pass through their stored form between batches. */
class Shelf {
  private readonly rows = new Map<
    number,
    { release: Release; files: string; chunks: ArticlesByFile[]; isLoose: boolean }
  >();
  private ids = 0;

  read(headers: Header[], group = 1) {
    for (const [text, postings] of groupBy(gather(headers).postings, ({ key }) => key)) {
      const key = hashKey(text);
      const stored = [...this.rows.values()]
        .filter(({ release }) => release.key.equals(key))
        .map(({ release, files, isLoose }) => ({ release: { ...release, files: decodeFiles(files, 0) }, isLoose }));
      const arrivals = postings.map((posting) => ({ posting, group: { id: group, numbering: 1 } }));
      const allotment = new Allotment(key, stored, arrivals);
      for (const draft of allotment.dissolved) {
        draft.recall(this.articlesOf(draft.release.id));
        this.rows.delete(draft.release.id);
      }
      allotment.finish();
      for (const draft of allotment.drafts) {
        const { release } = draft;
        release.id ||= ++this.ids;
        dropNeedlessTails(release.files);
        const { chunks = [], isLoose = true } = this.rows.get(release.id) ?? {};
        this.rows.set(release.id, {
          release,
          files: encodeFiles(release.files, 0),
          chunks: [...chunks, draft['added']],
          isLoose,
        });
      }
    }
    return this;
  }

  settle() {
    for (const row of this.rows.values()) row.isLoose = false;
    return this;
  }

  /** The message-ids of each release. */
  get releases() {
    const idsOf = (id: number) => [...this.articlesOf(id).values()].flat().map(({ messageId }) => messageId);
    return inOrder([...this.rows.keys()].map(idsOf));
  }

  private articlesOf(id: number) {
    const all: ArticlesByFile = new Map();
    for (const [file, articles] of this.rows.get(id)!.chunks.flatMap((chunk) => [...chunk])) {
      all.set(file, [...(all.get(file) ?? []), ...articles]);
    }
    return all;
  }
}

const inOrder = (releases: string[][]) => releases.map((ids) => ids.toSorted().join(' ')).sort();

/** Ways to name file `n` of upload `u`. */
const STYLES = {
  volumes: (u: number, n: number) => `HL.S02E0${u + 1}.part${n}.rar`,
  tracks: (u: number, n: number) => `0${n} - ${WORDS[(3 * u + n) % WORDS.length]} Song.mp3`,
  'tracks with a cover': (u: number, n: number) => (n === 2 ? 'cover.jpg' : STYLES.tracks(u, n)),
  reposts: (_: number, n: number) => `HL.S02.part${n}.rar`,
};

interface Line {
  subject: string;
  messageId: string;
}

/** An upload's articles. All uploads share a poster, a label and a total. */
function upload(u: number, nameOf: (u: number, n: number) => string, files: number, parts: number): Line[] {
  return Array.from({ length: files * parts }, (_, index) => {
    const [n, part] = [Math.floor(index / parts) + 1, (index % parts) + 1];
    const subject = `Harbour Lights Season 2 (2019) [${n}/${files}] - "${nameOf(u, n)}" yEnc (${part}/${parts})`;
    return { subject, messageId: `${'abcd'[u]}${n}.${part}@example.net` };
  });
}

const feedOf = (lines: Line[], seconds: number): Header[] =>
  lines.map((line, index) => ({
    ...line,
    number: index + 1,
    poster: 'poster@example.net',
    time: START + index * seconds,
    bytes: 700_000,
  }));

const idsOf = (uploads: Line[][]) => inOrder(uploads.map((lines) => lines.map(({ messageId }) => messageId)));

/** Every way to read a feed in three pieces: forwards, backwards, and outwards from the middle. */
function* readings(feed: Header[]) {
  for (let low = 0; low <= feed.length; low++) {
    for (let high = low; high <= feed.length; high++) {
      const [a, b, c] = [feed.slice(0, low), feed.slice(low, high), feed.slice(high)];
      yield* [
        [a, b, c],
        [c, b, a],
      ];
      // The end of a file and the start of its repost, with nothing else of either, look like one file out of order.
      const cutFile = (index: number) => feed[index]?.subject.split(' yEnc')[0];
      if (cutFile(low) !== cutFile(high - 1)) yield [b, c, a];
    }
  }
}

const shapes = fc.record({
  style: fc.constantFrom(...Object.values(STYLES)),
  count: fc.integer({ min: 2, max: 3 }),
  files: fc.integer({ min: 2, max: 3 }),
  parts: fc.integer({ min: 1, max: 3 }),
  seconds: fc.constantFrom(0, 1, 60, 700),
});
const uploadsOf = ({ style, count, files, parts }) =>
  Array.from({ length: count }, (_, u) => upload(u, style, files, parts));

describe('uploads that share a poster, a label and a total keep their own files', () => {
  test('wherever the feed is cut, forwards and backwards', () => {
    const property = fc.property(shapes, (shape) => {
      const uploads = uploadsOf(shape);
      for (const pieces of readings(feedOf(uploads.flat(), shape.seconds))) {
        const shelf = new Shelf();
        for (const piece of pieces) shelf.read(piece);
        expect(shelf.releases, pieces.map((piece) => piece[0]?.number).join()).toEqual(idsOf(uploads));
      }
    });
    fc.assert(property, { ...fuzzing, numRuns: 12 });
  });

  test('one article at a time, settling after each, or backwards', () => {
    const property = fc.property(shapes, (shape) => {
      const uploads = uploadsOf(shape);
      const feed = feedOf(uploads.flat(), shape.seconds);
      expect(feed.reduce((shelf, header) => shelf.read([header]).settle(), new Shelf()).releases).toEqual(
        idsOf(uploads),
      );
      expect(feed.reduceRight((shelf, header) => shelf.read([header]), new Shelf()).releases).toEqual(idsOf(uploads));
    });
    fc.assert(property, { ...fuzzing, numRuns: 100 });
  });

  test('in every order of groups, crossposted or not', () => {
    const groups = fc.array(fc.constantFrom([1], [2], [1, 2]), { minLength: 3, maxLength: 3 });
    const property = fc.property(
      shapes.filter(({ seconds }) => seconds > 0),
      groups,
      fc.nat(),
      (shape, groupsOf, cut) => {
        const uploads = uploadsOf(shape);
        const feed = feedOf(uploads.flat(), shape.seconds);
        const inGroup = (group: number) =>
          feed.filter((_, index) => groupsOf[Math.floor(index / uploads[0]!.length)]!.includes(group));
        for (const order of [
          [1, 2],
          [2, 1],
        ]) {
          const shelf = new Shelf();
          for (const group of order) {
            const [own, at] = [inGroup(group), cut % feed.length];
            shelf.read(own.slice(at), group).read(own.slice(0, at), group).settle();
          }
          expect(shelf.releases).toEqual(idsOf(uploads));
        }
      },
    );
    fc.assert(property, { ...fuzzing, numRuns: 150 });
  });
});

/** Reads a feed in two pieces, at every cut and in both orders. */
function expectAtEveryCut(lines: Line[], expected: Line[][]) {
  const feed = feedOf(lines, 1);
  for (let cut = 0; cut < feed.length; cut++) {
    const [head, tail] = [feed.slice(0, cut), feed.slice(cut)];
    expect(new Shelf().read(head).read(tail).releases, `forwards, cut at ${cut}`).toEqual(idsOf(expected));
    expect(new Shelf().read(tail).read(head).releases, `backwards, cut at ${cut}`).toEqual(idsOf(expected));
  }
}

describe('awkward feeds', () => {
  test('two uploads side by side are told apart by their stems', () => {
    const [a, b] = [upload(0, STYLES.volumes, 3, 2), upload(1, STYLES.volumes, 3, 2)];
    expectAtEveryCut(
      a.flatMap((line, index) => (index % 2 ? [line, b[index]!] : [b[index]!, line])),
      [a, b],
    );
  });

  test('the end of one set of volumes and the start of another do not make one upload', () => {
    const [a, b] = [upload(0, STYLES.volumes, 2, 1).slice(0, 1), upload(1, STYLES.volumes, 2, 1).slice(1)];
    expectAtEveryCut([...a, ...b], [a, b]);
  });

  test.each(['tracks', 'reposts'] as const)(
    'of %s, the next upload does not fill a hole in the one before',
    (style) => {
      const [a, b] = [upload(0, STYLES[style], 3, 1).slice(1), upload(1, STYLES[style], 3, 1)];
      expectAtEveryCut([...a, ...b], [a, b]);
    },
  );

  test('files and parts that arrive in any order are one upload', () => {
    const lines = upload(0, STYLES.tracks, 3, 4);
    fc.assert(
      fc.property(fc.shuffledSubarray(lines, { minLength: lines.length }), (shuffled) =>
        expectAtEveryCut(shuffled, [lines]),
      ),
      { ...fuzzing, numRuns: 20 },
    );
  });

  test('an article that is sent twice does not take the rest of its upload with it', () => {
    const lines = upload(0, STYLES.volumes, 3, 8);
    const again = { ...lines[10]!, messageId: 'again@example.net' };
    const shelf = new Shelf().read(feedOf(lines.toSpliced(13, 0, again), 1));
    expect(shelf.releases).toContain(idsOf([lines])[0]);
  });

  test('the same file under another part total is another release', () => {
    const [small, large] = [upload(0, STYLES.reposts, 1, 6), upload(1, STYLES.reposts, 1, 4)];
    const halves = [small.slice(0, 2), large.slice(2)];
    expect(new Shelf().read(feedOf(halves.flat(), 1)).releases).toEqual(idsOf(halves));
  });

  test('a flood of one subject makes a bounded number of releases', () => {
    const [line] = upload(0, STYLES.volumes, 2, 1);
    const flood = Array.from({ length: 1000 }, (_, index) => ({ ...line!, messageId: `${index}@example.net` }));
    expect(new Shelf().read(feedOf(flood, 1)).releases).toHaveLength(100);
  });
});

test.each([
  ['both begin out of order', [2, 1, 3, 4, 5], [2, 3, 1, 4, 5]],
  ['both are two parts, the wrong way round', [2, 1], [2, 1]],
  ['the repost begins with what the first lacks', [1, 2, 4, 5], [3, 1, 2, 4, 5]],
])('a repost minutes later trades no articles with the first posting, where %s', (_, ...orders) => {
  const postings = orders.map((order, u) => order.map((part) => upload(u, STYLES.reposts, 1, 5)[part - 1]!));
  const feed = feedOf(postings.flat(), 1);
  for (const header of feed.slice(orders[0].length)) header.time += 180;
  expect(new Shelf().read(feed).releases).toEqual(idsOf(postings));
});

describe('a repost trades nothing with the first posting', () => {
  const [first, again] = [0, 1].map((u) => upload(u, STYLES.reposts, 4, 6)) as [Line[], Line[]];
  /** Each pair of articles the wrong way round. */
  const disordered = (lines: Line[]) => lines.map((_, index) => lines[index ^ 1]!);
  const sideBySide = (lag: number) =>
    [...first.entries(), ...again.map((line, index): [number, Line] => [index + lag + 0.5, line])]
      .sort(([a], [b]) => a - b)
      .map(([, line]) => line);
  const cutShort = first.slice(0, 12);
  const withHole = first.toSpliced(7, 1);

  test.each<[string, Line[], Line[]]>([
    ['at once, both out of order', [...disordered(first), ...disordered(again)], first],
    ['at once, beginning with a part that the first lacks', [...withHole, ...disordered(again)], withHole],
    ['after the first was cut short', [...cutShort, ...disordered(again)], cutShort],
    ['a few articles behind it', sideBySide(3), first],
    ['a file behind it', sideBySide(7), first],
  ])('when it comes %s', (_, lines, own) => {
    expect(new Shelf().read(feedOf(lines, 1)).releases).toEqual(idsOf([own, again]));
  });
});

test('two uploads that begin with the same cover, side by side, are no reposts', () => {
  const [one, other] = [0, 1].map((u) => upload(u, (_, n) => (n === 1 ? 'cover.jpg' : STYLES.volumes(u, n)), 4, 1));
  const [ownCover, otherCover] = [one!.shift()!, other!.shift()!];
  const { releases } = new Shelf().read(feedOf([ownCover, otherCover, ...one!, ...other!], 1));
  expect(releases.map((ids) => ids.replace(/.1\.1@\S+ ?/, '').trim()).sort()).toEqual(idsOf([one!, other!]));
});

test('a slow posting whose files are out of order is whole beside its repost', () => {
  const [first, again] = [0, 1].map((u) => upload(u, STYLES.reposts, 4, 1)) as [Line[], Line[]];
  const lines = [...first, ...[0, 1, 3, 2].map((index) => again[index]!)];
  expect(new Shelf().read(feedOf(lines, 120)).releases).toEqual(idsOf([first, again]));
});

test('a range of episodes that all files have is no counter', () => {
  const lines = [1, 2].map((n) => ({
    subject: `Harbour Lights (01-12) "HL.S02.part${n}.rar" yEnc (1/1)`,
    messageId: `${n}@example.net`,
  }));
  expect(new Shelf().read(feedOf(lines, 1)).releases).toEqual(idsOf([lines]));
});

test('files that are sent twice here and there do not cut an upload', () => {
  const [first, again] = [0, 1].map((u) => upload(u, STYLES.reposts, 4, 1)) as [Line[], Line[]];
  const lines = [first[0]!, first[1]!, again[1]!, first[2]!, first[3]!];
  const sizes = new Shelf().read(feedOf(lines, 1)).releases.map((ids) => ids.split(' ').length);
  expect(sizes.sort((a, b) => a - b)).toEqual([1, 4]);
});
