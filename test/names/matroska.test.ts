import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rarSet } from '../../lib/demo/packing.ts';
import { findMatroskaTitle } from '../../lib/formats/matroska.ts';
import { titleInVideo } from '../../lib/names/video-title.ts';
import { inspectFile } from '../../lib/probe/inspect.ts';
import { fuzzing } from '../support/fuzz.ts';
import { matroska } from './videos.ts';

const TITLE = 'Tin.Lantern.2019.1080p.BluRay.x264-ELK';
const pathOf = (name: string) => fileURLToPath(new URL(`../fixtures/matroska/${name}.mkv`, import.meta.url));
const titled = readFileSync(pathOf('titled'));

test.each([
  ['titled', TITLE],
  ['untitled', undefined],
  ['streamed', 'Étain Lantern 2019 720p'],
])('the Title of %s.mkv is %s', async (name, title) => {
  expect(findMatroskaTitle(readFileSync(pathOf(name)))).toBe(title);
  expect(await inspectFile(pathOf(name))).toMatchObject({ kind: 'other', name: title ?? null });
});

test('a video that an archive stores shows its Title', () => {
  const [volume] = rarSet('x', [{ name: 'x.mkv', data: titled }], 1);
  expect(findMatroskaTitle(volume!.data)).toBe(TITLE);
});

test('a file that is cut short gives its whole Title or none', () => {
  const titles = Array.from(titled, (_, length) => findMatroskaTitle(titled.subarray(0, length)));
  expect(new Set(titles)).toEqual(new Set([undefined, TITLE]));
});

test('any Title is read as it was written, unless it is too long', () => {
  const property = fc.property(fc.stringMatching(/^\w[ -~é静]{0,60}\w$/), (title) => {
    expect(findMatroskaTitle(matroska(title, 1000))).toBe(title);
  });
  fc.assert(property, fuzzing);
  expect(findMatroskaTitle(matroska('a'.repeat(256), 1000))).toBeUndefined();
});

test('damage gives no error, and no text that is unsafe to store', () => {
  const start = titled.indexOf(TITLE);
  const place = fc.oneof(fc.nat(120), fc.integer({ min: start - 200, max: start + 40 }));
  const property = fc.property(fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 8 }), (changes) => {
    const damaged = Buffer.from(titled);
    for (const [at, byte] of changes) damaged[at] = byte;
    expect(findMatroskaTitle(damaged) ?? '').toMatch(/^[^\p{Cc}\p{Surrogate}]{0,255}$/u);
  });
  fc.assert(property, fuzzing);
});

test.each([
  [TITLE, TITLE],
  [`${TITLE}.mkv`, TITLE],
  [`www.example.org - ${TITLE}`, TITLE],
  [`Elk Board | ${TITLE}`, TITLE],
  ['Tin Lantern S01E02 720p', 'Tin Lantern S01E02 720p'],
  ['1846.2019.1080p.WEB-ELK', '1846.2019.1080p.WEB-ELK'],
  ['Tin Lantern (2019)', null],
  ['Encoded by Elk in 1080p', null],
  ['Encoded by Elk 2019 x264', null],
  ['Visit example.org for 1080p films of 2019', null],
  ['2019 1080p', null],
  ['Untitled 2019 1080p', null],
  ['', null],
])('the Title "%s" gives the name %s', (text, name) => expect(titleInVideo(text)).toBe(name));
