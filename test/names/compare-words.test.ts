import { expect, test } from 'vitest';
import { ADVERT_RULES, withoutAdverts } from '../../lib/names/adverts.ts';
import { significantWords } from '../../lib/names/compare-words.ts';

test('only the words of the title are significant', () => {
  const subject =
    '[FULL]-[#a.b.example@SomeNet] Moth Parade 2031 1080p [0001/1200] "moth.vol0000+1000.par2" 1500 kB yEnc (1/9) 123456';
  expect([...significantWords(subject)]).toEqual(['moth', 'parade']);
});

test.each(ADVERT_RULES)('the advert rule for $matches.0 holds', ({ pattern, matches, rejects }) => {
  expect(matches.filter((sample) => !new RegExp(pattern).test(sample))).toEqual([]);
  expect(rejects.map(withoutAdverts)).toEqual(rejects);
});
