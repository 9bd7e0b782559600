import { describe, expect, test } from 'vitest';
import { noise, par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type FileToPost, post } from '../../lib/demo/posting.ts';
import { cut } from '../../lib/demo/sample-file.ts';
import { isKnownOpen } from '../../lib/releases/encryption.ts';
import { loadFamilies } from '../../lib/releases/load.ts';
import { bytes, fixture } from '../formats/samples.ts';
import { rar5, rar5File, sevenZipWithPackedHeader, zipLocalHeader } from '../formats/writers.ts';
import { emptyIndexer, scratch, setUp } from '../support/indexer.ts';
import { BODY, on, say } from '../support/server.ts';
import { at, file, hex, randomStem, renamedFiles } from '../support/uploads.ts';

const TITLE = 'Birch.Lane.2019.1080p-OWL';
const movie = file(`${TITLE}.mkv`, 100_000);
const IMPATIENT = { NNTP_TIMEOUT_SECONDS: '1' };
const AES = bytes(0x24, 0x06, 0xf1, 0x07, 0x01, 1, 0x13);

const rars = (isLocked, volumes = 3, stem = TITLE, entry = movie) =>
  rarSet(stem, [entry], volumes, { encryptedHeaders: isLocked });
const sevenZip = (isLocked) => ({
  name: `${TITLE}.7z`,
  data: isLocked ? sevenZipWithPackedHeader(noise('7z', 100_000), AES, 100) : sevenZipSet(TITLE, [movie], 1)[0]!.data,
});
const zip = (isLocked) => ({
  name: `${TITLE}.zip`,
  data: bytes(zipLocalHeader(movie.name, { flags: +isLocked, size: movie.data.length }), movie.data),
});
const split = ({ name, data }: FileToPost) =>
  cut(data, 38_000).map((piece, n) => ({ name: `${name}.00${n + 1}`, data: piece }));
const unnamed = (files: FileToPost[]) => files.map((each, n) => ({ ...each, name: hex(n) }));
const rotated = ([first, ...rest]: FileToPost[]) => [...rest, first!];
const endingShort = (files: FileToPost[]) =>
  files.with(-1, { ...files.at(-1)!, data: files.at(-1)!.data.subarray(0, -3000) });
const withPar2 = (real: FileToPost[], posted: FileToPost[]) => [...par2Set(randomStem(1), real), ...posted];

const notes = file('about.txt', 2000);
const trailer = file('trailer.mkv', 60_000);
/** Unlike noise, what a real 7z holds starts with a header. */
const realistic = (isLocked) =>
  isLocked ? sevenZip(true) : sevenZipSet(TITLE, [{ ...movie, data: bytes(fixture('plain.zip'), movie.data) }], 1)[0]!;

function describedAsVideo({ data }: FileToPost) {
  const video = { name: movie.name, data };
  return withPar2([video], [video]);
}

async function judge(files: FileToPost[], gone = /^$/) {
  const articles = post(files, { at: at(0), label: TITLE });
  const { indexer, server } = await setUp(
    articles.map((each) => (gone.test(each.subject) ? { ...each, body: () => null } : each)),
  );
  await indexer.work('scan', 'settle', 'probe');
  const [{ encrypted, release_id }] = await indexer.rows('select encrypted, release_id from catalog');
  const [family] = await loadFamilies(indexer.store!.db, [release_id as number]);
  return { encrypted, bodies: server.stats.bodies.length, isKnownOpen: isKnownOpen(family!) };
}

test.each<[string, (isLocked: boolean) => FileToPost[], number]>([
  ['a 7z', (isLocked) => [sevenZip(isLocked)], 2],
  ['a 7z in volumes', (isLocked) => split(sevenZip(isLocked)), 2],
  ['a split zip', (isLocked) => split(zip(isLocked)), 1],
  ['a split file without an extension', (isLocked) => split({ ...rars(isLocked, 1)[0]!, name: TITLE }), 1],
  ['rar volumes with random names', (isLocked) => unnamed(rars(isLocked)), 1],
  [
    'rar volumes with a random stem each',
    (isLocked) => rars(isLocked).map((rar, n) => ({ ...rar, name: rar.name.replace(TITLE, hex(n)) })),
    1,
  ],
  [
    'rar volumes numbered from 10',
    (isLocked) => rars(isLocked).map((rar, n) => ({ ...rar, name: `${hex(1)}.1${n}` })),
    1,
  ],
  ['7z volumes with random names', (isLocked) => unnamed(split(sevenZip(isLocked))), 2],
  ['7z volumes with random names, last first', (isLocked) => unnamed(split(sevenZip(isLocked)).reverse()), 2],
  ['7z volumes with random names, out of order', (isLocked) => unnamed(rotated(split(sevenZip(isLocked)))), 2],
  [
    'rar volumes posted as videos',
    (isLocked) =>
      withPar2(
        rars(isLocked),
        rars(isLocked).map((rar, n) => ({ ...rar, name: `${hex(n)}.mkv` })),
      ),
    2,
  ],
  ['a rar in a rar', (isLocked) => rars(false, 3, TITLE, rars(isLocked, 1, 'inner')[0]), 1],
  ['a zip in a 7z', (isLocked) => sevenZipSet(TITLE, [zip(isLocked)], 1), 2],
  ['a zip behind another file in a 7z', (isLocked) => sevenZipSet(TITLE, [notes, zip(isLocked)], 1), 2],
  ['a rar with a random name there', (isLocked) => sevenZipSet(TITLE, [notes, ...unnamed(rars(isLocked, 1))], 1), 2],
  [
    'a zip that unpacks itself',
    (isLocked) => [{ name: `${TITLE}.bin`, data: bytes('MZ', noise('code', 5000), zip(isLocked).data) }],
    1,
  ],
  ['a rar set in a rar', (isLocked) => rarSet(TITLE, rars(isLocked, 8, 'inner'), 1), 1],
  ['a 7z in a 7z', (isLocked) => sevenZipSet(TITLE, [sevenZip(isLocked)], 1), 2],
  ['a 7z in a rar', (isLocked) => rars(false, 3, TITLE, sevenZip(isLocked)), 2],
  ['a 7z with a random name in a rar', (isLocked) => rars(false, 3, TITLE, { ...sevenZip(isLocked), name: hex(1) }), 2],
  [
    'a 7z with a random name in a 7z',
    (isLocked) => sevenZipSet(TITLE, [{ ...sevenZip(isLocked), name: hex(1) }], 1),
    2,
  ],
  ['a rar that even its par2 set calls a video', (isLocked) => describedAsVideo(rars(isLocked, 1)[0]!), 2],
  ['a 7z that does', (isLocked) => describedAsVideo(sevenZip(isLocked)), 3],
  [
    'a 7z in volumes that are posted as videos',
    (isLocked) => split(sevenZip(isLocked)).map((piece, n) => ({ ...piece, name: `${hex(n)}.mkv` })),
    2,
  ],
  ['a 7z ahead of other files in a rar', (isLocked) => rarSet(TITLE, [realistic(isLocked), trailer], 1), 2],
  ['a tenth of a season', (isLocked) => [file(`${TITLE}.E01.mkv`, 900_000), ...rars(isLocked, 1, `${TITLE}.E02`)], 2],
  [
    'the second of two sets',
    (isLocked) => [...rars(false, 3, `${TITLE}.CD1`), ...rars(isLocked, 3, `${TITLE}.CD2`)],
    2,
  ],
])('%s is looked at for encryption, with few probes', async (_, files, most) => {
  expect(await judge(files(true))).toMatchObject({ encrypted: true });
  const open = await judge(files(false));
  expect(open.encrypted).toBe(false);
  expect(open.bodies).toBeLessThanOrEqual(most);
});

test.each([
  ['rar', rars(true), /part01/],
  ['7z', split(sevenZip(true)), /\.001/],
  ['randomly named', unnamed(rars(true)), /\[1\//],
])('a %s set whose first volume is missing is looked at elsewhere', async (_, files, gone) => {
  expect(await judge(files, gone)).toMatchObject({ encrypted: true });
});

test.each([
  ['rar', rars(true)],
  ['7z', split(sevenZip(true))],
  ['randomly named', unnamed(rars(true))],
])('so is a %s set whose very first article was never listed', async (_, files) => {
  const articles = post(files, { at: at(0), label: TITLE }).slice(1);
  const { indexer, server } = await setUp(articles);
  await indexer.work('scan', 'settle', 'probe');
  expect(await indexer.rows('select encrypted from catalog')).toEqual([{ encrypted: true }]);
  expect(server.stats.bodies).not.toContain(articles[0]!.messageId);
});

test('a 7z whose end is gone is judged by its first bytes', async () => {
  const judged = (isLocked) => judge(split(realistic(isLocked)), /\.003/);
  expect([await judged(true), await judged(false)]).toMatchObject([{ encrypted: true }, { encrypted: false }]);
});

test('and by its lengths, which tell stored noise from a cipher', async () => {
  const stored = sevenZipSet(TITLE, [file(`${TITLE}.bin`, 100_001)], 1)[0]!;
  expect(await judge(split(stored), /\.003/)).toMatchObject({ encrypted: false });
});

test('and so is one whose end was never listed', async () => {
  const { indexer } = await setUp(post(split(sevenZip(true)), { at: at(0), label: TITLE }).slice(0, -1));
  await indexer.work('scan', 'settle', 'probe');
  expect(await indexer.rows('select encrypted from catalog')).toEqual([{ encrypted: true }]);
});

describe('an archive in another, where its start cannot be read', () => {
  /** What a rar has compressed looks like noise. */
  const packed = (name: string, size = 100_000) => [
    {
      name: `${TITLE}.rar`,
      data: bytes(rar5([rar5File(name, size, { method: 3 })]).subarray(0, -8), noise(name, 100_000)),
    },
  ];
  const sample = file('sample.mkv', 30_000);
  const small = { name: 'a.zip', data: fixture('plain.zip') };

  test.each([
    ['a rar that a rar has compressed', packed('inner.rar'), true],
    ['a 7z', packed('inner.7z'), true],
    ['the first of many volumes', packed('inner.part01.rar', 9000), true],
    ['a rar far into a 7z', sevenZipSet(TITLE, [trailer, ...rars(true, 1)], 1), true],
    [
      'and behind a small open zip',
      sevenZipSet(TITLE, [small, trailer, ...rars(true, 1, TITLE, file('b.mkv', 200_000))], 1),
      true,
    ],
    ['a rar behind a sample in rar volumes', endingShort(rarSet(TITLE, [sample, ...rars(true, 1, 'inner')], 5)), true],
    ['a rar behind a sample in a zip', [{ name: `${TITLE}.zip`, data: fixture('behind-sample.zip') }], true],
    ['a film behind a sample', rarSet(TITLE, [sample, movie], 5), false],
    ['one that has shrunk, as a locked one would not', packed('inner.zip', 150_000), false],
    ['a stored file that only has the name of one', rarSet(TITLE, [notes, file('x.part01.rar', 100_000)], 3), false],
    ['and one in a 7z', sevenZipSet(TITLE, [notes, file('x.part01.rar', 100_000)], 3), false],
    ['an open one, of which only a later volume is read', rotated(unnamed(rarSet(TITLE, rars(false, 1), 3))), false],
    ['an open 7z far into a 7z, whose end shows it', sevenZipSet(TITLE, [trailer, realistic(false)], 1), false],
    ['a small one', packed('inner.zip', 9000), false],
    [
      'a small volume in a rar that lists no more',
      [
        {
          name: `${TITLE}.rar`,
          data: bytes(rar5([rar5File('inner.part01.rar', 900, { method: 3 })]), noise('rest', 9000)),
        },
      ],
      false,
    ],
    ['subtitles', packed('subs.part01.rar', 9000), false],
    ['pieces of a video', packed('film.mkv.001'), false],
  ])('counts as locked if it is the payload: %s', async (_, files, encrypted) => {
    expect(await judge(files)).toMatchObject({ encrypted });
  });
});

test.each([
  ['a file that is no extra', rarSet(TITLE, [file('a.mkv', 30_000), movie], 5)],
  ['a sample that is most of it', rarSet(TITLE, [file('sample.mkv', 100_000)], 5)],
])('nothing is looked for behind %s', async (_, files) => {
  expect(await judge(endingShort(files))).toMatchObject({ bodies: 1 });
});

test("a recovery volume under a random name is not taken for a 7z's end", async () => {
  const pieces = split(sevenZip(true));
  const [first, second, last] = pieces;
  const files = unnamed([second!, last!, first!, ...par2Set(TITLE, pieces, 1)]);
  expect(await judge(files)).toMatchObject({ encrypted: true });
});

test('a 7z in even volumes under random names, posted last first, is found to be locked', async () => {
  const { data } = sevenZip(true);
  const pieces = cut(data, Math.ceil(data.length / 3)).map((piece) => ({ name: '', data: piece }));
  // Escapes make any of them the smallest.
  pieces[1]!.data = pieces[1]!.data.subarray(100);
  expect(await judge(unnamed(pieces.reverse()))).toMatchObject({ encrypted: true });
});

test('so is one whose short last volume comes first, beside a smaller file that is no piece of it', async () => {
  const files = [...split(sevenZip(true)).reverse(), file('notes', 9000)];
  expect(await judge(unnamed(files))).toMatchObject({ encrypted: true });
});

test('a 7z inside a rar names a release', async () => {
  const inner = sevenZipSet(randomStem(2), [movie], 1)[0]!;
  const { indexer } = await setUp(post(rars(false, 1, randomStem(1), inner), { at: at(0) }));
  await indexer.work();
  expect(await indexer.rows('select name, hidden from catalog')).toEqual([{ name: TITLE, hidden: null }]);
});

describe('until its look', () => {
  const upload = (title: string, files: FileToPost[], minutes = 0) => post(files, { at: at(minutes), label: title });
  const OPEN = 'Cedar.Point.2020.1080p-OWL';
  const uploads = [...upload(TITLE, rars(true)), ...upload(OPEN, rars(false, 3, OPEN), 30)];
  const standing = async (indexer) =>
    (await indexer.rows('select hidden from catalog order by posted_at')).map(({ hidden }) => hidden);

  const idOf = async (indexer, name) => (await indexer.json('search', '--hidden', name)).releases[0].id;

  async function settled(articles, probesFirst = true) {
    const { indexer } = await setUp(articles);
    await indexer.work(...(probesFirst ? ['probe'] : []), 'scan', 'settle');
    return indexer;
  }

  test('an archive is not listed, but a video is, and so is one whose password is known', async () => {
    const others = [...upload('Elm.Row.2021', [movie], 60), ...upload('Fir.Hill.2022 {{sesame}}', rars(true), 90)];
    const indexer = await settled([...uploads, ...others]);
    expect(await standing(indexer)).toEqual(['unopened', 'unopened', null, null]);
    await indexer.work('probe');
    expect(await standing(indexer)).toEqual(['encrypted', null, null, null]);
  });

  test('not even in the first run', async () => {
    const { indexer } = await setUp(uploads, { traits: [on(BODY, say('503 not now'))], settings: IMPATIENT });
    await indexer.attempt('run');
    expect(await standing(indexer)).toEqual(['unopened', 'unopened']);
  });

  test('it waits for as long as that takes, but the operator need not', async () => {
    const indexer = await settled(uploads);
    await indexer.text('edit', await idOf(indexer, TITLE), '--list');
    await indexer.age(40);
    await indexer.text('rename', await idOf(indexer, OPEN), 'Cedar Point 2020');
    await indexer.work('settle');
    expect(await standing(indexer)).toEqual([null, 'unopened']);
  });

  test('it does not wait where nothing probes, and what is listed stays so', async () => {
    const indexer = await settled(uploads, false);
    await indexer.attempt('probe', '--max-seconds', 0.001);
    await indexer.text('rename', await idOf(indexer, OPEN), 'Cedar Point 2020');
    expect([await standing(indexer), await indexer.count(`memos where name = 'probed'`)]).toEqual([[null, null], 1]);
  });

  test('a provider that lacks its articles hides nothing, and the look comes once it has them', async () => {
    let isSick = true;
    const indexer = await settled(uploads.map((each) => ({ ...each, body: () => (isSick ? null : each.body()) })));
    await indexer.work('probe');
    expect(await standing(indexer)).toEqual([null, null]);
    isSick = false;
    await indexer.age(0.01);
    await indexer.work('probe');
    expect(await standing(indexer)).toEqual(['encrypted', null]);
  });
});

test('a release that an imported NZB names is listed at once, and looked at too', async () => {
  const { indexer, server } = await setUp(post(unnamed(rars(true)), { at: at(0), label: TITLE }));
  const folder = scratch();
  await indexer.work('scan', 'settle');
  await indexer.text('export', '--all', '--out', folder);
  const other = await emptyIndexer({ NNTP_URL: server.url });
  await other.work('probe');
  await other.text('import', folder);
  expect(await other.rows('select hidden from catalog')).toEqual([{ hidden: null }]);
  await other.work('probe');
  expect(await other.rows('select source, hidden from catalog')).toEqual([{ source: 'import', hidden: 'encrypted' }]);
});

const subtitles = rars(true, 1, `${TITLE}.subs`, file('subs.srt', 3000))[0]!;

test.each([
  ['beside a film', [movie, subtitles]],
  ['that are a tenth of it', [movie, rars(true, 1, `${TITLE}.subs`, file('subs.sub', 12_000))[0]!]],
  ['that are tiny, under any name', [movie, { ...subtitles, name: `${TITLE}.rar` }]],
  [
    'ahead of a film in its archive',
    rarSet(TITLE, [{ ...subtitles, data: Buffer.concat([subtitles.data], 21_000) }, movie], 1),
  ],
])('locked subtitles %s do not hide it', async (_, files) => {
  expect(await judge(files)).toMatchObject({ encrypted: false, bodies: 1 });
});

test('nor does a locked 7z that is much of the first volume, and little of them all', async () => {
  const small = { name: 'subs.7z', data: sevenZipWithPackedHeader(noise('7z', 25_000), AES, 100) };
  expect(await judge(rarSet(TITLE, [small, file(movie.name, 120_000)], 3))).toMatchObject({ encrypted: false });
});

test('nor do they end the climb of a film that its yEnc name names', async () => {
  const stem = randomStem(1);
  const files = [
    { ...movie, name: `${stem}.mkv`, yencName: movie.name },
    { ...subtitles, name: `${stem}.subs.rar` },
  ];
  const { indexer } = await setUp(post(files, { at: at(0), label: stem }));
  await indexer.work();
  expect(await indexer.rows('select name, hidden from catalog')).toEqual([{ name: TITLE, hidden: null }]);
});

test.each<[string, FileToPost[], boolean]>([
  ['a video', [movie], true],
  ['a listed rar', rars(false), true],
  ['a rar that holds what may be another', rars(false, 3, TITLE, { ...movie, name: 'inner.rar' }), false],
  ['pieces that show no header', unnamed(split(movie)), false],
])('whether %s is known to need no password', async (_, files, expected) => {
  expect(await judge(files)).toMatchObject({ isKnownOpen: expected });
});

test('the look is never waived, and comes before any new climb', async () => {
  const named = Array.from({ length: 8 }, (_, n) =>
    post(renamedFiles(`Alder.Creek.${2000 + n}`, 2, 0), { at: at(30 * n) }),
  );
  const settings = { PENDING_SAMPLE: '0', PENDING_DROP_CLIMBS: '2', PENDING_SHARE: '1' };
  const { indexer, server } = await setUp(named.slice(0, 5).flat(), { settings });
  await indexer.work();
  server.add(named.slice(5).flat());
  await indexer.work('scan', 'settle');
  for (let probes = 0; probes < 6; probes++) await indexer.json('probe', '--limit', 1);
  const subjectOf = (id) => named.flat().find(({ messageId }) => messageId === id)!.subject;
  const kinds = server.stats.bodies.slice(10).map((id) => /\.(par2|rar)"/.exec(subjectOf(id))![1]);
  expect(kinds).toEqual(['par2', 'rar', 'par2', 'rar', 'par2', 'rar']);
});
