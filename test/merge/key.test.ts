import { expect, test } from 'vitest';
import { planKey, relationOf } from '../../lib/merge/key.ts';
import type { Family } from '../../lib/releases/family.ts';
import { hashKey } from '../../lib/releases/release.ts';
import { family, ids, known, type Sketch } from './families.ts';

const LATER = 49 * 60;

function posting(files: (string | Sketch)[], minute = 0) {
  const made = family(
    files.map((file) => (typeof file === 'string' ? { subject: file } : file)),
    { minute },
  );
  made.root.key = hashKey('one key');
  return made;
}

const plan = (a: Family, b: Family, ...others: Family[]) =>
  planKey(
    [a.id, b.id],
    others.map(({ root }) => root),
    known(a, b),
  );

test.each<[string, (string | Sketch)[], (string | Sketch)[], number]>([
  ['repost', ['[1/2] "a.part1.rar"', '[2/2] "a.part2.rar"'], ['[1/2] "a.part1.rar"', '[2/2] "a.part2.rar"'], 60],
  ['repost', ['[1/2] "a.part1.rar"', '[2/2] "a.part2.rar"'], ['[2/2] "a.part2.rar"'], 60],
  ['bridge', ['[1/2] "a.part1.rar"'], ['[2/2] "a.part2.rar"'], LATER],
  ['bridge', ['[1/2] "01 Amber.mp3"'], ['[2/2] "02 Blue.mp3"'], LATER],
  ['unknown', ['[1/2] "a.part1.rar"'], ['[2/2] "a.part2.rar"'], 60],
  ['different', ['[1/2] "cover.jpg"', '[2/2] "a.rar"'], ['[1/2] "cover.jpg"', '[2/2] "a.zip"'], 60],
  ['different', ['"cover.jpg"', '"a.rar"'], ['"cover.jpg"', '"b.rar"'], 60],
  ['different', ['"a.rar"'], [{ subject: '"a.rar"', size: 650_000 }], 60],
  ['different', ['[1/2] "a.part1.rar"'], ['[2/2] "b.part2.rar"'], LATER],
  ['different', ['[1/2] "Alder.Creek.2018.mkv"'], ['[2/2] "Birch.Lane.2019.mkv"'], LATER],
])('%s: %j and %j', (relation, first, second, minute) => {
  const [a, b] = [posting(first).root, posting(second, minute).root];
  expect([relationOf(a, b), relationOf(b, a)]).toEqual([relation, relation]);
});

test('a repost is joined only once it has settled', () => {
  const [first, again] = [posting(['"moths.rar"']), posting(['"moths.rar"'], 60)];
  expect(plan(first, again)).toMatchObject({ via: 'repost', join: [first, again] });
  expect(plan(first, { ...again, settled: false }).join).toEqual([]);
});

test('a file that two different uploads have is joined to neither', () => {
  const [one, other] = ['moths', 'tides'].map((stem) => posting(['[1/2] "cover.jpg"', `[2/2] "${stem}.rar"`]));
  const cover = posting(['[1/2] "cover.jpg"'], 60);
  expect(ids(plan(cover, one!).join)).toEqual(ids([cover, one!]));
  expect([plan(cover, one!, other!).join, plan(one!, cover, other!).join]).toEqual([[], []]);
});

test('other contents under the same name and size are no repost', () => {
  const [first, second] = ['one', 'other'].map((seed) =>
    posting([{ subject: '"moths.rar"', probed: { hash: hashKey(seed) } }]),
  );
  expect(plan(first!, second!).join).toEqual([]);
});

test('a family takes 32 postings and no more', () => {
  const postedTimes = (length: number) => {
    const all = Array.from({ length }, () => posting(['"moths.rar"']));
    return { ...all[0]!, members: all.map(({ root }) => root) };
  };
  expect(plan(postedTimes(31), postedTimes(1)).join).toHaveLength(2);
  expect(plan(postedTimes(32), postedTimes(1)).join).toEqual([]);
});
