import { expect, test } from 'vitest';
import { titleHashesOf } from '../../lib/merge/volume-sets.ts';
import { planVolumes } from '../../lib/merge/volumes-plan.ts';
import type { Family } from '../../lib/releases/family.ts';
import { hex, randomStem } from '../support/uploads.ts';
import { family, ids } from './families.ts';

const TITLE = 'Slate.Quarry.2021.720p-OWL';

type Options = { label?: string; stem?: string; size?: number; minute?: number; poster?: string };

function volumes(numbers: number[], { label = '', stem = TITLE, size = 700_000, ...setting } = {} as Options) {
  const subjectOf = (number: number, n: number) =>
    `${label} [${n + 1}/${numbers.length}] "${stem}.part${number}.rar"`.trim();
  return family(
    numbers.map((number, n) => ({ subject: subjectOf(number, n), size })),
    setting,
  );
}

const named = (...names: string[]) => names.map((name) => family([{ subject: `"${name}"` }]));
const joins = (...families: Family[]) => planVolumes(families).map(({ join }) => ids(join));

test.each([
  [`${TITLE}.rar`, `${TITLE}.r00`, `${TITLE}.r01`],
  [`${TITLE}.7z.001`, `${TITLE}.7z.002`],
  [`${TITLE}.mkv.001`, `${TITLE}.mkv.002`],
  [`${TITLE}.z01`, `${TITLE}.z02`, `${TITLE}.zip`],
  [`${TITLE}.part01.rar`, `${TITLE}.part02.rar`, `${TITLE}.part04.rar`],
])('%s joins %s', (...names) => {
  const pieces = named(...names);
  expect(new Set(pieces.flatMap(titleHashesOf)).size).toBe(1);
  expect(joins(...pieces)).toEqual([ids(pieces)]);
});

test.each<[string, Family[]]>([
  ['both are whole', [volumes([1, 2]), volumes([1, 2], { poster: 'bo' })]],
  ['a volume occurs twice', [volumes([1, 2, 3]), volumes([3, 4])]],
  ['they are packed differently', named(`${TITLE}.part1.rar`, `${TITLE}.7z.002`)],
  ['they are cut to different sizes', [volumes([1, 2, 4]), volumes([3], { size: 500_000 })]],
  [
    'the first has come to a short last volume',
    [family([{ subject: `"${TITLE}.rar"` }, { subject: `"${TITLE}.r00"`, size: 9000 }]), ...named(`${TITLE}.r01`)],
  ],
  [
    'the first is a whole archive',
    [
      family([
        {
          subject: `"${TITLE}.rar"`,
          probed: { kind: 'rar', listing: { largest: [], complete: true, payloadFiles: 1, payloadBytes: 690_000 } },
        },
      ]),
      ...named(`${TITLE}.r00`),
    ],
  ],
  [
    'other volumes do not show their numbers',
    [1, 2].map((n) =>
      family([{ subject: `"${hex(1)}"`, probed: { yenc_name: `${TITLE}.part${n}.rar` } }, { subject: `"${hex(2)}"` }]),
    ),
  ],
  [
    'posters under one counter have cut their volumes differently',
    [1, 2].map((n) =>
      family([{ subject: `[${n}/2] "${TITLE}.part${n}.rar"`, size: n * 500_000 }], { poster: `p${n}` }),
    ),
  ],
  ['a number is far beyond the others', [volumes([1, 2, 3]), volumes([99])]],
  ['over 48 hours lie between them', [volumes([1, 2]), volumes([3], { minute: 48 * 60 + 1 })]],
  ['one has not settled', [volumes([1, 2]), { ...volumes([3]), settled: false }]],
  [
    'their labels name different episodes',
    [volumes([1], { label: 'Slate Quarry S01E01' }), volumes([2], { label: 'Slate Quarry S01E02' })],
  ],
  [
    'a plain stem stands under different labels',
    ['Alder Creek 2018', 'Birch Lane 2019'].map((label, n) => volumes([n + 1], { label, stem: 'holiday' })),
  ],
  [
    'a fill fits two uploads alike',
    [volumes([1, 3]), volumes([1, 3], { poster: 'bo' }), volumes([2], { poster: 'cy' })],
  ],
  [
    'two postings with a poster for each volume overlap',
    [1, 1, 2, 2].map((number, n) => volumes([number], { poster: `p${n}` })),
  ],
])('nothing is joined where %s', (_, families) => {
  expect(joins(...families)).toEqual([]);
});

test('a title over a random stem joins volumes from different posters', () => {
  const pieces = [1, 2].map((n) => volumes([n], { label: TITLE, stem: randomStem(1), poster: `p${n}` }));
  expect(titleHashesOf(pieces[0]!)).toContain(titleHashesOf(pieces[1]!)[0]);
  expect(joins(...pieces)).toEqual([ids(pieces)]);
});

test.each([
  [90, 1],
  [-90, 0],
])('a damaged volume is replaced only by a later copy (minute %i)', (minute, merges) => {
  const [damaged, copy] = [volumes([1, 2]), volumes([2], { minute })];
  for (const { files } of [damaged, copy]) files.at(-1)!.posted.parts = 2;
  expect(joins(damaged, copy)).toHaveLength(merges);
});

test('a fill goes to the upload that lacks it, beside a whole one', () => {
  const [lacking, fill] = [volumes([1, 3]), volumes([2], { poster: 'cy', minute: 900 })];
  expect(joins(volumes([1, 2, 3], { poster: 'bo' }), lacking, fill)).toEqual([ids([lacking, fill])]);
});

test('of two uploads that lack it, a fill goes to its poster’s, also without the label', () => {
  const [own, other] = ['ann', 'bo'].map((poster) =>
    volumes([1, 3], { poster, label: 'Alder Creek 2018', stem: 'holiday' }),
  );
  const fill = volumes([2], { minute: 900, stem: 'holiday' });
  expect(joins(own!, other!, fill)).toEqual([ids([own!, fill])]);
});

test('a poster’s fill may say so in its label', () => {
  const labels = ['Alder Creek 2018', 'Fill for Alder Creek 2018'];
  const pieces = [[1, 3], [2]].map((numbers, n) => volumes(numbers, { label: labels[n]!, stem: 'holiday' }));
  expect(joins(...pieces)).toEqual([ids(pieces)]);
});

test('two postings with a poster for each volume are told apart by time', () => {
  const [first, second] = [0, 60].map((minute) =>
    [1, 2].map((n) => volumes([n], { minute, poster: `p${minute} ${n}` })),
  );
  expect(joins(...first!, ...second!)).toEqual([ids(first!), ids(second!)]);
});

test('sidecars join scattered volumes that they came with, once', () => {
  const lone = (counter: string, end: string, minute = 0) =>
    family([{ subject: `[${counter}] "${TITLE}.${end}"` }], { minute, poster: counter + end });
  const own = [lone('1/5', 'part1.rar'), lone('2/5', 'part2.rar'), lone('3/5', 'nfo')];
  const others = [
    lone('4/5', 'sfv', 11),
    lone('1/1', 'srr'),
    lone('0/5', 'nzb'),
    lone('4/5', 'par2'),
    lone('5/5', 'par2'),
  ];
  expect(joins(...own, ...others)).toEqual([ids(own)]);
});

test('a stem that says nothing is a title only with its label or, if random, its poster', () => {
  const hashes = (options: object, numbers = [2]) => titleHashesOf(volumes(numbers, options));
  expect(hashes({ stem: 'video' })).toEqual([]);
  expect(hashes({ stem: 'video', label: 'Alder Creek 2018' })).not.toEqual(
    hashes({ stem: 'video', label: 'Birch Lane 2019' }),
  );
  expect(hashes({ stem: randomStem(1) })).toEqual(hashes({ stem: randomStem(1) }, [1, 3]));
  expect(hashes({ stem: randomStem(1) })).not.toEqual(hashes({ stem: randomStem(1), poster: 'bo' }));
  const ended = [700_000, 9000].map((size, n) => ({
    subject: `[${n + 1}/2] "${randomStem(1)}.part${n + 1}.rar"`,
    size,
  }));
  expect(titleHashesOf(family(ended))).toEqual([]);
});

test('of hundreds of pieces, those that all fit are joined and copies are not', () => {
  const pieces = (numberOf: (n: number) => number) =>
    Array.from({ length: 300 }, (_, n) => volumes([numberOf(n)], { poster: `p${n}` }));
  expect(joins(...pieces((n) => n + 1))[0]).toHaveLength(300);
  expect(joins(...pieces(() => 2))).toEqual([]);
});
