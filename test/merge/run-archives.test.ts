import { describe, expect, test } from 'vitest';
import { planFold } from '../../lib/merge/fold.ts';
import { planRun } from '../../lib/merge/run-plan.ts';
import { areSeveralWorks, isFalseRun } from '../../lib/merge/works.ts';
import { type Family, familyOf } from '../../lib/releases/family.ts';
import { isStrangersSet } from '../../lib/releases/folded.ts';
import { type Listing, shortHashOf } from '../../lib/releases/listing.ts';
import { areWholeArchive, furtherArchives } from '../../lib/releases/run-archives.ts';
import { hex } from '../support/uploads.ts';
import { family, ids, known, type Sketch } from './families.ts';

type File = Partial<Sketch>;

const [FILM, OTHER] = ['Alder.Creek.2018.720p-OWL.mkv', 'Birch.Lane.2019.720p-OWL.mkv'];
const UNPROBED: File = {};

const listingOf = (name: string, size: number): Listing => ({
  largest: [{ name, size, hash: hex(name).slice(0, 16) }],
  complete: false,
  payloadFiles: 1,
  payloadBytes: size,
});
const rar = (volume: 'first' | 'later', name: string, size = 1_390_000, more = {}): File => ({
  probed: { kind: 'rar', hash: Buffer.alloc(16), listing: { ...listingOf(name, size), volume }, ...more },
});
const rars = (name: string) => [rar('first', name), rar('later', name)];
const zip = (size: number): File => ({ size, probed: { kind: 'zip', listing: listingOf(`${size}.dat`, size) } });
const sevenZip = (archiveSize: number): File => ({
  probed: { kind: '7z', listing: { largest: [], complete: false, payloadFiles: 0, payloadBytes: 0, archiveSize } },
});
const par2 = (bytes: number, complete = false): File => ({
  size: 900,
  probed: { kind: 'par2', listing: { ...listingOf('x.bin', bytes), complete } },
});

/** A release for each file, under one counter and random subjects. */
const runOf = (files: File[]) =>
  files.map((file, n) => family([{ subject: `[${n + 1}/${files.length}] "${hex(n)}"`, ...file }]));

function joined(run: Family[], folded: Family[] = []) {
  for (const { root } of run.slice(1)) root.merged_via = 'counter';
  for (const { root } of folded) root.merged_via = 'sidecar';
  const all = [...run, ...folded];
  return familyOf(
    all.map(({ root }) => root),
    all.flatMap(({ inspections }) => inspections),
  );
}

test.each<[boolean, string, File[]]>([
  [true, 'two sets of volumes', [...rars('a.bin'), ...rars('b.bin')]],
  [false, 'the same under one par2 set', [...rars('a.bin'), ...rars('b.bin'), par2(2_800_000)]],
  [false, 'volumes and a sample', [...rars('a.bin'), { probed: { yenc_name: 'sample.mkv' } }]],
  [false, 'two archives of one file each', [zip(700_000), zip(600_000)]],
])('a run is several uploads, %s: %s', (expected, _, files) => expect(areSeveralWorks(runOf(files))).toBe(expected));

test('a stranger’s set that was folded in does not make a run false', () => {
  const run = runOf([...rars(FILM), par2(1_400_000, true)]);
  expect(areSeveralWorks(run)).toBe(true);
  expect(isFalseRun(joined(run.slice(0, 2), run.slice(2)))).toBe(false);
});

test.each<[number, string, string, File?]>([
  [2, 'an unread par2 of its title', '"Alder.Creek.2018.par2"'],
  [0, 'a set of other files, whatever its title', '"Alder.Creek.2018.par2"', par2(700_000, true)],
  [2, 'an unread par2 of its total', '[0/9] "x.par2"'],
  [0, 'a set of its total that does not describe it', '[0/9] "x.par2"', par2(5000)],
])('%i releases are joined by a fold of %s', (count, _, subject, read) => {
  const upload = family([{ subject: '[1/9] "Alder.Creek.2018.mkv"', probed: { hash: Buffer.alloc(16) } }]);
  expect(planFold(family([{ subject, size: 900, ...read }]), [upload]).join).toHaveLength(count);
});

describe('in a run of several uploads', () => {
  const joinOf = (run: Family[]) =>
    ids(
      planRun(
        run.map(({ root }) => root),
        known(...run),
      ).join,
    );
  const named = (yenc_name: string, volume: 'first' | 'later') => rar(volume, 'a.bin', 2_000_000, { yenc_name });
  const piece = (size: number): File => ({ size, probed: {} });

  test.each<[string, File[]]>([
    ['two copies of one archive', [...rars(FILM), ...rars(FILM)]],
    [
      'volumes of which two have one number',
      [named('q.part1.rar', 'first'), named('q.part2.rar', 'later'), named('z.part2.rar', 'later')],
    ],
    ['a 7z and a file that is not its rest', [sevenZip(1_000_000), piece(400_000)]],
  ])('%s are passed over', (_, files) => {
    const run = runOf([...files, ...rars(OTHER)]);
    expect(joinOf(run)).toEqual(ids(run.slice(-2)));
  });

  test('an archive that was unmerged by hand is passed over', () => {
    const run = runOf([...rars(FILM), ...rars(OTHER)]);
    for (const { root } of run.slice(0, 2)) root.kept_apart = [1];
    expect(joinOf(run)).toEqual(ids(run.slice(-2)));
  });

  test('nothing is joined until every file is probed', () => {
    expect(joinOf(runOf([...rars(FILM), UNPROBED, ...rars(OTHER)]))).toEqual([]);
  });
});

const smaller = { size: 600_000 };
const episode = (number: number) => rar('later', `Moths.S01E0${number}.720p-OWL.mkv`, 1_000_000 + number);

test.each<[number, string, File[]]>([
  [2, 'an archive and more', [zip(900_000), smaller]],
  [0, 'the same under one par2 set', [zip(900_000), smaller, par2(1_500_000)]],
  [0, 'a locked archive and more', [rar('first', FILM, 700_000, { encrypted: 'headers' }), smaller]],
  [16, 'a hundred small archives', Array.from({ length: 100 }, (_, n) => zip(100_000 + 2000 * n))],
  [3, 'a later volume of a film that leaves room', [rar('later', FILM), UNPROBED, UNPROBED]],
  [1, 'a later volume of a film that fills the run', [rar('later', FILM, 2_000_000), UNPROBED, UNPROBED]],
  [1, 'later volumes of one season', [episode(1), episode(2), UNPROBED]],
])('%i files are looked at in a run of %s', (count, _, files) => {
  expect(new Set([...furtherArchives(joined(runOf(files)))].map(({ file }) => file)).size).toBe(count);
});

test.each([
  [true, 'hold all that it states', 1_390_000, false],
  [false, 'hold less', 2_000_000, false],
  [false, 'all go on in another', 1_390_000, true],
])('volumes are a whole archive, %s: they %s', (expected, _, size, lastGoesOn) => {
  const files = [rar('first', FILM, size), rar('later', FILM, size)];
  files.forEach(({ probed }, n) => (probed!.listing!.continues = n === 0 || lastGoesOn));
  expect(areWholeArchive(joined(runOf(files)).payload)).toBe(expected);
});

test.each([
  [true, 'is as large as the film', 700_000, 'other'],
  [false, 'has the film’s hash', 700_000, 'own'],
  [false, 'may be of the smaller file', 90_000, 'other'],
])('a set is a stranger’s, %s: it %s', (expected, _, size, seed) => {
  const { payload } = joined(runOf([{ probed: { hash: Buffer.from(hex('own'), 'hex') } }, { size: 90_000 }]));
  const largest = [{ name: 'x.bin', size, hash: shortHashOf(Buffer.from(hex(seed), 'hex')) }];
  expect(isStrangersSet({ largest, complete: true, payloadFiles: 1, payloadBytes: size }, payload)).toBe(expected);
});
