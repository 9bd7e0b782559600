import { hash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { findRun, findSlowRun, postingOf } from '../../lib/merge/counter.ts';
import { planFold } from '../../lib/merge/fold.ts';
import { planPar2 } from '../../lib/merge/par2-plan.ts';
import { planRun } from '../../lib/merge/run-plan.ts';
import { planStem } from '../../lib/merge/stem.ts';
import type { Family } from '../../lib/releases/family.ts';
import type { Release } from '../../lib/releases/release.ts';
import { isRunMember } from '../../lib/releases/run-member.ts';
import { hex, randomStem } from '../support/uploads.ts';
import { family, ids, known, type Sketch } from './families.ts';

const refused = (reason: RegExp) => ({ join: [], apart: [{ reason: expect.stringMatching(reason) }] });

describe('counter', () => {
  const runAround = (seed: Release, releases: Release[]) => findRun(seed, postingOf(seed, releases));
  const posting = (numbers: number[]) =>
    numbers.map((number, minute) => family([{ subject: `[${number}/3] "${hex(minute)}"` }], { minute }).root);

  test('a run that is alone may come in any order', () => {
    const releases = posting([2, 3, 1]);
    expect(runAround(releases[0]!, releases)).toEqual(releases);
  });

  test('runs that follow each other are told apart', () => {
    const releases = posting([1, 2, 3, 1, 2, 3]);
    expect(runAround(releases[1]!, releases)).toEqual(releases.slice(0, 3));
    expect(runAround(releases[5]!, releases)).toEqual(releases.slice(3));
  });

  test.each([
    ['a number is absent', [1, 3], /2 of its counter's 3/],
    ['a number stands in for another', [1, 1, 3], /2 of its counter's 3/],
    ['a number comes twice', [1, 2, 2, 3], /overlap/],
    ['two runs interleave', [1, 1, 2, 2, 3, 3], /overlap/],
    ['another run has begun and not ended', [1, 1, 2, 3, 2, 3], /overlap/],
    ['another run ends after it', [1, 2, 3, 3], /overlap/],
  ])('nothing is joined where %s', (_, numbers, doubt) => {
    const releases = posting(numbers);
    for (const seed of releases) expect(runAround(seed, releases)).toMatch(doubt);
  });

  test('a run is not told from the one before or after it while their articles are still being posted', () => {
    const releases = posting([1, 2, 3, 1, 2, 3]);
    releases[2]!.files[0]!.lastAt = releases[3]!.first_posted;
    expect(runAround(releases[0]!, releases)).toMatch(/overlap/);
    expect(runAround(releases[5]!, releases)).toMatch(/overlap/);
  });

  test.each([
    [3, 'one label', [1, 2, 3], ['Evening Songs']],
    [undefined, 'one label, out of order', [2, 3, 1], ['Evening Songs']],
    [undefined, 'two labels', [1, 2, 3], ['Evening Songs', 'Morning Songs']],
    [undefined, 'no label', [1, 2, 3], ['']],
  ])('%s random names are a run in spite of pauses under %s', (count, _, numbers, labels) => {
    const releases = numbers.map(
      (number, n) =>
        family([{ subject: `${labels[n % labels.length]} [${number}/3] "${hex(n)}"` }], { minute: 45 * n }).root,
    );
    expect(findSlowRun(releases[0]!, releases)?.length).toBe(count);
  });

  const runOf = (...names: string[]) =>
    names.map((name, n) => family([{ subject: `[${n + 1}/${names.length}] "${name}"` }]));
  const joined = (run: Family[]) =>
    planRun(
      run.map(({ root }) => root),
      known(...run),
    ).join;

  test('a run waits until all its files have settled', () => {
    const run = runOf(hex(1), hex(2));
    expect(joined(run)).toEqual(run);
    run[1]!.settled = false;
    expect(joined(run)).toEqual([]);
  });

  test('a member that has got another file since is left for the next look', () => {
    const run = runOf(hex(1), hex(2));
    const seen = run.map(({ root }) => ({ ...root }));
    run[1]!.root.files = [...run[1]!.root.files, ...run[0]!.root.files];
    expect(planRun(seen, known(...run)).join).toEqual([]);
  });

  /** One release for each list of names, all under one counter. */
  function releasesOf(...lists: string[][]) {
    const all = lists.flat();
    const subjectOf = (name: string) => `[${all.indexOf(name) + 1}/${all.length}] "${name}"`;
    return lists.map((names) => family(names.map((name) => ({ subject: subjectOf(name) }))));
  }
  const RARS = ['a.part1.rar', 'a.part2.rar'];

  test.each<[number, string, string[][]]>([
    [3, 'a sample and an nfo go to the volumes', [RARS, ['sample.mkv'], ['info.nfo']]],
    [
      3,
      'tracks take their playlist and nfo',
      [['Ann - Tides.m3u', 'Ann - Tides.nfo'], ['01 Ebb.mp3'], ['02 Flow.mp3']],
    ],
    [2, 'tracks take a sidecar with a title', [['01 Ebb.mp3', '02 Flow.mp3'], ['Ann - Tides (2019).nfo']]],
    [1, 'a par2 with a title of its own is left to its hashes', [RARS, ['Birch.Lane.2019.par2']]],
    [0, 'two archives stay apart', [RARS, ['b.part1.rar', 'b.part2.rar']]],
    [0, 'an archive takes no other payload', [RARS, ['b.mkv']]],
  ])('%i releases of several files are joined: %s', (count, _, lists) => {
    const run = releasesOf(...lists);
    expect(
      runAround(
        run[0]!.root,
        run.map(({ root }) => root),
      ),
    ).toHaveLength(run.length);
    expect(joined(run)).toHaveLength(count);
  });

  test.each([
    [2, 'Interview.mkv'],
    [0, 'Birch.Lane.2019.720p.mkv'],
  ])('%i releases under one id are joined of a film and %s', (count, other) => {
    const lists = [['[1/3] "Alder.Creek.2018.720p.mkv"'], [`[2/3] "${other}"`, `[3/3] "${other}.nfo"`]];
    expect(joined(lists.map((list) => family(list.map((rest) => ({ subject: `48213 ${rest}` })))))).toHaveLength(count);
  });

  test('a release with files in two runs is in neither', () => {
    const spanning = family([{ subject: '[2/3] "a.nfo"' }, { subject: '[1/3] "a.sfv"' }]);
    spanning.root.files.forEach((file, n) => (file.postedAt = file.lastAt = [60, 180][n]!));
    const [first, , third] = posting([1, 2, 3]);
    expect(runAround(first!, [first!, spanning.root, third!])).toMatch(/overlap/);
  });

  test.each([
    [0, 'Alder.Creek.2018.720p.mkv', 'Birch.Lane.2019.720p.mkv'],
    [0, 'Alder.Creek.S01E01.720p.mkv', 'Alder.Creek.S01E02.720p.mkv', 'notes.nfo'],
    [3, '01 - Amber Sky.mp3', '02 - Blue Tide.mp3', 'cover.jpg'],
    [3, 'Alder.Creek.2018.CD1.avi', 'Alder.Creek.2018.CD2.avi', 'Other.Name.2018.nfo'],
  ])('%i files are joined of %s and %s', (count, ...names) => {
    expect(joined(runOf(...names))).toHaveLength(count);
  });

  test('only a lone file that is numbered as one of several can be in a run', () => {
    const isMember = (...subjects: string[]) => isRunMember(family(subjects.map((subject) => ({ subject }))).root);
    expect(isMember('[2/3] "a.bin"')).toBe(true);
    expect(['[1/1] "a.bin"', '[0/3] "a.bin"', '"a.bin"'].filter((subject) => isMember(subject))).toEqual([]);
    expect(isMember('[1/3] "a.bin"', '[2/3] "b.bin"')).toBe(false);
  });
});

describe('par2', () => {
  const SIZE = 700_000;
  const print = (seed: string | number) => hash('md5', String(seed), 'buffer');
  const hashed = (seed: string | number): Sketch => ({ subject: `"${hex(seed)}"`, probed: { hash: print(seed) } });
  const par2 = (seed: string | number = 'index', setting = {}) =>
    family([{ subject: `"${hex(0)}"`, size: 900, probed: { kind: 'par2', hash: print(seed) } }], setting);

  const placeOf = ({ id, root }: Family) => ({ id, merged_into: null, group_id: root.ranges[0]![0] });

  /** The set describes `count` files of one size, whose hashes are those of 0, 1 and so on. */
  function plan(count: number, holders: Family[], matches: Family[][], recovery: Family[] = [], names: string[] = []) {
    const files = Array.from({ length: count }, (_, n) => {
      return {
        set_id: print('set'),
        file_id: print(n),
        hash: print(n),
        size: SIZE,
        name: names[n] ?? `Title.part${n + 1}.rar`,
      };
    });
    const evidence = {
      setId: hex('set'),
      set: { fileCount: count, files },
      anchor: holders[0]!.id,
      group: 1,
      holders: [...holders, ...recovery].map((holder) => ({ ...placeOf(holder), recovery: recovery.includes(holder) })),
      matches: matches.flatMap((some, n) => some.map((each) => ({ ...placeOf(each), file_id: print(n), size: SIZE }))),
    };
    return planPar2(evidence, known(...holders, ...recovery, ...matches.flat()));
  }

  test('described files join the set’s holder, whoever posted them', () => {
    const [index, first, second] = [
      par2(),
      family([hashed(0)], { poster: 'bo' }),
      family([hashed(1)], { poster: 'cy' }),
    ];
    expect(ids(plan(2, [index], [[first], [second]]).join)).toEqual(ids([index, first, second]));
  });

  test('a file that matches two releases is left out, and the others still join', () => {
    const [index, one, other, second, third] = [par2(), ...[0, 0, 1, 2].map((n) => family([hashed(n)]))] as Family[];
    const { join, apart } = plan(3, [index!], [[one!, other!], [second!], [third!]]);
    expect(ids(join)).toEqual(ids([index!, second!, third!]));
    expect(apart).toMatchObject([{ reason: expect.stringMatching(/matches more than one release/) }]);
  });

  test('with signs of a repost, only the par2 that came with the files joins them', () => {
    const upload = family([hashed(0), hashed(1)]);
    const [own, late, strangers] = [par2(), par2('index', { minute: 11 }), par2('index', { poster: 'bo' })];
    const { join } = plan(2, [own, late, strangers], [[upload, family([hashed(0)])], [upload]]);
    expect(ids(join)).toEqual(ids([upload, own]));
  });

  test('two posters’ postings of the same files at one time are joined one after the other', () => {
    const [own, other] = ['ann', 'bo'].map((poster) => [
      par2('index', { poster }),
      ...[0, 1].map((n) => family([hashed(n)], { poster })),
    ]) as [Family[], Family[]];
    const { join, hasMore } = plan(
      2,
      [own[0]!, other[0]!],
      [1, 2].map((n) => [own[n]!, other[n]!]),
    );
    expect([ids(join), hasMore]).toEqual([ids(own), true]);
  });

  test('without a repost, a late recovery volume is joined in the same merge', () => {
    const [index, late, only] = [par2(), par2('volume', { minute: 60 }), family([hashed(0)])];
    expect(ids(plan(1, [index, late], [[only]]).join)).toEqual(ids([index, late, only]));
  });

  test('an upload that is whole takes a par2 from its own poster, and not from a stranger', () => {
    const upload = family([hashed(0), { subject: '"Title.par2"', size: 900, probed: { kind: 'par2' } }]);
    const [own, strangers] = [par2('volume 1', { minute: 60 }), par2('volume 2', { poster: 'bo' })];
    expect(ids(plan(1, [upload, own, strangers], [[upload]]).join)).toEqual(ids([upload, own]));
  });

  test('an upload that lacks articles takes a stranger’s recovery volume', () => {
    const upload = family([hashed(0), { subject: '"Title.par2"', size: 900, probed: { kind: 'par2' } }]);
    upload.files[0]!.posted.parts = 2;
    expect(plan(1, [upload, par2('volume', { poster: 'bo' })], [[upload]]).join).toHaveLength(2);
  });

  test('files are not joined unless a holder of the set is', () => {
    const [first, second] = [family([hashed(0)]), family([hashed(1)])];
    const otherUpload = family([
      { subject: '"Other.mkv"', size: 90_000 },
      { subject: '"Other.par2"', size: 900 },
    ]);
    expect(plan(2, [otherUpload], [[first], [second]]).join).toEqual([]);
  });

  describe('in another group', () => {
    const far = { group: 2, poster: 'bo' };

    test('a file joins if it is the only match', () => {
      const [index, near, only] = [par2(), family([hashed(0)]), family([hashed(1)], far)];
      const twice = [family([hashed(2)], far), family([hashed(2)], { group: 3 })];
      expect(ids(plan(3, [index], [[near], [only], twice]).join)).toEqual(ids([index, near, only]));
    });

    test('nothing is taken from a repost of the files', () => {
      const [index, near] = [par2(), family([hashed(0)])];
      const { join } = plan(2, [index], [[near, family([hashed(0)], far)], [family([hashed(1)], far)]]);
      expect(ids(join)).toEqual(ids([index, near]));
    });

    test('an nfo that is in both is no sign of a repost', () => {
      const [index, notes, only] = [par2(), family([hashed(0)]), family([hashed(1)], far)];
      const { join } = plan(2, [index], [[notes, family([hashed(0)], far)], [only]], [], ['notes.nfo']);
      expect(ids(join)).toEqual(ids([index, notes, only]));
    });

    test('files that have their own copy of the par2 are left to it', () => {
      expect(plan(1, [par2(), par2('index', far)], [[family([hashed(0)], far)]]).join).toHaveLength(1);
    });

    test('a whole upload takes no stranger’s recovery volume', () => {
      const upload = family([hashed(0), { subject: '"Title.par2"', size: 900, probed: { kind: 'par2' } }], far);
      expect(ids(plan(1, [par2('volume'), upload], [[upload]]).join)).toEqual([upload.id]);
    });
  });

  test('four holders are joined, and five are not', () => {
    const [holders, payload] = [Array.from({ length: 5 }, () => par2()), family([hashed(0)])];
    expect(plan(1, holders.slice(1), [[payload]]).join).toHaveLength(5);
    expect(plan(1, holders, [[payload]])).toMatchObject(refused(/held by 5 releases/));
  });

  test('different recovery volumes are one holder, and copies of one volume are not', () => {
    const withVolumes = (seeds: number[]) =>
      plan(
        1,
        [par2()],
        [[family([hashed(0)])]],
        seeds.map((seed) => par2(`volume ${seed}`)),
      );
    expect(withVolumes([1, 2, 3, 4, 5, 6]).join).toHaveLength(8);
    expect(withVolumes([1, 1, 1, 1])).toMatchObject(refused(/held by 5 releases/));
  });

  test('members may total three times the set’s files and ten, and no more', () => {
    const totalling = (files: number) => {
      const extras = Array.from({ length: files - 2 }, (_, n) => ({ subject: `"extra${n}.bin"`, size: 90_000 }));
      return plan(1, [par2()], [[family([hashed(0), ...extras])]]);
    };
    expect(totalling(13).join).toHaveLength(2);
    expect(totalling(14)).toMatchObject(refused(/14 files are too many/));
  });

  test.each<[string, Sketch]>([
    ['by hash', hashed(1)],
    ['by name', { subject: '"Title.part2.rar"', size: 90_000 }],
    ['by size, unhashed', { subject: `"${hex('unhashed')}"` }],
  ])('a described file is not held twice: %s', (_, copy) => {
    const [index, both, second] = [par2(), family([hashed(0), copy]), family([hashed(1)])];
    const { join, apart } = plan(2, [index], [[both], [second]]);
    expect(ids(join)).toEqual(ids([index, both]));
    expect(apart).toEqual([{ id: second.id, reason: expect.stringMatching(/twice/) }]);
  });

  test('a recovery volume of a described file’s size does not take its place', () => {
    const [index, first, second] = [par2(), family([hashed(0), { subject: '"x.vol0+9.par2"' }]), family([hashed(1)])];
    expect(ids(plan(2, [index], [[first], [second]]).join)).toEqual(ids([index, first, second]));
  });

  test('an unhashed volume takes the place of one described file, not of all its size', () => {
    const [index, two, third] = [par2(), family([hashed(0), { subject: '"x"' }]), family([hashed(2)])];
    expect(ids(plan(3, [index], [[two], [third]]).join)).toEqual(ids([index, two, third]));
  });
});

describe('stem', () => {
  const STEM = randomStem('stem');
  const volume = (number: number, counter = '', setting = {}) =>
    family(
      [{ subject: `${counter} "${hex(number)}"`.trim(), probed: { yenc_name: `${STEM}.7z.00${number}` } }],
      setting,
    );
  const plan = (...families: Family[]) => planStem(STEM, families[0]!.id, ids(families), known(...families));

  test('another poster’s file, or another group’s, stays out', () => {
    const own = [volume(1), volume(2)];
    expect(ids(plan(...own, volume(3, '', { poster: 'bo' }), volume(4, '', { group: 2 })).join)).toEqual(ids(own));
  });

  test('a yEnc name that occurs twice stops the merge', () => {
    expect(plan(volume(1), volume(2), volume(1))).toMatchObject(refused(/yEnc name .* twice/));
  });

  test('a file number that occurs twice stops the merge', () => {
    expect(plan(volume(1, '[1/3]'), volume(2, '[1/3]'))).toMatchObject(refused(/file number .* twice/));
  });

  test('there may be ten files more than the counter’s total', () => {
    const volumes = Array.from({ length: 12 }, (_, n) => volume(n + 1, '[1/1]'));
    expect(plan(...volumes.slice(1)).join).toHaveLength(11);
    expect(plan(...volumes)).toMatchObject(refused(/12 files share/));
  });
});

describe('sidecar', () => {
  const upload = (subject: string, size = 700_000) => family([{ subject, size }]);
  const small = (subject: string) => upload(subject, 2000);

  test('the upload that shares the most words takes it', () => {
    const [one, two] = [upload('[1/9] "Harbour.Nights.rar"'), upload('[1/7] "Harbour.Lights.rar"')];
    expect(planFold(small('[0/9] "Harbour.Lights.nfo"'), [one, two]).into).toBe(two);
  });

  test('without a shared word, the same counter total decides', () => {
    const [nine, seven] = [upload(`[1/9] "${hex(1)}.rar"`), upload(`[1/7] "${hex(2)}.rar"`)];
    expect(planFold(small('[7/7] "info.nfo"'), [nine, seven]).into).toBe(seven);
  });

  test('a sidecar goes to its own episode, and to no other', () => {
    const [first, second] = [upload('[1/9] "Harbour.S01E01.WEB.rar"'), upload('[1/9] "Harbour.S01E02.WEB.rar"')];
    expect(planFold(small('[0/8] "Harbour.S01E02.nzb"'), [first, second]).into).toBe(second);
    expect(planFold(small('[0/9] "Harbour.S01E03.nzb"'), [first]).join).toEqual([]);
  });

  test('the very same title needs no long word, and beats shared words', () => {
    const [own, other] = [upload('[1/9] "Old.Owl.2019.rar"'), upload('[1/9] "Old.Owl.2019.Extras.rar"')];
    expect(planFold(small('[0/8] "Old.Owl.2019.nzb"'), [other, own]).into).toBe(own);
  });

  test.each([
    ['a shorter title', { subject: '"Harbour.Lights.2018.nfo"' }],
    ['an abbreviation', { subject: '[0/9] "owl-hbrl.720p.nfo"' }],
    ['a title in its yEnc name', { subject: `"${hex(1)}"`, probed: { yenc_name: 'Harbour.Lights.nfo' } }],
  ])('a sidecar with %s is folded', (_, sketch) => {
    const host = upload('[1/9] "The.Harbour.Lights.Story.2018.720p-OWL.rar"');
    expect(planFold(family([{ ...sketch, size: 2000 }]), [host]).into).toBe(host);
  });

  test('eight sidecars are folded, and nine are an upload of their own', () => {
    const sidecars = (length: number) =>
      family(Array.from({ length }, (_, n) => ({ subject: `"Harbour.vol${n}+1.par2"`, size: 900 })));
    expect(planFold(sidecars(8), [upload('"Harbour.rar"')]).join).toHaveLength(2);
    expect(planFold(sidecars(9), [upload('"Harbour.rar"')]).join).toEqual([]);
  });

  test('a tie is none', () => {
    const uploads = [upload('[1/9] "Harbour.Nights.rar"'), upload('[1/7] "Harbour.Lights.rar"')];
    expect(planFold(small('"Harbour.nfo"'), uploads)).toMatchObject(refused(/2 releases equally/));
  });

  test.each([
    ['only "yEnc" and an extension are shared', small('"Meadow.par2"'), upload('"Harbour.par2.rar"')],
    ['the shared word has three letters', small('"Owl.Meadow.nfo"'), upload('"Owl.Harbour.rar"')],
    ['it is the NZB of another title', small('[0/9] "Harbour.Nights.2020.nzb"'), upload('[1/9] "Harbour.Lights.rar"')],
    ['it is of another title', small('[0/9] "Harbour.Nights.2020.par2"'), upload('[1/9] "Harbour.Lights.2020.rar"')],
    ['it is of a sequel', small('"Harbour.Lights.Again.2021.nfo"'), upload('"Harbour.Lights.2018.rar"')],
    ['it is of another album', small('"Fern Trio - Tides.nfo"'), upload('"Fern Trio - Moths.rar"')],
    ['its number is taken', small('[1/9] "info.nfo"'), upload('[1/9] "Harbour.rar"')],
    ['it has a payload', small('"Harbour.Lights.mkv"'), upload('"Harbour.Lights.rar"')],
    ['it is large', upload('"Harbour.vol00+99.par2"', 50e6), upload('"Harbour.rar"', 500e6)],
    ['the other is no bigger', small('"Harbour.nfo"'), upload('"Harbour.rar"', 1000)],
  ])('nothing is folded where %s', (_, sidecar, other) => {
    expect(planFold(sidecar, [other]).join).toEqual([]);
  });
});
