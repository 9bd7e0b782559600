import { describe, expect, test } from 'vitest';
import { Sample } from '../lib/check/sample.ts';
import { LATER_STEPS, survey } from '../lib/check/survey.ts';
import { readSubject } from '../lib/names/subject.ts';
import { absentFiles } from '../lib/releases/absent-files.ts';
import { completenessOf } from '../lib/releases/completeness.ts';
import { isEncrypted } from '../lib/releases/encryption.ts';
import { familyOf, type Inspection } from '../lib/releases/family.ts';
import { nextTarget } from '../lib/releases/ladder.ts';
import { lookalikes } from '../lib/releases/lookalikes.ts';
import { addArticles, newFile } from '../lib/releases/posted-file.ts';
import { posesAsVideo } from '../lib/releases/programs.ts';
import { hashKey, newRelease } from '../lib/releases/release.ts';
import { isRepairable, repairOf } from '../lib/releases/repair.ts';
import { hex } from './support/uploads.ts';

const TITLE = 'Quiet.Mill.2020.1080p.WEB.h264-WREN';
const ARTICLE = 716_800;

/** A file of so many articles. `lacks` has the parts that never came, or is true if none did. */
interface Sketch {
  name: string;
  articles: number;
  lacks?: number[] | true;
  probed?: Partial<Inspection>;
}

const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);
const bytes = ({ articles }: Sketch) => Math.round(articles * ARTICLE);

function release(id: number, sketches: Sketch[], { counter = true, overhead = 1.021 } = {}) {
  const present = sketches.filter(({ lacks }) => lacks !== true);
  const files = present.map((sketch) => {
    const parts = Math.ceil(sketch.articles);
    const lead = counter ? `[${sketches.indexOf(sketch) + 1}/${sketches.length}] - ` : '';
    const subject = `${lead}"${sketch.name}" yEnc (1/${parts})`;
    const [about, lacks] = [readSubject(subject), new Set(sketch.lacks as number[])];
    const articles = range(1, parts)
      .filter((part) => !lacks.has(part))
      .map((part) => {
        const size = Math.round(overhead * Math.min(ARTICLE, bytes(sketch) - (part - 1) * ARTICLE));
        return { part, bytes: size, messageId: `${part}@example.net`, time: 0, subject, about };
      });
    const file = newFile(articles[0]!, parts);
    addArticles(file, articles);
    return file;
  });
  const read = { release_id: id, part: 1, target: 'lone', outcome: 'read', kind: 'other' };
  const inspections = present.flatMap((sketch, file) =>
    sketch.probed ? [{ ...read, file, yenc_size: bytes(sketch), ...sketch.probed } as Inspection] : [],
  );
  return { member: { ...newRelease(hashKey(String(id)), 'ann', 0, null), id, files }, inspections };
}

function familyFrom(sketches: Sketch[], options = {}) {
  const { member, inspections } = release(1, sketches, options);
  return familyOf([member], inspections);
}

const repair = (family) => repairOf(family, absentFiles(family));
const downloads = (sketches: Sketch[], options = {}) => isRepairable(repair(familyFrom(sketches, options)));

/** A probed par2 index of these files. A listing has a set of volumes as one entry. */
function index(payload: Sketch[], sliceSize: number, name = `${TITLE}.par2`): Sketch {
  const payloadBytes = payload.reduce((sum, file) => sum + bytes(file), 0);
  const largest = payload[0]!.name.endsWith('.rar')
    ? [{ name: payload[0]!.name, size: payloadBytes }]
    : payload.slice(0, 8).map((file) => ({ name: file.name, size: bytes(file) }));
  const listing = { largest, complete: true, payloadFiles: payload.length, payloadBytes, sliceSize };
  return { name, articles: 0.02, probed: { kind: 'par2', set_id: Buffer.from(name), listing } };
}

const recovery = (slices: number, sliceSize: number, name = `${TITLE}.vol00+${slices}.par2`): Sketch => ({
  name,
  articles: (slices * (sliceSize + 68) + 30_000) / ARTICLE,
});
const film = (lacks: number[] = [], articles = 200.4): Sketch => ({ name: `${TITLE}.mkv`, articles, lacks });
const volumes = (count: number, absent: number[] = [], last = 7.5): Sketch[] =>
  range(1, count).map((number) => ({
    name: `${TITLE}.part${String(number).padStart(2, '0')}.rar`,
    articles: number === count ? last : 20,
    lacks: absent.includes(number) || undefined,
    probed: number === 1 ? { kind: 'rar' } : undefined,
  }));
const gone = (sketch: Sketch): Sketch => ({ ...sketch, lacks: true });
const NFO = { name: `${TITLE}.nfo`, articles: 0.01 };

describe.each([
  ['its name', (slices: number, size: number) => recovery(slices, size)],
  ['its size, under a random stem', (slices: number, size: number) => recovery(slices, size, `${hex(slices)}.par2`)],
  ['its size, under a random name', (slices: number, size: number) => recovery(slices, size, hex(slices))],
])('a recovery volume is counted by %s', (_, volume) => {
  test.each([
    ['slices of one article', [film([5, 90, 91, 150])], ARTICLE, 4],
    ['slices of half an article', [film([5, 150])], ARTICLE / 2, 4],
    ['slices of four articles', [film([5, 6, 8, 9, 150])], 4 * ARTICLE, 3],
    ['slices that nearly fit an article', [film([50, 100, 150])], 720_000, 6],
    ['slices of any size', [film([3, 10])], 1_000_000, 4],
    ['slices of any size, far into a file', [film([1000, 1500, 1900], 2000.4)], 1_500_000, 3],
    ['the last article', [film([201])], ARTICLE, 1],
    ['a volume in the middle', volumes(30, [12]), ARTICLE, 20],
    ['the last volume', volumes(30, [30]), ARTICLE, 8],
  ])('%s: exactly enough, and one short', (_, payload, size, needed) => {
    const withSlices = (slices: number) =>
      downloads(
        [
          ...payload,
          index(payload, size),
          ...[Math.min(1, slices), slices - 1].filter((count) => count > 0).map((count) => volume(count, size)),
        ],
        { counter: false },
      );
    expect([withSlices(needed), withSlices(needed - 1)]).toEqual([true, false]);
  });
});

test('an article that a recovery volume under a random name lacks hides nothing', () => {
  const damaged = { ...recovery(20, ARTICLE, hex(1)), lacks: range(2, 18) };
  expect(downloads([film(), index([film()], ARTICLE), damaged])).toBe(true);
});

test('the other episodes under random names are no recovery volumes', () => {
  const [first, ...others] = [200.4, 180, 150].map((articles, n) => ({ name: hex(n), articles }));
  expect(downloads([{ ...first!, lacks: [7] }, index([first!], ARTICLE), ...others])).toBe(false);
});

describe('under random names, where the counter misses a file', () => {
  const opened = { kind: 'rar', encrypted: 'none' } as const;
  /** Follows the ladder, and tells how many more probes that takes and whether the release then downloads. */
  function probed(payload: Sketch[], ...others: Sketch[]) {
    const sketches = [...payload, index(payload, ARTICLE), ...others].map((each, n) => ({ ...each, name: hex(n) }));
    for (let probes = 0; ; probes++) {
      const target = nextTarget(familyFrom(sketches), 'check');
      if (!target) return [probes, downloads(sketches)];
      const at = sketches.findIndex(({ name }) => name === target.file.name);
      sketches[at]!.probed = at < payload.length ? opened : { kind: 'par2' };
    }
  }
  const lookalike = { ...recovery(19, ARTICLE), articles: 19.4 };

  test.each([
    ['a recovery volume of its size does not pass for it', volumes(30, [12]), [lookalike], 2, false],
    ['nor does a small one that makes the count come out', volumes(30, [12]), [recovery(2, ARTICLE)], 1, false],
    [
      'nothing is probed if there is enough to mend it with',
      volumes(30, [12]),
      [lookalike, recovery(8, ARTICLE)],
      0,
      true,
    ],
    ['a few files are, if it may be a sidecar', volumes(30), [gone(NFO)], 7, true],
    ['none is if it is beyond repair anyway', volumes(30, [12, 13]), [lookalike], 0, false],
    ['and none if it misses nothing', volumes(30), [], 0, true],
  ])('%s', (_, payload, others, probes, isListed) => expect(probed(payload, ...others)).toEqual([probes, isListed]));

  test.each<[string, Partial<Sketch>, boolean]>([
    ['is probed where there is no counter to miss it', {}, true],
    ['but not if its name says what it is', { name: 'a.mkv' }, false],
    ['nor if its start never came', { lacks: [1] }, false],
  ])('an odd file %s', (_, change, isProbed) => {
    const payload = volumes(30).map((each, n) => ({ ...each, name: hex(n), ...(n === 29 && change) }));
    const sketches = [...payload, index(volumes(30), ARTICLE), recovery(2, ARTICLE)];
    const targets = [...lookalikes(familyFrom(sketches, { counter: false }))];
    expect(targets.length).toBeGreaterThan(0);
    expect(targets.some(({ file }) => file.name === payload[29]!.name)).toBe(isProbed);
  });
});

test("a stray par2 file that was folded in mends nothing, and the upload's own does", () => {
  const withFolded = (name: string) => {
    const folded = { ...release(2, [recovery(20, ARTICLE, name)]).member, merged_via: 'sidecar' as const };
    return isRepairable(repair(familyOf([release(1, [film([7])]).member, folded])));
  };
  expect([`${TITLE}.vol00+20.par2`, 'Quiet.Lane.2019.vol00+20.par2'].map(withFolded)).toEqual([true, false]);
});

describe('a file that the counter misses', () => {
  const even = volumes(3, [], 20);
  const tracks = range(1, 4).map((n) => ({ name: `0${n} - Ebb ${'abcde'[n]}.flac`, articles: 30 + n }));
  const [small, middle, large] = [1, 2, 4].map((slices) => recovery(slices, ARTICLE));
  const unread = { name: `${TITLE}.par2`, articles: 0.02 };
  test.each([
    ['an nfo before the volumes', [gone(NFO), ...even], true],
    ['an index before them', [gone(unread), small, ...even], true],
    ['the last recovery volume', [...even, unread, small, gone(middle!)], true],
    ['an nfo before the first track', [gone(NFO), ...tracks], true],
    ['a recovery volume of an album', [...tracks, unread, small, gone(middle!), large], true],
    ['any sidecar, where a set lists the payload', [...tracks, gone(NFO), index(tracks, ARTICLE)], true],
    ['the last volume', [NFO, ...volumes(3, [3]), unread, small], false],
    ['the first track', [gone(tracks[0]!), ...tracks.slice(1)], false],
    ['the last track', [...tracks.slice(0, 3), gone(tracks[3]!), unread, small], false],
  ])('is %s', (_, sketches, isListed) => expect(downloads(sketches as Sketch[])).toBe(isListed));
});

test.each([
  ['Ann Reed - Salt (2011).m4b', undefined],
  ['12 Alders (1997).mkv', undefined],
  [
    'Fern Quartet - Low Tide.rar',
    { kind: 'rar', listing: { largest: [], complete: false, payloadBytes: 20 * ARTICLE } },
  ],
])('%s is one work, and is not held to a counter that it shares', (name, probed) => {
  expect(downloads([{ name, articles: 20, probed } as Sketch, gone(film()), gone(film())])).toBe(true);
});

describe('an upload that is whole stays listed', () => {
  test('where each volume has a random stem of its own, but not without one of them', () => {
    const scattered = (absent: number[]) =>
      volumes(4, absent)
        .map((volume, n) => ({ ...volume, name: volume.name.replace(TITLE, hex(n)) }))
        .reverse();
    expect([[], [2]].map((absent) => downloads(scattered(absent), { counter: false }))).toEqual([true, false]);
  });

  test('where its par2 set lists what is inside the archive', () => {
    const inside = range(1, 12).map((n) => ({ name: `${n}.flac`, articles: 2.2 }));
    expect(downloads([...volumes(2), index(inside, ARTICLE)], { counter: false })).toBe(true);
  });

  test('where the set lists a small file that its counter never promised', () => {
    expect(downloads([film(), index([film(), { name: 'Subs.srt.idx', articles: 0.1 }], ARTICLE)])).toBe(true);
  });

  test('where its NZB gives no sizes, but not without a volume', () => {
    const sizeless = (absent: number[]) =>
      familyFrom(
        volumes(3, absent).map((file) => ({ ...file, probed: undefined })),
        { overhead: 0 },
      );
    expect(completenessOf(sizeless([]))).toMatchObject({ parts: 48, expected: 48 });
    expect([[], [2]].map((absent) => isRepairable(repair(sizeless(absent))))).toEqual([true, false]);
  });
});

/** Surveys a release whose provider lacks what `isLost` says. */
function surveyOf(sketches: Sketch[], isLost: (name: string, part: number) => boolean, isThorough = true) {
  const ask = async (parts) =>
    [...parts].flatMap(([file, own]) =>
      own.map((part) => ({ file, part, presence: isLost(file.name, part) ? 'missing' : 'there' })),
    );
  return survey(familyFrom(sketches), { askPayload: ask, askPar2: ask, isThorough, laterSteps: LATER_STEPS });
}
const protectedBy = (slices: number, size: number, payload: Sketch[]) => [
  ...payload,
  index(payload, size),
  recovery(slices, size),
];
const isPayload = (name: string) => !name.endsWith('.par2');

describe('a survey', () => {
  test.each([
    ['a twentieth in a row', range(301, 400), 'there'],
    ['as much, scattered', range(1, 400).map((n) => 19 * n), 'gone'],
  ])('with slices of ten articles and a tenth to mend with, that misses %s', async (_, lost, verdict) => {
    const sketches = protectedBy(80, 10 * ARTICLE, [film([], 8000)]);
    expect(await surveyOf(sketches, (name, part) => isPayload(name) && lost.includes(part))).toMatchObject({ verdict });
  });

  const long = volumes(10, [], 20).map((volume) => ({ ...volume, articles: 1000 }));
  test.each<[string, Sketch[], Parameters<typeof surveyOf>[1]]>([
    [
      'a tenth, with a twentieth to mend it',
      protectedBy(50, ARTICLE, [film([], 1000)]),
      (name, part) => isPayload(name) && part % 10 === 3,
    ],
    ['one article of a small release without par2', [film([], 150)], (_, part) => part === 77],
    ['one volume of seventy', volumes(70), (name) => name.includes('part33')],
    ["each file's first article", long, (_, part) => part === 1],
    ["each file's last", long, (_, part) => part === 1000],
    [
      'a few articles, and the par2 files with them',
      protectedBy(100, ARTICLE, [film([], 200)]),
      (name, part) => !isPayload(name) || part === 77,
    ],
  ])('finds the loss of %s every time', async (_, sketches, isLost) => {
    for (let round = 0; round < 20; round++)
      expect(await surveyOf(sketches, isLost)).toMatchObject({ verdict: 'gone' });
  });

  test('asks for fewer the more par2 can mend', async () => {
    const asked = async (slices: number) =>
      (await surveyOf(protectedBy(slices, ARTICLE, [film([], 1000)]), () => false)).asked;
    expect(await Promise.all([10, 100, 1000].map(asked))).toEqual([200, 91, 12]);
  });

  test('and for more where some of it is spent on what never came', async () => {
    const sketches = protectedBy(100, ARTICLE, [film(range(1, 90), 1000)]);
    expect(await surveyOf(sketches, () => false)).toMatchObject({ asked: 200 });
  });

  test('does not judge one miss by its first few articles', async () => {
    const sketches = protectedBy(1000, ARTICLE, [film([], 1000)]);
    let answers = 0;
    expect((await surveyOf(sketches, () => answers++ === 0, false)).asked).toBeGreaterThan(400);
  });

  test('needs only those to see that all is gone, whatever was missed before', async () => {
    const sketches = [{ ...film([], 1000), probed: { outcome: 'missing' as const } }];
    expect(await surveyOf(sketches, () => true, false)).toMatchObject({ verdict: 'gone', asked: 12 });
  });

  test('that is quick spends none of its articles on the same two ends', async () => {
    const surveys = range(1, 5).map(() => surveyOf([film([], 5000)], (_, part) => part === 1, false));
    expect(await Promise.all(surveys)).toContainEqual(expect.objectContaining({ verdict: 'there' }));
  });

  test("asks for many after a probe's 430", async () => {
    const sketches = protectedBy(200, ARTICLE, [{ ...film([], 200), probed: { outcome: 'missing' } }]);
    expect(await surveyOf(sketches, () => false)).toMatchObject({ asked: 200 });
  });
});

test.each([
  ['stores', { storedBytes: 80 * ARTICLE }, false],
  ['stores no more than is there', { storedBytes: 59 * ARTICLE }, true],
  ['may have compressed', {}, true],
])('three rar volumes under random names, where one %s', (_, stored, isListed) => {
  const listing = { largest: [], complete: false, payloadBytes: 80 * ARTICLE, volume: 'later', ...stored };
  const files = range(1, 3).map((n) => ({ name: hex(n), articles: 20, probed: n === 1 && { kind: 'rar', listing } }));
  expect(downloads(files as Sketch[])).toBe(isListed);
});

test.each([
  ['a small tool ahead of the video in a set of volumes', 30, 'player.exe', false],
  ['a program that fills the set', 580, 'player.exe', true],
])('%s poses as a video, or not', (_, articles, name, poses) => {
  const [first, ...rest] = volumes(30);
  const listing = { largest: [{ name, size: articles * ARTICLE }], complete: false };
  const family = familyFrom([{ ...first!, probed: { kind: 'rar', listing } } as Sketch, ...rest]);
  expect(posesAsVideo(family, TITLE)).toBe(poses);
});

test.each([
  ['Wick Driver Windows 10x64', false],
  ['Wick Lane 10x04', true],
])('a program under the name %s poses as a video: %s', (name, poses) => {
  expect(posesAsVideo(familyFrom([{ name: 'setup.exe', articles: 20 }]), name)).toBe(poses);
});

test('a sample does not fall in with every other article', () => {
  const { payload } = familyFrom([film([], 240)]);
  const parities = () =>
    new Set(
      new Sample(payload)
        .draw(12)
        .get(payload[0]!)!
        .slice(1, -1)
        .map((part) => part % 2),
    ).size;
  expect(Math.max(...range(1, 5).map(parities))).toBe(2);
});

test('a sample is spread over the articles that the files have, and draws none twice', () => {
  const { payload } = familyFrom([{ ...volumes(2)[0]!, lacks: range(2, 10) }, volumes(2, [], 20)[1]!]);
  const sample = new Sample(payload);
  const [first, rest] = [sample.draw(3), sample.draw(100)];
  expect(payload.map((file) => first.get(file)!.length)).toEqual([1, 2]);
  const all = payload.map((file) => [...first.get(file)!, ...rest.get(file)!].sort((a, b) => a - b));
  expect([all, sample.share]).toEqual([[[1, ...range(12, 9)], range(1, 20)], 1]);
});

test.each([
  [undefined, false],
  [2, true],
])('a listing of version %s that shows an archive and not its start counts as a lock: %s', (version, isLocked) => {
  const listing = { version, largest: [{ name: 'inner.rar', size: 20 * ARTICLE }], complete: true };
  const sketch = { name: `${TITLE}.rar`, articles: 20, probed: { kind: 'rar', listing } };
  expect(isEncrypted(familyFrom([sketch] as Sketch[]))).toBe(isLocked);
});

test('what a rar stores is not held against sizes that an NZB has made up', () => {
  const listing = { largest: [], complete: true, payloadBytes: 100 * ARTICLE, storedBytes: 100 * ARTICLE };
  const probed = { kind: 'rar', yenc_size: 101 * ARTICLE, listing };
  expect(downloads([{ name: hex(1), articles: 20, probed }] as Sketch[])).toBe(true);
});

test.each([
  ['its own size', 20, true],
  ['several times that', 100, false],
])('a file under a random name that ends as a 7z of %s', (_, articles, isListed) => {
  const listing = { largest: [], complete: true, payloadBytes: 100 * ARTICLE, storedBytes: articles * ARTICLE };
  const probed = { target: '7z-tail', kind: '7z', listing };
  expect(downloads([{ name: hex(1), articles: 20, probed }] as Sketch[])).toBe(isListed);
});
