import { hash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { findRun } from '../../lib/merge/counter.ts';
import { planFold } from '../../lib/merge/fold.ts';
import { planPar2 } from '../../lib/merge/par2-plan.ts';
import { planStem } from '../../lib/merge/stem.ts';
import type { Family } from '../../lib/releases/family.ts';
import { isRunMember } from '../../lib/releases/run-member.ts';
import { hex, randomStem } from '../support/uploads.ts';
import { family, ids, known, type Sketch } from './families.ts';

const refused = (reason: RegExp) => ({ join: [], apart: [{ reason: expect.stringMatching(reason) }] });

describe('counter', () => {
  const session = (numbers: number[]) =>
    numbers.map((number, minute) => family([{ subject: `[${number}/3] "${hex(minute)}"` }], { minute }).root);

  test('a run that is alone may come in any order', () => {
    const releases = session([2, 3, 1]);
    expect(findRun(releases[0]!, releases)).toEqual(releases);
  });

  test('runs that follow each other are told apart', () => {
    const releases = session([1, 2, 3, 1, 2, 3]);
    expect(findRun(releases[1]!, releases)).toEqual(releases.slice(0, 3));
    expect(findRun(releases[5]!, releases)).toEqual(releases.slice(3));
  });

  test.each([
    ['a number is absent', [1, 3], /2 of its counter's 3/],
    ['a number stands in for another', [1, 1, 3], /2 of its counter's 3/],
    ['a number comes twice', [1, 2, 2, 3], /overlap/],
    ['two runs interleave', [1, 1, 2, 2, 3, 3], /overlap/],
    ['another run has begun and not ended', [1, 1, 2, 3, 2, 3], /overlap/],
    ['another run ends after it', [1, 2, 3, 3], /overlap/],
  ])('nothing is joined where %s', (_, numbers, doubt) => {
    const releases = session(numbers);
    for (const seed of releases) expect(findRun(seed, releases)).toMatch(doubt);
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

  /** The set describes `count` files of one size, whose hashes are those of 0, 1 and so on. */
  function plan(count: number, holders: Family[], matches: Family[][], recovery: Family[] = []) {
    const files = Array.from({ length: count }, (_, n) => {
      return { set_id: print('set'), file_id: print(n), hash: print(n), size: SIZE, name: `Title.part${n + 1}.rar` };
    });
    const evidence = {
      setId: hex('set'),
      set: { fileCount: count, files },
      anchor: holders[0]!.id,
      holders: [...holders, ...recovery].map((holder) => ({ id: holder.id, recovery: recovery.includes(holder) })),
      matches: matches.map(ids),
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

  test('a tie is none', () => {
    const uploads = [upload('[1/9] "Harbour.Nights.rar"'), upload('[1/7] "Harbour.Lights.rar"')];
    expect(planFold(small('"Harbour.nfo"'), uploads)).toMatchObject(refused(/2 releases equally/));
  });

  test.each([
    ['only "yEnc" and an extension are shared', small('"Meadow.par2"'), upload('"Harbour.par2.rar"')],
    ['the shared word has three letters', small('"Owl.Meadow.nfo"'), upload('"Owl.Harbour.rar"')],
    ['its number is taken', small('[1/9] "info.nfo"'), upload('[1/9] "Harbour.rar"')],
    ['it has a payload', small('"Harbour.Lights.mkv"'), upload('"Harbour.Lights.rar"')],
    ['it is large', upload('"Harbour.vol00+99.par2"', 50e6), upload('"Harbour.rar"', 500e6)],
    ['the other is no bigger', small('"Harbour.nfo"'), upload('"Harbour.rar"', 1000)],
  ])('nothing is folded where %s', (_, sidecar, other) => {
    expect(planFold(sidecar, [other]).join).toEqual([]);
  });
});
