import { expect, test } from 'vitest';
import { titleHashesOf } from '../../lib/merge/volume-sets.ts';
import { planVolumes } from '../../lib/merge/volumes-plan.ts';
import { areSeveralWorks } from '../../lib/merge/works.ts';
import type { Family } from '../../lib/releases/family.ts';
import { hashKey, keyText, mainSubject } from '../../lib/releases/release.ts';
import { hex } from '../support/uploads.ts';
import { family, ids } from './families.ts';

const ALBUM = 'Fern Trio - Evening Songs (2016)';

/** Each track is a counter and the number in its name: `2/4 3`. */
function tracks(
  written: string[],
  { label = ALBUM, ...setting }: { label?: string; minute?: number; poster?: string } = {},
) {
  const subjects = written.map((each) => each.replace(/(\S+) (\d)/, `${label} [$1] "0$2 Song.mp3"`));
  return family(
    subjects.map((subject) => ({ subject })),
    setting,
  );
}

const host = () => tracks(['1/4 1', '2/4 2', '4/4 4']);
const eachAlone = (written: string[], options = {}) =>
  written.map((each, n) => tracks([each], { poster: hex(n), ...options }));

test.each<[string, Family[]]>([
  ['a fill', [host(), tracks(['1/1 3'], { minute: 90 })]],
  ['a second sitting', [tracks(['1/2 1', '2/2 2']), tracks(['1/2 3', '2/2 4'], { minute: 90 })]],
  ['a poster for each', eachAlone(['1/3 1', '2/3 2', '3/3 3'])],
])('tracks are joined: %s', (_, pieces) => {
  expect(new Set(pieces.flatMap(titleHashesOf)).size).toBe(1);
  expect(planVolumes(pieces).map(({ join }) => ids(join))).toEqual([ids(pieces)]);
});

test.each<[string, Family[]]>([
  ['a stranger’s fill', [host(), tracks(['1/1 3'], { minute: 90, poster: 'bo' })]],
  ['a fill that is there already', [host(), tracks(['1/1 2'], { minute: 90 })]],
  ['a fill that fits no gap', [host(), tracks(['1/1 5'], { minute: 90 })]],
  ['a fill of more than is missing', [host(), tracks(['1/2 3', '2/2 3'], { minute: 90 })]],
  ['a fill that came first', [tracks(['1/1 3'], { minute: -90 }), host()]],
  ['a fill after three days', [host(), tracks(['1/1 3'], { minute: 72 * 60 })]],
  ['a fill that fits two', [host(), host(), tracks(['1/1 3'], { minute: 90 })]],
  ['a second sitting that leaves a gap', [tracks(['1/2 1', '2/2 2']), tracks(['1/1 4'], { minute: 90 })]],
  ['a second disc', [tracks(['1/2 1', '2/2 2']), tracks(['1/3 1', '2/3 2', '3/3 3'], { minute: 90 })]],
  ['two singles', [tracks(['1/1 1']), tracks(['1/1 2'], { minute: 90 })]],
  ['a number twice', eachAlone(['1/3 1', '2/3 2', '2/3 3'])],
  ['few of the numbers', eachAlone(['1/9 1', '2/9 2'])],
  ['a pause between posters', [tracks(['1/2 1']), tracks(['2/2 2'], { minute: 90, poster: 'bo' })]],
  ['a slogan', eachAlone(['1/2 1', '2/2 2'], { label: 'Music For Everybody' })],
])('tracks stay apart: %s', (_, pieces) => {
  expect(planVolumes(pieces)).toEqual([]);
});

/** A poster for each of these subjects, which end in the parts that were seen of two. */
function fromEach(...subjects: string[]) {
  return subjects.map((written, n) => {
    const [subject, parts] = written.replace('T', 'Alder.Creek.2018.720p-OWL').split(' #') as [string, string?];
    const made = family([{ subject }], { poster: hex(n) });
    const seen = [[Number(parts?.at(0) ?? 1), Number(parts?.at(-1) ?? 2)]];
    for (const file of [made.files[0]!, made.root.files[0]!]) Object.assign(file, { parts: 2, seen });
    return made;
  });
}

test.each([
  [true, '"T.mkv"', '"T.par2"', '"T.nfo"'],
  [true, '"T.mkv" #1', '"T.mkv" #2', '"T.par2" #1'],
  [true, '[1/3] "T.rar"', '[2/3] "T.sample.mkv"', '[3/3] "T.nfo"'],
  [false, '"T.mkv"', '"T.exe"'],
  [false, '"T.mkv"', '"T.nzb"'],
  [false, '"T.mkv" #1', '"T.mkv" #1'],
  [false, '"T.mkv" #1', '"T.mkv" #2', '"T.exe"'],
  [false, '[1/2] "T.mkv" #1', '[2/2] "T.mkv" #2'],
])('posters under one subject are joined, %s: %s and %s', (isOne, ...subjects) => {
  const pieces = fromEach(...subjects);
  expect(planVolumes(pieces).map(({ join }) => ids(join))).toEqual(isOne ? [ids(pieces)] : []);
});

test.each([
  [1, 'a pool of posters', true, '"T.mkv" #2'],
  [0, 'a pool of posters, as another file', true, '"T.mkv" #2', '"T.exe"'],
  [0, 'one poster', false, '"T.mkv" #2'],
])('%i merges take several articles into the file of %s', (merges, _, isPool, ...subjects) => {
  const [host, ...strays] = fromEach('"T.mkv" #1', ...subjects);
  for (const file of [host!, strays[0]!].flatMap(({ files, root }) => [files[0]!, root.files[0]!]))
    Object.assign(file, { parts: 4, seen: [file.seen[0]![0] === 1 ? [1, 2] : [3, 4]] });
  if (isPool) host!.root.key = hashKey(keyText(mainSubject(host!.root), ''));
  expect(planVolumes([host!, ...strays])).toHaveLength(merges);
});

test('an upload of one poster’s takes neither a stranger’s article nor, without a counter, a sidecar', () => {
  const [article, sidecar] = fromEach('"T.mkv" #2', '"T.nfo"');
  const upload = family(['mkv', 'par2'].map((end) => ({ subject: `"Alder.Creek.2018.720p-OWL.${end}"` })));
  upload.files[0]!.posted.parts = 2;
  expect([article!, sidecar!].flatMap((strangers) => planVolumes([upload, strangers]))).toEqual([]);
});

test.each([
  ['mkv', 1],
  ['avi', 0],
])('a season goes on with episodes of its own kind: %s', (extension, merges) => {
  const sitting = (names: string[], minute: number) =>
    family(
      names.map((name, n) => ({ subject: `Moths.S01.720p-OWL [${n + 1}/2] "Moths.S01${name}"` })),
      { minute },
    );
  const sittings = [sitting(['E01.mkv', 'E02.mkv'], 0), sitting([`E03.${extension}`, `E04.${extension}`], 90)];
  expect(planVolumes(sittings)).toHaveLength(merges);
});

test.each([
  [true, 'two archives', 'q.part1.rar', 'z.part1.rar'],
  [false, 'volumes under a name each', 'q.part1.rar', 'z.part2.rar'],
  [false, 'volumes without numbers', 'q.rar', 'z.rar'],
])('several works under random subjects, %s: %s', (expected, _, ...names) => {
  const run = names.map((yenc_name, n) => family([{ subject: `[${n + 1}/2] "${hex(n)}"`, probed: { yenc_name } }]));
  expect(areSeveralWorks(run)).toBe(expected);
});

const FILM = 'Alder.Creek.2018.720p-OWL.mkv';
const listing = { largest: [{ name: FILM, size: 699_000 }], complete: false, payloadFiles: 1, payloadBytes: 699_000 };

test.each<[boolean, string, object, number?, object?]>([
  [true, 'a film', { yenc_name: FILM }],
  [true, 'a whole archive of a film', { kind: 'rar', listing }],
  [true, 'a video with a film’s Title', { listing: { ...listing, largest: [], videoTitle: FILM } }],
  [false, 'a film with a small companion', { yenc_name: FILM }, 90_000],
  [false, 'a volume', { kind: 'rar', listing: { ...listing, volume: 'first' } }],
  [false, 'a track', { yenc_name: '01 Song (2016).mp3' }],
  [
    false,
    'a film of a par2 set',
    { yenc_name: FILM },
    700_000,
    { kind: 'par2', listing: { ...listing, complete: true, payloadFiles: 2, payloadBytes: 1_400_000 } },
  ],
  [true, 'all that a par2 set describes', {}, 700_000, { kind: 'par2', listing: { ...listing, complete: true } }],
])('several works under random subjects, %s: the first is %s', (expected, _, probed, size, par2) => {
  const sketches = [{ probed }, { size }, ...(par2 ? [{ size: 900, probed: par2 }] : [])];
  const families = sketches.map((sketch, n) => family([{ subject: `[${n + 1}/3] "${hex(n)}"`, ...sketch }]));
  expect(areSeveralWorks(families)).toBe(expected);
});

test.each([
  ['q7Xk2Zw9', 4, 1],
  ['q7Xk2Zw9', 5, 2],
  ['q7X2w9', 4, 0],
  ['VIDEO_TS', 4, 0],
])('volumes of two posters under the stem %s and the totals 4 and %i have %i titles', (stem, total, titles) => {
  const volumes = [4, total].map((of, n) =>
    family([{ subject: `[${n + 2}/${of}] "${stem}.part${n + 2}.rar"` }], { poster: hex(n) }),
  );
  expect(new Set(volumes.flatMap(titleHashesOf)).size).toBe(titles);
});

test('a short stem without a counter of several files has no title', () => {
  expect(titleHashesOf(family([{ subject: '[1/1] "q7Xk2Zw9.part2.rar"' }]))).toEqual([]);
});
