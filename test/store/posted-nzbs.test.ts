// NZBs from strangers: posted as files, or announced by spots.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { type SampleArticle, post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { rarSet } from '../../lib/demo/rar.ts';
import type { NzbFile, NzbSegment } from '../../lib/formats/nzb.ts';
import { MODERATOR } from '../../lib/formats/spot.ts';
import { listed } from '../support/feeds.ts';
import { idsOf, setUp } from '../support/indexer.ts';
import { asPosted, disguised, nzb, nzbFile, passwords } from '../support/nzbs.ts';
import { BODY, on, record, rewrite, say } from '../support/server.ts';
import { type Announcement, removal, spot, SPOT_GROUP, Spotter, workedId } from '../support/spots.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Alder.Creek.S01E01.720p-OWL';
const DECOY = 'Gadget.Suite.2024.x64-OWL';
const ELSEWHERE = ['alt.binaries.elsewhere'];
const groups = [SAMPLE_GROUP, SPOT_GROUP];
const [ann, bob] = [new Spotter(), new Spotter()];

const plain = post(plainFiles(TITLE, 5), { at: at(0) });
const video = post([file(`${TITLE}.mkv`)], { at: at(0) });
/** On the server, but in no scanned group. */
const unseen = (seed: number) => post([file(`${randomStem(seed)}.mkv`)], { at: at(0), groups: ELSEWHERE });
const dead = nzbFile(hex('dead'), ['dead1@x', 'dead2@x']);

const postNzb = (name: string, xml: string, articleSize = 20_000) =>
  post([{ name, data: Buffer.from(xml) }], {
    at: at(90),
    from: `${hex(name)}@example.net`,
    counter: false,
    articleSize,
  });

/** In more articles than a file under a random subject keeps. */
const postHidden = (data: Buffer, yencName: string) =>
  post([{ name: yencName, subjectName: hex(yencName), data }], { at: at(90), counter: false, articleSize: 300 });

const spotOf = (
  articles: SampleArticle[],
  index: number,
  changes: Partial<Announcement> & { description?: string } = {},
) =>
  spot(nzb(asPosted(articles)), {
    title: `Dune Grass ${index}`,
    at: at(100 + index),
    messageId: workedId(index),
    by: ann,
    ...changes,
  });

/** Runs on the first articles, then on the rest too. */
async function inTurn(...waves: SampleArticle[][]) {
  const { indexer, server } = await setUp([], { groups });
  for (const wave of waves) {
    server.add(wave);
    await indexer.work();
  }
  return indexer;
}

test('a posted NZB of several articles leads to an upload that no header shows, once that is checked', async () => {
  const upload = post(rarSet(randomStem(1), [file('a.mkv')], 2, { encryptedHeaders: true }), {
    at: at(0),
    groups: ELSEWHERE,
  });
  const xml = nzb(asPosted(upload), TITLE);
  const { indexer } = await setUp([...upload, ...postNzb(`${randomStem(2)}{{hunter2}}.nzb`, xml, 150)]);
  await indexer.work('scan', 'settle', 'probe');
  expect(await indexer.rows('select name, hidden from catalog where name is not null')).toEqual([
    { name: TITLE, hidden: 'unchecked' },
  ]);
  await indexer.work();
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
  expect(await passwords(indexer)).toEqual(['hunter2']);
});

test.each([
  ['yEnc name', (upload: SampleArticle[]) => postHidden(Buffer.from(nzb(asPosted(upload))), `${TITLE}.nzb`)],
  ['contents', (upload: SampleArticle[]) => postHidden(gzipSync(nzb(asPosted(upload), TITLE)), hex(1))],
])('a posted NZB under a random subject is known by its %s', async (_, postedFor) => {
  const upload = post([file(`${randomStem(1)}.mkv`)], { at: at(0), groups: ELSEWHERE, articleSize: 500 });
  const posted = postedFor(upload);
  expect(posted.length).toBeGreaterThan(5);
  expect(await listed(await inTurn([...upload, ...posted]))).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});

test('an NZB that is posted as a video is no payload, and is read', async () => {
  const upload = post([file(`${randomStem(1)}.mkv`)], { at: at(0), groups: ELSEWHERE, articleSize: 2000 });
  const disguise = { name: `${DECOY}.mkv`, data: Buffer.from(nzb(asPosted(upload), TITLE)) };
  const indexer = await inTurn([...upload, ...post([disguise], { at: at(90), articleSize: 250 })]);
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});

test('the archives of spots and posted NZBs are looked at for encryption', async () => {
  const [spotted, posted, open] = [1, 2, 3].map((seed) =>
    post(rarSet(randomStem(seed), [file('a.mkv')], 2, { encryptedHeaders: seed < 3 }), {
      at: at(0),
      groups: ELSEWHERE,
    }),
  );
  const indexer = await inTurn([
    ...[spotted!, posted!, open!].flat(),
    ...spotOf(spotted!, 0),
    ...spotOf(open!, 1),
    ...postNzb(`${TITLE}.nzb`, nzb(disguised(asPosted(posted!)))),
  ]);
  const entries = `select name, hidden, needs_password from catalog where source = 'import' order by 1`;
  expect(await indexer.rows(entries)).toEqual([
    { name: TITLE, hidden: 'encrypted', needs_password: true },
    { name: 'Dune Grass 0', hidden: 'encrypted', needs_password: true },
    { name: 'Dune Grass 1', hidden: null, needs_password: false },
  ]);
});

test('a posted NZB names a pending release, but not against its par2 set', async () => {
  const mute = post([file(`${randomStem(1)}.mkv`), file(`${randomStem(1)}.srt`)], { at: at(0), from: 'a@example.net' });
  const hidden = post(renamedFiles(TITLE), { at: at(20) });
  const indexer = await inTurn([
    ...mute,
    ...hidden,
    ...postNzb('Dune.Grass.2020.nzb', nzb(disguised(asPosted(mute)))),
    ...postNzb(`${DECOY}.nzb`, nzb(asPosted(hidden))),
  ]);
  expect(await listed(indexer)).toEqual([
    { name: TITLE, ids: idsOf(hidden) },
    { name: 'Dune.Grass.2020', ids: idsOf(mute) },
  ]);
});

test.each([0, 1])(
  'an NZB whose subjects name no files is whole, though probes name only some (largest: %i)',
  async (largest) => {
    const upload = post(rarSet(randomStem(1), [file('a.mkv', 150_000)], 3), { at: at(0), groups: ELSEWHERE });
    const files = asPosted(upload).map((each, index) => ({ ...each, subject: hex(index) }));
    files[largest]!.segments[0]!.bytes += 100;
    const indexer = await inTurn([...upload, ...postNzb(`${TITLE}.nzb`, nzb(files))]);
    expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
  },
);

test("the par2 set of an upload that only a stranger's NZB leads to outranks that NZB's name", async () => {
  const upload = post(scatter(renamedFiles(TITLE)), { at: at(0), groups: ELSEWHERE });
  const indexer = await inTurn([...upload, ...postNzb(`${DECOY}.nzb`, nzb(asPosted(upload)))]);
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});

test("a gzipped NZB is no payload, and where its file's name is random its label names the upload", async () => {
  const upload = unseen(1);
  const packed = { name: `${randomStem(2)}.nzb.gz`, data: gzipSync(nzb(asPosted(upload))) };
  const indexer = await inTurn([...upload, ...post([packed], { at: at(90), label: TITLE })]);
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});

test("a password in an NZB's subjects goes to the release that was scanned", async () => {
  const upload = post(rarSet(TITLE, [file('a.mkv')], 2, { encryptedHeaders: true }), { at: at(0) });
  const files = asPosted(upload).map((each) => ({ ...each, subject: `{{hunter2}} ${each.subject}` }));
  expect(await passwords(await inTurn([...upload, ...postNzb(`${TITLE}.nzb`, nzb(files))]))).toEqual(['hunter2']);
});

const scattered = post(scatter(renamedFiles(TITLE, 4)), { at: at(0), counter: false });
const neighbour = post(plainFiles('Birch.Lane.2019.720p-OWL'), { at: at(30) });

test.each<[string, SampleArticle[], NzbFile[]]>([
  ['with dead articles', plain, [...asPosted(plain), dead]],
  ["with another release's articles", plain, [...asPosted(plain), ...asPosted(neighbour)]],
  ['of one file', plain, disguised(asPosted(plain).slice(2, 3))],
  ['of one piece of a scattered upload', scattered, asPosted(scattered).slice(-1)],
])("a stranger's NZB %s changes nothing, whichever comes first", async (_, upload, files) => {
  const planted = spot(nzb(files, null, { password: 'false', category: 'PC' }), {
    title: DECOY,
    at: at(90),
    messageId: workedId(0),
    by: bob,
  });
  const posts = [...upload, ...neighbour];
  for (const waves of [
    [planted, posts],
    [posts, planted],
  ]) {
    const indexer = await inTurn(...waves);
    expect(await indexer.nzbs('--hidden')).toMatchObject([
      { name: TITLE, ids: idsOf(upload) },
      { ids: idsOf(neighbour) },
    ]);
    expect(await passwords(indexer)).toEqual([undefined, undefined]);
  }
});

test.each([
  [
    'padded with dead articles',
    (files: NzbFile[]) => [
      ...files,
      nzbFile(
        hex(0),
        Array.from({ length: 12 }, (_, n) => `${n}@dead`),
      ),
    ],
  ],
  ['cut down to one file', (files: NzbFile[]) => files.slice(2, 3)],
])("a copy of a stranger's NZB that is %s does not take its place", async (_, change) => {
  const upload = post(
    [1, 2, 3, 4, 5].map((seed) => file(`${randomStem(seed)}.mkv`)),
    { at: at(0), groups: ELSEWHERE },
  );
  const copy = postNzb(
    `${DECOY}.nzb`,
    nzb(change(asPosted(upload).map((each) => ({ ...each, subject: each.subject.slice(8) })))),
  );
  const indexer = await inTurn([...upload, ...copy], spotOf(upload, 0));
  expect(await listed(indexer)).toEqual([{ name: 'Dune Grass 0', ids: idsOf(upload) }]);
});

test("a stranger's NZB of some volumes does not keep a scattered upload from being joined", async () => {
  const upload = post(scatter(renamedFiles(TITLE, 6)), { at: at(0), counter: false });
  const indexer = await inTurn([...upload, ...postNzb(`${DECOY}.nzb`, nzb(asPosted(upload).slice(-2)))]);
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});

test("a stranger's NZB of a whole upload and a larger one beside it makes no release of the two", async () => {
  const other = post([file(`${randomStem(1)}.mkv`, 900_000)], { at: at(0), groups: ELSEWHERE });
  const indexer = await inTurn([...plain, ...other], postNzb(`${DECOY}.nzb`, nzb(asPosted([...plain, ...other]))));
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(plain) }]);
});

test("dead files from a stranger's NZB do not ride on a release's earlier check", async () => {
  const { indexer, server } = await setUp(plain.slice(0, -6), { groups });
  await indexer.work();
  const [{ release_id: id }] = await indexer.rows('select release_id from catalog');
  await indexer.text('check', id as number);
  expect(await indexer.count('checks where checked_at is not null')).toBe(1);
  await indexer.rows('update checks set gone = false');
  server.add(postNzb(`${DECOY}.nzb`, nzb(asPosted(plain))));
  await indexer.work();
  expect(await listed(indexer)).toEqual([]);
});

test('a spot that is withdrawn while its NZB is being fetched is not taken', async () => {
  const upload = unseen(0);
  const withdraw = on(
    /^HEAD/,
    async (_, next) => {
      await indexer.rows(`insert into spot_removals values (${2 ** 31}, '${workedId(0)}', '${MODERATOR}')`);
      return next();
    },
    1,
  );
  const { indexer } = await setUp([...upload, ...spotOf(upload, 0)], { groups, traits: [withdraw] });
  await indexer.work();
  expect(await indexer.count('catalog')).toBe(0);
});

test("a stranger's name does not outlast the piece that it covered", async () => {
  const mute = post(
    Array.from({ length: 5 }, (_, n) => file(`${randomStem(1)}.part${n + 1}.rar`)),
    { at: at(0) },
  );
  const [early, late] = [mute.slice(0, 6), mute.slice(6)];
  const indexer = await inTurn([...early, ...postNzb(`${DECOY}.nzb`, nzb(asPosted(early)))], late);
  expect(await listed(indexer)).toEqual([]);
});

test("a stranger's NZB completes a release that lacks files, but not with dead ones", async () => {
  const [seen, rest] = [plain.slice(0, -6), plain.slice(-6).map((article) => ({ ...article, groups: ELSEWHERE }))];
  const posted = postNzb(`${DECOY}.nzb`, nzb(asPosted(plain)));
  expect(await listed(await inTurn([...seen, ...rest], posted))).toEqual([{ name: TITLE, ids: idsOf(plain) }]);
  expect(await listed(await inTurn(seen, posted))).toEqual([]);
});

/** Two of every three articles of its files are in no overview. */
function withHoles(articles: SampleArticle[]) {
  return articles.map((each) => (/\([23]\/\d+\)$/.test(each.subject) ? { ...each, groups: ELSEWHERE } : each));
}

test.each([
  ['readable', TITLE, plain],
  ['unnamed', 'Dune Grass 0', post([file(`${randomStem(1)}.mkv`), file(`${randomStem(1)}.srt`)], { at: at(0) })],
])("a stranger's NZB gives a release (%s) the parts that it lacks, whichever comes first", async (_, name, upload) => {
  const [unlisted, spotted] = [upload.map((each) => ({ ...each, groups: ELSEWHERE })), spotOf(upload, 0)];
  for (const waves of [
    [withHoles(upload), spotted],
    [[...withHoles(upload), ...spotted]],
    [[...unlisted, ...spotted], withHoles(upload)],
  ]) {
    const indexer = await inTurn(...waves);
    expect(await indexer.nzbs('--hidden')).toMatchObject([{ name, ids: idsOf(upload) }]);
    expect(await indexer.rows('select hidden, source from catalog')).toEqual([
      { hidden: null, source: expect.not.stringMatching('import') },
    ]);
  }
});

test.each<[string, (article: SampleArticle) => Partial<SampleArticle>]>([
  ['dead', () => ({ body: () => null })],
  ["another poster's", () => ({ from: 'other@example.net' })],
  ["another file's", ({ subject }) => ({ subject: subject.replace('.mkv', '.avi') })],
  ['under another number', ({ subject }) => ({ subject: subject.replace(/\(\d+\//, '(1/') })],
  ['of a later posting', () => ({ date: at(60).toUTCString() })],
])("the parts that a stranger's NZB offers are not taken where they are %s", async (how, change) => {
  const onServer = withHoles(video).map((each, index) => (index > 0 ? { ...each, ...change(each) } : each));
  const indexer = await inTurn(onServer, spotOf(video, 0));
  expect(await indexer.nzbs('--hidden')).toMatchObject([{ ids: [video[0]!.messageId] }]);
  expect(await listed(indexer)).toEqual([]);
  expect(await indexer.count(`offers where source = 'parts'`)).toBe(how === 'dead' ? 1 : 0);
});

/** A spot of the video, with its segments changed. */
function spotWith(index: number, change: (segments: NzbSegment[]) => NzbSegment[]) {
  const files = asPosted(video).map((each) => ({ ...each, segments: change(each.segments) }));
  return spot(nzb(files), { title: DECOY, at: at(100 + index), messageId: workedId(index), by: bob });
}

test("one stranger's offer of parts does not stand in the way of another's, nor of a spot", async () => {
  const upload = unseen(0);
  const withPart = (part: number, messageId: string) => (segments: NzbSegment[]) =>
    segments.map((each) => (each.part === part ? { ...each, messageId } : each));
  const indexer = await inTurn(withHoles(video), [...spotOf(video, 0), ...spotWith(1, withPart(3, 'dead@x'))]);
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(video) }]);

  const later = await inTurn([video[0]!], spotWith(2, withPart(2, workedId(3))), [...upload, ...spotOf(upload, 3)]);
  expect(await listed(later)).toEqual([{ name: 'Dune Grass 3', ids: idsOf(upload) }]);
});

test.each([1, 2e9])("a stranger's word that parts have %i bytes does not change a release's size", async (bytes) => {
  const indexer = await inTurn(
    withHoles(video),
    spotWith(0, (segments) => segments.map((each) => ({ ...each, bytes }))),
  );
  const [{ bytes: size }] = await indexer.rows('select bytes from catalog where hidden is null');
  const article = asPosted(video)[0]!.segments[0]!.bytes;
  expect(Math.ceil(Number(size) / article)).toBe(video.length);
});

test("parts beyond a file's last are not asked for", async () => {
  const heads: string[] = [];
  const spotted = spotWith(0, (segments) => [...segments, { part: 99, bytes: 9, messageId: 'beyond@x' }]);
  const { indexer, server } = await setUp(video, { groups, traits: [on(/^HEAD/, record(heads))] });
  await indexer.work();
  server.add(spotted);
  await indexer.work();
  expect(heads).toEqual([expect.stringContaining(workedId(0))]);
});

test('parts that are missing for a while are taken once they are there', async () => {
  const { indexer, server } = await setUp([video[0]!, ...spotOf(video, 0)], { groups });
  await indexer.work();
  expect(await listed(indexer)).toEqual([]);
  server.add(withHoles(video).slice(1));
  await indexer.age(1);
  await indexer.work();
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(video) }]);
  expect(await indexer.count(`offers where source = 'parts'`)).toBe(0);
});

test('parts for a release without a name wait until it has one', async () => {
  const upload = post([file(`${randomStem(1)}.mkv`), file(`${randomStem(1)}.srt`)], { at: at(0) });
  const indexer = await inTurn(withHoles(upload), postNzb(`${randomStem(2)}.nzb`, nzb(asPosted(upload))));
  expect(await indexer.count(`offers where source = 'parts' and state = 'missing'`)).toBe(1);
  await indexer.text('rename', 1, TITLE);
  await indexer.age(1);
  await indexer.work();
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});

test('parts for a release that was deleted are not asked for again', async () => {
  const heads: string[] = [];
  const { indexer } = await setUp([video[0]!, ...spotOf(video, 0)], { groups, traits: [on(/^HEAD/, record(heads))] });
  await indexer.work();
  const [{ release_id: id }] = await indexer.rows('select release_id from catalog');
  await indexer.text('edit', id as number, '--delete');
  heads.length = 0;
  await indexer.age(1);
  await indexer.work();
  expect([heads, await indexer.count(`offers where source = 'parts'`)]).toEqual([[], 0]);
});

test('an adult spot that was put off waits for SPOTNET_ADULT again', async () => {
  const [announced] = spotOf(unseen(0), 0, { kind: '17a09z03' });
  const { indexer } = await setUp([announced!], { groups, settings: { SPOTNET_ADULT: '1' } });
  await indexer.work();
  indexer.environment.SPOTNET_ADULT = '0';
  await indexer.age(1);
  await indexer.work();
  expect(await indexer.rows('select state, attempts from offers')).toEqual([{ state: 'adult', attempts: 1 }]);
});

test.each([
  ['is refused once its release is removed', 'done', 'removed'],
  ['is put off while the server lists only some of it', 'missing', 'does not list all'],
])('a posted NZB under a random subject %s', async (_, state, error) => {
  const posted = postHidden(Buffer.from(nzb(asPosted(plain))), `${TITLE}.nzb`);
  let isListedInFull = true;
  const withoutOne = rewrite((reply) => (isListedInFull ? reply : reply.replace(/^.*\(2\/\d+\).*\r\n/m, '')));
  const { indexer } = await setUp(posted, { traits: [on(/^X?OVER/, withoutOne)] });
  await indexer.work('scan', 'settle');
  await indexer.text('probe', '--limit', 1);
  isListedInFull = false;
  if (state === 'done') await indexer.rows('delete from releases');
  await indexer.work('probe');
  expect(await indexer.rows('select state, error from offers')).toEqual([
    { state, error: expect.stringContaining(error) },
  ]);
});

test('a missing part is not asked for again where par2 makes up for it', async () => {
  const upload = post(renamedFiles(TITLE, 3, 12), { at: at(0) });
  const indexer = await inTurn(upload.slice(0, -1), spotOf(upload, 0));
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload.slice(0, -1)) }]);
  expect(await indexer.count(`offers where state <> 'done'`)).toBe(0);
});

test("a password in a spot's description opens its release", async () => {
  const upload = post(rarSet(randomStem(1), [file('a.mkv')], 2, { encryptedHeaders: true }), {
    at: at(0),
    groups: ELSEWHERE,
  });
  const spotted = spotOf(upload, 0, { description: 'Mooi.[br]Wachtwoord: hunter2[br]' });
  expect(await passwords(await inTurn([...upload, ...spotted]))).toEqual(['hunter2']);
});

test('spots are listed unless forged, adult, withdrawn or unreadable, and adult ones once asked for', async () => {
  const uploads = [0, 1, 2, 3, 4, 5].map(unseen);
  const broken = { title: 'Broken', at: at(120), by: ann };
  const indexer = await inTurn([
    ...uploads.flat(),
    removal(workedId(3), ann, at(100)),
    ...spotOf(uploads[0]!, 0, { title: 'Dune Grass (2020)', description: 'Fine.[br]Dune.Grass.2020.720p.WEB-OWL[br]' }),
    ...spotOf(uploads[1]!, 1, { signer: bob }),
    ...spotOf(uploads[2]!, 2, { kind: '17a09z03' }),
    ...spotOf(uploads[3]!, 3),
    ...spot(nzb([dead]).slice(0, -30), { ...broken, messageId: workedId(4) }),
    ...spot(nzb([dead]), { ...broken, messageId: workedId(5) }),
  ]);
  expect(await listed(indexer)).toEqual([{ name: 'Dune.Grass.2020.720p.WEB-OWL', ids: idsOf(uploads[0]!) }]);
  expect(
    await indexer.rows(`select name, sum(value)::int from counters where name like 'spots-%' group by 1 order by 1`),
  ).toEqual([
    { name: 'spots-refused', sum: 4 },
    { name: 'spots-taken', sum: 2 },
  ]);
  const told = async (index: number) => (await indexer.attempt('show', workedId(index))).out;
  expect(await told(0)).toMatch(/^Dune.Grass.2020.*\nListed/);
  expect(await told(2)).toContain('waits for SPOTNET_ADULT');
  expect(await told(4)).toContain('was refused: it is not well-formed');
  indexer.environment.SPOTNET_ADULT = '1';
  await indexer.work();
  expect(await listed(indexer)).toContainEqual({ name: 'Dune Grass 2', ids: idsOf(uploads[2]!) });
});

test('a listed spot is withdrawn only by its own key, within five days', async () => {
  const uploads = [0, 1, 2].map(unseen);
  const indexer = await inTurn(
    [...uploads.flat(), ...uploads.flatMap((upload, index) => spotOf(upload, index))],
    [
      removal(workedId(0), ann, at(200)),
      removal(workedId(1), bob, at(200)),
      removal(workedId(2), ann, at(6 * 24 * 60)),
    ],
  );
  expect((await listed(indexer)).map(({ name }) => name)).toEqual(['Dune Grass 1', 'Dune Grass 2']);
});

test('spots are fetched newest first within the limit, but none that a moderator removed, and none in a dry run', async () => {
  const uploads = [0, 1, 2, 3].map(unseen);
  const { indexer, server } = await setUp(
    uploads.flatMap((upload, index) => spotOf(upload, index)),
    { groups },
  );
  await indexer.work('scan');
  // Only Spotnet can sign with the moderators' key.
  await indexer.rows(`insert into spot_removals values (${2 ** 31}, '${workedId(3)}', '${MODERATOR}')`);
  expect(await indexer.text('probe', '--dry-run')).toContain('Dune Grass 0');
  expect(server.stats.bodies).toEqual([]);
  await indexer.text('probe', '--limit', 1);
  expect(await indexer.rows('select name from catalog')).toEqual([{ name: 'Dune Grass 2' }]);
});

test('of two spots for one upload the earlier names it, though the later is fetched first', async () => {
  const upload = unseen(0);
  const indexer = await inTurn([...upload, ...spotOf(upload, 0), ...spotOf(upload, 1)]);
  expect(await listed(indexer)).toEqual([{ name: 'Dune Grass 0', ids: idsOf(upload) }]);
  expect(await indexer.rows('select distinct category from claims')).toEqual([{ category: 2000 }]);
});

test('a posted NZB beyond the limit is refused by its headers, and is not fetched', async () => {
  const huge = postNzb(`${TITLE}.nzb`, nzb([dead])).map((article) => ({ ...article, bytes: 70_000_000 }));
  const indexer = await inTurn(huge);
  expect(await indexer.rows('select error from offers')).toEqual([{ error: expect.stringContaining('limit') }]);
});

test('a spot that is missing for a while, or comes with a wrong byte, is fetched again', async () => {
  const upload = unseen(0);
  const heads: string[] = [];
  const damage = (pattern: RegExp, wrong: string) => rewrite((reply) => reply.replace(pattern, wrong));
  const traits = [
    on(/^HEAD/, record(heads)),
    on(BODY, say('430 no such article'), 2),
    on(BODY, damage(/(\n[^]{30})[^]/, '$1?'), 1),
    on(/^HEAD/, damage(/CDATA\[Dune/, 'CDATA[Dome'), 1),
  ];
  const { indexer } = await setUp([...upload, ...spotOf(upload, 0)], { groups, traits });
  await indexer.work();
  expect(await listed(indexer)).toEqual([]);
  await indexer.age(1);
  await indexer.work();
  expect(await listed(indexer)).toEqual([{ name: 'Dune Grass 0', ids: idsOf(upload) }]);
  // One of them was damaged. A sound one needs no second copy, as its XML is signed.
  expect(heads).toHaveLength(3);
});

test('an NZB that no provider has is tried again by itself, ever more seldom, and at once after `--retry`', async () => {
  const upload = unseen(0);
  const [announced, ...carriers] = spotOf(upload, 0);
  const { indexer, server } = await setUp([...upload, announced!], { groups });
  const isTriedAfter = async (days: number) => {
    await indexer.age(days);
    return (await indexer.json('probe')).done > 0;
  };
  await indexer.work();
  for (const days of [1, 1, 1, 1, 2, 8]) expect(await isTriedAfter(days)).toBe(true);
  expect(await isTriedAfter(8)).toBe(false);
  expect(await indexer.text('status')).toMatch(/Put off +1 NZB .*next try/);
  await indexer.text('status', '--retry');
  expect(await isTriedAfter(0)).toBe(true);
  server.add(carriers);
  await indexer.age(1);
  await indexer.work();
  expect(await listed(indexer)).toEqual([{ name: 'Dune Grass 0', ids: idsOf(upload) }]);
});

test('a posted NZB is not fetched until all its articles have been seen', async () => {
  const [upload, posted] = [unseen(0), postNzb(`${TITLE}.nzb`, nzb(asPosted(unseen(0))), 150)];
  const indexer = await inTurn([...upload, ...posted.slice(0, -1)]);
  expect(await indexer.count('offers')).toBe(0);
});

test('a posted NZB that still waits for its turn is not pruned', async () => {
  const upload = unseen(0);
  const { indexer } = await setUp([...upload, ...postNzb(`${TITLE}.nzb`, nzb(asPosted(upload)))]);
  await indexer.work('scan', 'settle');
  await indexer.age(100);
  await indexer.work('prune', 'run');
  expect(await listed(indexer)).toEqual([{ name: TITLE, ids: idsOf(upload) }]);
});
