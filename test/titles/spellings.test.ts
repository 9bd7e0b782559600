import { expect, test } from 'vitest';
import { nameTerms } from '../../lib/derive/entry.ts';
import { readQuery } from '../../lib/titles/search-words.ts';

function finds(query: string, name: string) {
  const has = (term: string) => nameTerms([name]).terms.includes(term);
  const { wanted, excluded } = readQuery(query);
  return wanted.every((some) => some.some(has)) && !excluded.some((all) => all.every(has));
}

test.each([
  ['Mühle', 'Muehle', 'Muhle'],
  ['Öl für Bären', 'Oel fuer Baeren', 'Ol fur Baren'],
  ['Blåbær', 'Blaabaer', 'Blabaer'],
  ["Miller's Return", 'Millers Return', 'Miller s Return', 'Miller.s.Return'],
  ["L'Étang", 'L.Etang', 'Letang'],
  ["We'll Row", 'We ll Row', 'Well Row'],
  ['Tinman 2.0', 'Tinman 20', 'Tinman.2.0', 'Tinman 2 0'],
  ['11.22.64', '11-22-64', '112264'],
  ['Q.U.I.L.L.', 'QUILL', 'Q U I L L'],
  ['Moth-Man', 'Mothman', 'Moth Man'],
  ['Racer 9', 'Racer9'],
  ['The Salt & Cedar', 'Salt and Cedar'],
  ['Lantern S2', 'Lantern S02'],
  ["Salt'n'Cedar", 'Salt n Cedar', 'SaltnCedar'],
  ["Q.L.'s Finest", 'QLs Finest', 'Q.L.s.Finest'],
  ['Lantern™: The Wick', 'Lantern Wick'],
  ['Lantern E1010', 'Lantern 1010'],
  ['Lanterns01e11', 'Lantern S01E11'],
  ['Lantern Part II', 'Lantern Part 2'],
  ['Lantern 2x05', 'Lantern S02E05'],
])('%s and %s find each other', (...ways) => {
  for (const name of ways)
    for (const query of ways) expect(finds(query, `${name}.2019.720p-OWL`), `${query} in ${name}`).toBe(true);
});

test.each(['E1010', 'S21E1010', 'EP1010', '- 1010v2', '- 1008-1012', '[1010END]'])(
  'episode %s is found by its number',
  (episode) => {
    expect(finds('Paper Lantern 1010', `[Moth] Paper Lantern ${episode} [720p]`)).toBe(true);
  },
);

test('Various Artists are found as VA', () => expect(finds('VA Low Tides', 'Various_Artists-Low_Tides')).toBe(true));

test('a word is not found in a longer one, nor is every "ue" an umlaut', () => {
  expect(finds('harb', 'Harbour')).toBe(false);
  expect(finds('blue', 'Birch.Lane.Blu-ray')).toBe(false);
});

test('a word is excluded only by a mark in front of it', () => {
  const name = 'Moth-Man.2019.WEB-DL.H.265-OWL';
  for (const word of ['--h265', '!OWL', '-web', '--web-dl', '!"moth man"'])
    expect(finds(`moth ${word}`, name), word).toBe(false);
  for (const query of ['moth-man', 'moth - man', 'moth -man 2019', 'moth -man-', 'moth! man --', 'moth --web-rip'])
    expect(finds(query, name), query).toBe(true);
});

test.each([
  ['Lights.S02E05-E07.720p', 's02 s02e05 s02e06 s02e07'],
  ['Lights.S02E05-720p', 's02 s02e05'],
  ['Lights - 2x09-2x10', 's02 s02e09 s02e10'],
  ['Lights 2x09 2x10', 's02 s02e09 s02e10'],
  ['Lights.S02E09+E10', 's02 s02e09 s02e10'],
  ['Lights S02E09 & E10', 's02 s02e09 s02e10'],
  ['Lights.S02E09.2x264', 's02 s02e09'],
  ['Lights.S6.E1-S6E2', 's06 s06e01 s06e02'],
  ['owl-lightss01e11-720p', 's01 s01e11'],
  ['Lights.S42.Ep10718', 's42 s42e10718'],
  ['Lights.S01-S03.720p', 's01 s02 s03'],
  ['Lights.2026.03.14.S01E02', 's01 s01e02 s2026 s2026e03/14'],
  ['Lights.13.02.2025.HDTV', 's2025 s2025e02/13 s?'],
  ['Lights.Finale.HDTV', 's?'],
])('%s is numbered %s', (name, terms) => {
  expect(
    nameTerms([name])
      .terms.filter((term) => /^s(?:\d\d|\?)/.test(term))
      .sort()
      .join(' '),
  ).toBe(terms);
});
