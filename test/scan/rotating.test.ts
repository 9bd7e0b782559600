import { expect, test } from 'vitest';
import { gather } from '../../lib/headers/gather.ts';

/** Each article is a poster, a file's extension, a part and perhaps a minute: `a mkv 1 90`. */
function postingsOf(articles: string[]) {
  const headers = articles.map((written, number) => {
    const [poster, extension, part, minute = 0] = written.split(' ') as [string, string, string, string?];
    const subject = `"Alder.Creek.2018.${extension}" yEnc (${part}/99)`;
    return { number, subject, poster, messageId: `${number}@example.net`, time: 60 * Number(minute), bytes: 700_000 };
  });
  return gather(headers).postings.map(
    ({ key, articles: own }) => `${key.split('\t')[0]}:${own.map(({ part }) => part).join('')}`,
  );
}

test.each([
  ['a poster for each article', ['a mkv 2', 'b mkv 1', 'c mkv 3', 'd par2 1'], [':123', ':1']],
  ['the same, posted twice', ['a mkv 1', 'b mkv 2', 'c mkv 1', 'd mkv 2'], [':12', ':12']],
  [
    'posters who take turns',
    ['a mkv 1', 'b mkv 2', 'a mkv 3', 'b mkv 4', 'a par2 1', 'c nfo 1'],
    ['c:1', ':1234', ':1'],
  ],
  ['a poster who fills one hole', ['a mkv 1', 'b mkv 2', 'a mkv 3', 'a mkv 4'], ['a:134', 'b:2']],
  [
    'two posters side by side',
    [1, 2, 3, 4].flatMap((part) => [`a mkv ${part}`, `b mkv ${part}`]),
    ['a:1234', 'b:1234'],
  ],
  ['posters who fill holes later', ['a mkv 1', 'a mkv 3', 'b mkv 2 5', 'b mkv 4 5'], ['a:13', 'b:24']],
  [
    'two posters side by side, of whom one lacks every other part',
    ['b mkv 2', 'a mkv 1', 'a mkv 2', 'a mkv 3', 'b mkv 4', 'a mkv 4', 'a mkv 5', 'b mkv 6', 'a mkv 6', 'a mkv 7'],
    ['b:246', 'a:1234567'],
  ],
  [
    'a poster who fills two holes in a long file',
    Array.from({ length: 21 }, (_, n) => `${n === 1 || n === 3 ? 'b' : 'a'} mkv ${n + 1}`),
    ['a:1356789101112131415161718192021', 'b:24'],
  ],
  ['two posters of one title', ['a mkv 1', 'b mkv 2'], ['a:1', 'b:2']],
  ['a poster with two articles', ['a mkv 1', 'b mkv 2', 'b par2 1'], ['a:1', 'b:2', 'b:1']],
  ['three posters of one article', ['a mkv 1', 'b mkv 1', 'c mkv 1'], ['a:1', 'b:1', 'c:1']],
])('under a readable subject, %s', (_, articles, postings) => expect(postingsOf(articles)).toEqual(postings));
