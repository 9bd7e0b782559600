import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_PROBES } from '../../lib/shreds/answers.ts';
import { mayBeText } from '../../lib/shreds/shred.ts';
import { walk } from '../../lib/shreds/walk.ts';
import { fuzzing } from '../support/fuzz.ts';
import { PART, type Posted, posted, type Poster, randomFrom, walked } from './model.ts';

const parts = (count: number) => Math.round(count * PART);
const UPLOAD = [parts(200.4), parts(200.4), parts(90.7), 21_000, parts(1.1), parts(2.2)];
const filesOf = (who: number, { length }: number[]) => Array.from({ length }, (_, index) => `${who}/${index}`);

describe.each(['stamp', 'total', 'counter'] as const)('with a %s', (mode) => {
  test('a file takes two probes, and one if it has one article', async () => {
    expect(await walked(posted([{ mode, files: UPLOAD }]))).toEqual({
      probes: mode === 'counter' ? 12 : 11,
      faults: [],
      whole: filesOf(0, UPLOAD),
      files: 6,
    });
  });

  test('volumes of a whole number of articles are told apart', async () => {
    const files = [parts(60), parts(60), parts(60), parts(20.5)];
    expect(await walked(posted([{ mode, files, ties: 0.4 }]))).toMatchObject({ faults: [], whole: filesOf(0, files) });
  });

  test('the articles around gaps keep their numbers', async () => {
    const files = [parts(600.3), parts(600.3)];
    const result = await walked(posted([{ mode, files, ties: 0.3 }]).filter(({ answer }) => answer.part % 250 !== 0));
    expect(result).toMatchObject({ faults: [], whole: filesOf(0, files) });
    expect(result.probes).toBeLessThan(70);
  });

  test('two posters with the same settings at once give nothing, for few probes', async () => {
    const files = [parts(900.5)];
    const result = await walked(
      posted([
        { mode, files },
        { mode, files },
      ]),
    );
    expect(result.files).toBe(0);
    expect(result.probes).toBeLessThan(40);
  });

  test('articles that cannot be read give nothing', async () => {
    expect(await walked(posted([{ mode, files: UPLOAD }]), () => null)).toMatchObject({ files: 0 });
  });
});

test.each<[string, Partial<Poster>]>([
  ['size of their articles', { partSize: 384_000 }],
  ['size of their articles, however close', { partSize: 720_000 }],
  ['length of their subjects', { subjectLength: 31 }],
  ['domain of their Message-IDs', { domain: 'news' }],
])('two posters at once are parted by the %s', async (_, other) => {
  const [one, another] = [
    [parts(300.4), 9000],
    [parts(260.6), 12_000],
  ];
  const articles = posted([
    { files: one, ties: 0.2 },
    { files: another, ties: 0.2, ...other },
  ]);
  expect(await walked(articles)).toMatchObject({ faults: [], whole: [...filesOf(0, one), ...filesOf(1, another)] });
});

test('articles that are stamped alike stand in the order of their arrival', async () => {
  const articles = posted([{ files: [parts(100.5)], ties: 0.4, connections: 0 }]);
  const answers = new Map(articles.map(({ shred, answer }) => [shred, answer]));
  const [file] = await walk([...answers.keys()], (shred) => Promise.resolve(answers.get(shred)!));
  expect(file.parts.map(({ shred }) => answers.get(shred)!.part)).toEqual(articles.map((_, at) => at + 1));
});

test.each<[string, number[], number, number[]]>([
  ['near its end', [], 98.5, [40]],
  ['past another file', [parts(3)], 98.5, [40]],
  ['past many files of one article', Array.from({ length: 9 }, () => parts(1)), 98.5, [40]],
  ['in the very place, among gaps', [], 81, [40, 81]],
])('a stranger that stands in for a missing article is noticed %s', async (_, others, place, lost) => {
  const articles = posted([{ files: [parts(100.5)] }, { files: [parts(50.5)] }, { files: others }]);
  // The second poster's first article comes before the first's end, and the others after the third poster's.
  for (const { shred, file, answer } of articles) {
    if (file === '0/0') shred.stamp = 10 * answer.part;
    else if (file === '1/0') shred.stamp = answer.part === 1 ? 10 * place : 1005 + 10 * answer.part;
    else shred.stamp = 1010 + Number(file.slice(2)) + answer.part;
  }
  const result = await walked(articles.filter(({ file, answer }) => file !== '0/0' || !lost.includes(answer.part)));
  expect(result.faults).toEqual([]);
});

test('a file that lacks its start and more is not doubted for its own loose end', async () => {
  const articles = posted([{ files: [parts(30.5), parts(20)] }]);
  const { whole } = await walked(
    articles.filter(({ file, answer }) => file !== '0/0' || ![1, 9].includes(answer.part)),
  );
  expect(whole).toEqual(['0/0', '0/1']);
});

test('a file with a gap is not doubted for a loose end whose articles have another size', async () => {
  const articles = posted([{ files: [parts(20)] }, { files: [parts(10.2)], partSize: PART / 2, start: 1000 }]);
  const lost = ['0/0 20', '1/0 9'];
  const { whole } = await walked(articles.filter(({ file, answer }) => !lost.includes(`${file} ${answer.part}`)));
  expect(whole).toEqual(['0/0', '1/0']);
});

test.each([
  [true, 'thanks', 0],
  [false, 'thanks', 9],
  [false, 'qZ3xK7wJ9vB2nM5cR8tY', 0],
])('a small article may be a text, %s: under %s and the total %i', (expected, word, total) => {
  expect(mayBeText({ ...posted([{ files: [900] }])[0]!.shred, word, total })).toBe(expected);
});

test('a lone file of two articles may have a name for each', async () => {
  expect((await walked(posted([{ mode: 'counter', files: [parts(1.5)] }]))).whole).toEqual(['0/0']);
});

test('a file with two names is left out if its third probe fails', async () => {
  const articles = posted([{ mode: 'counter and stamp', files: [parts(60), parts(60)] }]);
  const spliced = articles.filter(({ file, answer }) => file !== (answer.part > 25 ? '0/0' : '0/1'));
  expect((await walked(spliced, ({ answer }) => (answer.part === 2 ? null : answer))).faults).toEqual([]);
});

test('a volume that lacks its end does not cost the one before it', async () => {
  const lost = ['0/0 20', '0/1 60'];
  const articles = posted([{ files: [parts(60), parts(60)] }]);
  const { whole } = await walked(articles.filter(({ file, answer }) => !lost.includes(`${file} ${answer.part}`)));
  expect(whole).toEqual(['0/0', '0/1']);
});

test.each<[string, Poster[], string[]]>([
  ['alone', [], []],
  [
    'beside whole files of two tools',
    [
      { mode: 'counter and stamp', files: [parts(9.5)] },
      { mode: 'counter', files: [parts(20.5)] },
    ],
    ['1/0', '2/0'],
  ],
])(
  'with a counter, the start of one named volume and the end of the next are no file, %s',
  async (_, others, whole) => {
    const articles = posted([{ mode: 'counter and stamp', files: [parts(60), parts(60)] }, ...others]);
    const lost = ({ file, answer }: Posted) => file === (answer.part > 25 ? '0/0' : '0/1');
    expect(await walked(articles.filter((article) => !lost(article)))).toMatchObject({ faults: [], whole });
  },
);

test.each<[Poster['mode'], Partial<Poster>]>([
  ['stamp', { subjectLength: 31 }],
  ['stamp', { domain: 'news' }],
  ['counter', { domain: 'news' }],
])('with a %s, a lone stranger in the very place of a missing article is noticed by its %o', async (mode, looks) => {
  const articles = posted([{ mode, files: [parts(100.5)] }]);
  const isFortieth = ({ answer }: Posted) => answer.part === 40;
  const place = articles.findIndex(isFortieth);
  const stranger = posted([{ mode, files: [parts(100.7)], ...looks }], 2).find(isFortieth)!;
  stranger.shred.stamp = articles[place]!.shred.stamp;
  stranger.shred.header.number = articles[place]!.shred.header.number;
  articles[place] = { ...stranger, file: '1/0' };
  expect(await walked(articles)).toMatchObject({ faults: [], files: 0 });
});

test('with a counter, a few articles that come long after their turn do not cost the file', async () => {
  const { whole } = await walked(posted([{ mode: 'counter', files: [parts(300.5)], late: 0.02 }]));
  expect(whole).toEqual(['0/0']);
});

test('with a counter, the start of one volume does not pass for late articles of the one before', async () => {
  const articles = posted([{ mode: 'counter', files: [parts(100), parts(100)], connections: 1 }]);
  const cut = articles.filter(({ file, answer }) => answer.part > 3 === (file === '0/0'));
  expect((await walked(cut)).faults).toEqual([]);
});

test('with a counter, stamps tell short volumes apart', async () => {
  const files = [parts(14), parts(14), parts(14)];
  expect((await walked(posted([{ mode: 'counter and stamp', files, ties: 0.3 }]))).whole).toEqual(filesOf(0, files));
});

test('with a counter, two claims of a part that are stamped alike are not guessed at', async () => {
  const files = Array.from({ length: 10 }, () => parts(6));
  for (let seed = 1; seed <= 50; seed++)
    expect((await walked(posted([{ mode: 'counter and stamp', files, ties: 0.7 }], seed))).faults).toEqual([]);
});

test('an upload that is gone costs few probes, and not the one behind it', async () => {
  const articles = posted([{ files: [parts(500.5), parts(60.5)], ties: 0.3 }]);
  const { whole, probes } = await walked(articles, ({ file, answer }) => (file === '0/0' ? null : answer));
  expect([whole, probes < 40]).toEqual([['0/1'], true]);
});

test('forged stamps cost a bounded number of probes', async () => {
  const articles = posted([{ files: Array.from({ length: 20 }, () => parts(200.5)) }]);
  const { next } = randomFrom(7);
  for (const { shred } of articles) shred.stamp = Math.floor(next() * 1e6);
  const result = await walked(articles);
  expect(result.files).toBe(0);
  expect(result.probes).toBeLessThan(articles.length / 8);
  for (const { shred } of articles) shred.stamp = 1;
  expect(await walked(articles)).toMatchObject({ files: 0 });
});

test('false totals in subjects give nothing', async () => {
  const articles = posted([{ mode: 'counter', files: [parts(100.5)] }]);
  const result = await walked(articles, ({ answer }) => ({ ...answer, total: 400, size: parts(400) }));
  expect(result).toMatchObject({ files: 0, probes: 1 });
});

test('an endless stream of small files is not probed to its end', async () => {
  const result = await walked(
    posted([{ files: Array.from({ length: 2 * MAX_PROBES }, () => parts(1.5)) }]).slice(0, 4000),
  );
  expect(result.faults).toEqual([]);
  expect(result.probes).toBeLessThan(1000);
});

const size = fc.oneof(
  fc.integer({ min: 500, max: parts(4) }),
  fc.integer({ min: parts(4), max: parts(150) }),
  fc.constantFrom(parts(40), parts(50.5)),
);
const poster = fc.record({
  files: fc.array(size, { minLength: 1, maxLength: 5 }),
  partSize: fc.constantFrom(PART, PART, PART, 384_000, 720_000),
  start: fc.integer({ min: 0, max: 3000 }),
  pace: fc.integer({ min: 2, max: 30 }),
  ties: fc.constantFrom(0, 0.2, 0.5),
  loss: fc.constantFrom(0, 0, 0.005, 0.03),
  connections: fc.integer({ min: 1, max: 20 }),
});
const mode = fc.constantFrom('stamp', 'total', 'counter', 'counter and stamp');

test('whatever the interleaving, ties and gaps, a file is right or is left out', () =>
  fc.assert(
    fc.asyncProperty(
      mode,
      fc.array(poster, { minLength: 1, maxLength: 3 }),
      fc.nat(),
      async (chosen, posters, seed) => {
        const articles = posted(
          posters.map((each) => ({ ...each, mode: chosen })),
          seed,
        );
        expect((await walked(articles)).faults).toEqual([]);
      },
    ),
    fuzzing,
  ));

test('one poster whose stamped articles all arrive loses no file', () =>
  fc.assert(
    fc.asyncProperty(poster, fc.nat(), async (one, seed) => {
      const { whole } = await walked(posted([{ ...one, loss: 0 }], seed));
      expect(whole).toEqual(filesOf(0, one.files));
    }),
    fuzzing,
  ));
