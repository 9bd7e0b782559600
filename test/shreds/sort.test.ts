import { expect, test } from 'vitest';
import type { Header } from '../../lib/formats/overview.ts';
import { burstsOf } from '../../lib/shreds/bursts.ts';
import { sift, sortShreds } from '../../lib/shreds/sort.ts';
import { stampOf } from '../../lib/shreds/stamps.ts';
import { targetsAmong } from '../../lib/shreds/targets.ts';
import { hex, randomStem } from '../support/uploads.ts';
import { PART, posted } from './model.ts';

const TIME = 1_710_403_200;

function headers(count: number, fields: (index: number) => Partial<Header>): Header[] {
  return Array.from({ length: count }, (_, index) => ({
    number: index + 1,
    subject: randomStem(index),
    poster: `${hex(`from ${index}`)}@example.net`,
    time: TIME,
    messageId: `${hex(index)}@${hex(`site ${index}`)}.example`,
    bytes: 740_000,
    ...fields(index),
  }));
}

function sorted(all: Header[]) {
  const { ordinary, shreds, hopeless } = sortShreds(sift(all));
  return { ordinary: ordinary.length, shreds: shreds.length, hopeless };
}

test.each([
  'QwErTyUiOpAsDfGhJkLzXcVb-1710403200123@nyuu',
  '1710403200123.QwErTyUiOp@news.example',
  'QwErTy71710403200123@x9.example',
  'QwErTyUiOp@1710403200123.example',
  'QwErTy117104032001239UiOp@x9.example',
  '7c1e09ab44d2f6e8a351710403200123@news.example',
  '7c11599999999999-1710403200123@news.example',
  `${1_710_403_200_123_000_000n.toString(16)}.1f.9ab44d2f6e8a35b9@site.example`,
])('%s has a stamp', (messageId) => {
  expect(stampOf(messageId, TIME)?.at).toBeCloseTo(1_710_403_200_123, 1);
});

test.each(['7c1e09ab44d2f6e8a351710403200123@ngPost', 'part2of9.1710403200@poster.example'])(
  '%s has none a day later',
  (messageId) => {
    expect(stampOf(messageId, TIME + 86_400)).toBeNull();
  },
);

test.each<[string, (index: number) => Partial<Header>, 'shreds' | 'hopeless']>([
  ['a stamp', (index) => ({ messageId: `a${index}-${TIME}${100 + index}@nyuu` }), 'shreds'],
  [
    'a stamp and one word',
    (index) => ({ subject: 'word', messageId: `a${index}-${TIME}${100 + index}@nyuu` }),
    'shreds',
  ],
  ['a true counter', (index) => ({ subject: `"${randomStem(index)}" yEnc (${index + 1}/40)` }), 'shreds'],
  [
    'a counter and one poster',
    (index) => ({ subject: `${randomStem(index)} yEnc (${index + 1}/90)`, poster: 'p' }),
    'shreds',
  ],
  [
    'a stamp and words of any alphabet',
    (index) => ({ subject: `${randomStem(index)}~! - x.${index}`, messageId: `a${index}-${TIME}${100 + index}@nyuu` }),
    'shreds',
  ],
  [
    'both counters',
    (index) => ({ subject: `[2/9] - "${randomStem(index)}" yEnc (${index + 1}/40) 28000000` }),
    'shreds',
  ],
  ['an extension', (index) => ({ subject: `"${randomStem(index)}.bin" yEnc [${index + 1}/40]` }), 'shreds'],
  ['nothing', () => ({}), 'hopeless'],
  ['a total and no stamp', (index) => ({ subject: `${randomStem(index)} yEnc (1/40)` }), 'hopeless'],
  ['(1/1) at full size', (index) => ({ subject: `${randomStem(index)} yEnc (1/1)` }), 'hopeless'],
])('a burst that shows %s is shreds', (_, fields, kind) => {
  expect(sorted(headers(40, fields))).toEqual({ ordinary: 0, shreds: 0, hopeless: 0, [kind]: 40 });
});

test.each<[string, number, (index: number) => Partial<Header>]>([
  ['one article', 1, () => ({ subject: `"${hex(1)}" yEnc (7/70)` })],
  ['a file whose poster rotates', 40, (index) => ({ subject: `"${hex(1)}" yEnc (${index + 1}/40)` })],
  [
    'an article here and there of many volumes',
    40,
    (index) => ({ subject: `"${hex(index)}" yEnc (${1 + ((index * 97) % 400)}/400)` }),
  ],
  [
    'volumes of which some have two articles here',
    40,
    (index) => ({ subject: `"${hex(index % 30)}" yEnc (${1 + (index % 13)}/13)` }),
  ],
  [
    'small files of all sizes',
    60,
    (index) => ({ subject: `"${hex(index)}" yEnc (1/1)`, bytes: 60_000 + 9000 * index }),
  ],
  ['files with a file counter', 60, (index) => ({ subject: `[${index + 1}/60] - "${hex(index)}" yEnc (1/1)` })],
  ['the first articles of one stem', 60, (index) => ({ subject: `"${hex(1)}.r${index + 10}" yEnc (1/70)` })],
  ['a file of one article', 1, () => ({ subject: 'notes.nfo yEnc', messageId: `a-${TIME}000@nyuu` })],
  ['a file that claims no parts', 1, () => ({ subject: '[1/9] - "harbour-lights-grp.nfo" yEnc (1/0)' })],
  [
    'an encoded subject',
    1,
    () => ({ subject: '=?utf-8?b?ImEucmFyIiB5RW5jICgxLzIp?=', messageId: `a-${TIME}000@nyuu` }),
  ],
  ['a short sentence', 1, () => ({ subject: 'Wonderful, many thanks!', bytes: 900 })],
  ['files with names', 60, (index) => ({ subject: `"Holiday${index}" yEnc (1/1)` })],
  ['short texts', 60, () => ({ subject: 'test', bytes: 900 })],
])('%s is no shred', (_, count, fields) => {
  expect(sorted(headers(count, fields))).toEqual({ ordinary: count, shreds: 0, hopeless: 0 });
});

test("a one-article file goes with the shreds beside it only if it looks like their poster's", () => {
  const shreds = headers(40, (index) => ({ subject: `"${randomStem(index)}" yEnc (${index + 1}/40)` }));
  const beside = (...all: Partial<Header>[]) =>
    sorted([
      ...shreds,
      ...all.map((fields, index) => ({
        ...headers(50, () => ({}))[45 + index]!,
        subject: `"${randomStem(-1 - index)}" yEnc (1/1)`,
        ...fields,
      })),
    ]).ordinary;
  expect(beside({})).toBe(0);
  expect(beside({ time: TIME + 600, number: 500 })).toBe(1);
  expect(beside({ subject: `"${hex(1)}" yEnc (1/1)` })).toBe(1);
  expect(beside({ subject: `"${randomStem(-1)}" yEnc (2/9)` })).toBe(1);
  expect(beside({ poster: 'one' }, { poster: 'one' })).toBe(2);
  expect(beside({ messageId: `${hex(-1)}@tool` }, { messageId: `${hex(-2)}@tool` })).toBe(2);
});

test("an ordinary upload's par2 index does not go with shreds whose names have another extension", () => {
  const beside = (extension: string) => {
    const subject = (index: number) =>
      `"${randomStem(index)}.${index ? `bin" yEnc (${index}/40)` : `${extension}" yEnc (1/1)`}`;
    return sorted(headers(41, (index) => ({ subject: subject(index) }))).ordinary;
  };
  expect([beside('bin'), beside('par2')]).toEqual([0, 1]);
});

test('where dates are forged, a small file goes with the shreds that it arrived with', () => {
  const subject = (index: number) => `"${randomStem(index)}" yEnc (${index > 0 ? `${index}/40` : '1/1'})`;
  const all = headers(41, (index) => ({
    subject: subject(index),
    time: TIME - (index > 0 ? (index * 997) % 3600 : 7000),
  }));
  expect(sorted(all).shreds).toBe(41);
});

test('a stretch ends after 30 quiet seconds, and not at a forged date', () => {
  const stamped = (seconds: (index: number) => number, time = TIME) =>
    burstsOf(
      sortShreds(
        sift(
          headers(20, (index) => ({
            messageId: `a${index}-${TIME + seconds(index)}000@nyuu`,
            time: index % 2 ? time : TIME,
          })),
        ),
      ).shreds,
    ).length;
  expect(stamped((index) => 30 * index)).toBe(1);
  expect(stamped((index) => (index < 10 ? 0 : 31))).toBe(2);
  expect(stamped(() => 0, TIME - 5 * 3600)).toBe(1);
});

test.each(['stamp', 'total', 'counter'] as const)(
  'with a %s, the targets are the index, where each upload starts, and the ends of the shortest file',
  (mode) => {
    const articles = posted([{ mode, files: [50.5 * PART, 50.5 * PART, 9000, 2.5 * PART, 70.6 * PART] }]);
    const targets = targetsAmong(articles.map(({ shred }) => shred)).map(({ role, messageId }) => {
      const { file, answer } = articles.find(({ shred }) => shred.header.messageId === messageId)!;
      return `${role} ${file} ${answer.part}`;
    });
    expect(targets).toEqual(['index 0/2 1', 'first 0/0 1', 'start 0/4 1', 'short 0/3 3', 'short 0/3 1']);
  },
);
