import { describe, expect, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type SampleArticle, post, type FileToPost } from '../../lib/demo/posting.ts';
import { matroska } from '../names/videos.ts';
import { idsOf, setUp } from '../support/indexer.ts';
import { at, file, hex, randomStem } from '../support/uploads.ts';

const FILM = 'Tin.Lantern.2019.1080p.BluRay.x264-ELK';
const OTHER = 'Wax.Garden.2020.1080p.BluRay.x264-ELK';
const PACK = 'Tin.Lantern.S02.720p.WEB.h264-ELK';
const ALBUM = 'Ida Brook - Wax Garden (2014)';
const STEM = randomStem('naming');

const episode = (n: number) => `Tin.Lantern.S02E0${n}.720p.WEB.h264-ELK`;
const episodes = (count: number, folder = '') =>
  Array.from({ length: count }, (_, n) => file(`${folder}${episode(n + 1)}.mkv`, 40_000 + n));
const tracks = (folder = '') =>
  ['01 Wick', '02 Flame', '03 Ash'].map((name, n) => file(`${folder}${name}.flac`, 30_000 * (n + 1)));
const hidden = (title: string) => rarSet(randomStem(title), [file(`${title}.mkv`, 90_000)], 2);
const abbreviated = rarSet('elk-tinlan', [file(`${FILM}/elk-tinlan.mkv`, 90_000)], 2);
const renamed = (files: FileToPost[]) => files.map((each, n) => ({ ...each, name: `${STEM}.${10 + n}` }));
const video = (title: string, name = `${STEM}.mkv`) => ({ name, data: matroska(title, 60_000) });

async function indexed(articles: SampleArticle[]) {
  const { indexer } = await setUp(articles);
  await indexer.work();
  return { indexer, names: async () => (await indexer.nzbs()).map(({ name }) => name) };
}

describe('a hidden upload', () => {
  test.each<[string, FileToPost[], string | null]>([
    ['a pack whose first volume shows one episode', rarSet(STEM, episodes(6), 6), PACK],
    ['a pack of two whose first volume shows one', rarSet(STEM, episodes(2), 4), PACK],
    ['a pack in a folder', rarSet(STEM, episodes(6, 'Tin Lantern Season 2 720p/'), 6), 'Tin Lantern Season 2 720p'],
    ['more episodes than a listing keeps', sevenZipSet(STEM, episodes(9), 2), PACK],
    ['one episode with its sample', rarSet(STEM, [...episodes(1), file('sample.mkv', 5000)], 2), episode(1)],
    ['an album in a folder', rarSet(STEM, tracks(`${ALBUM}/`), 6), ALBUM],
    [
      'an album behind its cover',
      rarSet(STEM, [file('Ida - Wax/cover.jpg', 40_000), ...tracks('Ida - Wax/')], 8),
      'Ida - Wax',
    ],
    [
      'a book in chapters',
      rarSet(
        STEM,
        ['01', '02', '03'].map((n) => file(`Wax Garden ${n}.mp3`)),
        6,
      ),
      'Wax Garden',
    ],
    ['an album that shows only its first track', rarSet(STEM, tracks().reverse(), 6), null],
    [
      'a sample ahead of the film',
      rarSet(STEM, [file(`${FILM}/s.mkv`, 25_000), file(`${FILM}/f.mkv`, 200_000)], 4),
      FILM,
    ],
    ['episodes under their par2', [...par2Set(STEM, episodes(3)), ...renamed(episodes(3))], PACK],
    ['episodes with their yEnc names', episodes(3).map((each, n) => ({ ...each, subjectName: `${STEM}.${n}` })), PACK],
    ['episodes, one under a par2', [...par2Set(STEM, episodes(1)), ...renamed(episodes(3))], PACK],
    [
      'films, one under a par2',
      [...par2Set(STEM, [file(`${FILM}.mkv`)]), ...renamed([file(`${FILM}.mkv`), file('b')])],
      null,
    ],
    [
      'pictures in a folder',
      rarSet(
        STEM,
        [1, 2, 3, 4].map((n) => file(`Wax Garden/IMG_${n}.jpg`, 3000)),
        1,
      ),
      'Wax Garden',
    ],
    [
      'bare tracks under their par2',
      [{ ...par2Set(ALBUM, tracks(), 0)[0]!, subjectName: `${STEM}.par2` }, ...renamed(tracks())],
      ALBUM,
    ],
    [
      'volumes with an abbreviation in their par2',
      [
        ...par2Set(STEM, abbreviated),
        ...abbreviated.map((each) => ({ ...each, name: each.name.replace('elk-tinlan', STEM) })),
      ],
      FILM,
    ],
    ['an archive in an archive', rarSet(STEM, rarSet('inner', [file(`${FILM}.mkv`)], 1), 1), FILM],
    ['a video with a Title', [video(FILM)], FILM],
    ['a video with a Title, in an archive', rarSet(STEM, [video(FILM)], 2), FILM],
    ['a video whose Title is an advert', [video('Encoded by the Elk Crew')], null],
    ['a video whose listed name outranks its Title', rarSet(STEM, [video(OTHER, `${FILM}.mkv`)], 2), FILM],
    ['episodes with Titles', [1, 2, 3].map((n) => video(episode(n), `${STEM}.${n}.mkv`)), PACK],
  ])('that is %s', async (_, files, name) => {
    const { names } = await indexed(post(files, { at: at(0), label: STEM }));
    expect(await names()).toEqual(name ? [name] : []);
  });
});

describe('a doubtful label', () => {
  test('gives way to the names inside, and keeps interleaved uploads apart', async () => {
    const uploads = [FILM, OTHER].map((title) => post(hidden(title), { at: at(0), label: 'we share because we care' }));
    const { indexer } = await indexed(uploads.flat().sort((a, b) => a.date.localeCompare(b.date)));
    expect(await indexer.nzbs()).toMatchObject([
      { name: FILM, ids: idsOf(uploads[0]!) },
      { name: OTHER, ids: idsOf(uploads[1]!) },
    ]);
    expect((await indexer.json('search', 'share', 'care')).releases).toHaveLength(2);
    expect((await indexer.json('search', 'lantern')).releases).toMatchObject([{ name: FILM }]);
  });

  test.each(['video', 'elk-tinlan', 'Habari_48213_v204'])('stays where the name inside is only %s', async (inner) => {
    const { names } = await indexed(post(hidden(inner), { at: at(0), label: 'The Tin Lantern' }));
    expect(await names()).toEqual(['The Tin Lantern']);
  });

  test.each([
    ['Top Films 2024', FILM],
    ['TL-2024-117', FILM],
    ['Die Blechlaterne 2019 1080p', 'Die Blechlaterne 2019 1080p'],
    ['Top Films 2024 1080p', FILM],
    ['Tin Lantern (2019)', 'Tin Lantern (2019)'],
    [OTHER, OTHER],
  ])('is shown up by the title inside: %s gives %s', async (label, name) => {
    const { names } = await indexed(post(hidden(FILM), { at: at(0), label }));
    expect(await names()).toEqual([name]);
  });

  test.each([
    ['par2', par2Set(ALBUM, tracks())],
    ['playlist', [file(`${ALBUM}.m3u`, 300)]],
  ])('over tracks gives way to the title of their %s', async (_, sidecars) => {
    const articles = post([...sidecars, ...tracks()], { at: at(0), label: 'music for everybody' });
    const { indexer } = await indexed(articles);
    expect(await indexer.nzbs()).toMatchObject([{ name: ALBUM, ids: idsOf(articles) }]);
  });
});

test.each<[string, string, FileToPost[], string]>([
  ["episodes under a show's name", 'Tin Lantern', episodes(3), PACK],
  ["one episode under its season's title", PACK, episodes(1), episode(1)],
  ["one episode under a show's name", 'Tin Lantern', episodes(1), episode(1)],
  [
    'books of unlike sizes',
    'Lantern books on request',
    ['Wicks (2001)', 'Oils (2002)', 'Glass (2003)'].map((title, n) => file(`Lantern ${title}.pdf`, 5000 * 4 ** n)),
    'Lantern books on request',
  ],
])('%s are named as a whole', async (_, label, files, name) => {
  const { names } = await indexed(post(files, { at: at(0), label }));
  expect(await names()).toEqual([name]);
});

test('tracks are named by what they share rather than by a slogan, and never by one of them', async () => {
  const { names } = await indexed([
    ...post(tracks('Ida Brook - Wax Garden - '), { at: at(0), label: 'Music For Everybody' }),
    ...post(tracks(), { at: at(60) }),
  ]);
  expect(await names()).toEqual(['Ida Brook - Wax Garden']);
});

describe('a par2 that was folded in', () => {
  const fold = async (described: FileToPost[], host: FileToPost[]) => {
    const [index] = par2Set(OTHER, described);
    const articles = [
      ...post(host, { at: at(0) }),
      ...post([{ ...index!, index: 0, total: host.length }], { at: at(2) }),
    ];
    const { indexer } = await setUp(articles);
    await indexer.work('scan', 'settle', 'fold');
    expect(await indexer.count(`releases where merged_via = 'sidecar'`)).toBe(1);
    await indexer.work();
    return (await indexer.nzbs()).map(({ name }) => name);
  };

  test("does not name a stranger's files, though they are as many and as large", async () => {
    expect(await fold(rarSet(OTHER, [file('x.mkv', 90_100)], 2), hidden(FILM))).toEqual([FILM]);
  });

  test('names the files that it describes', async () => {
    const volumes = rarSet(OTHER, [file('x.mkv', 90_000)], 2);
    const host = volumes.map((each) => ({ ...each, name: each.name.replace(OTHER, hex(1)) }));
    expect(await fold(volumes, host)).toEqual([OTHER]);
  });
});

test('`readable` names a pack from a listing of version 1, and says so', async () => {
  const { indexer, names } = await indexed(post(rarSet(STEM, episodes(5), 1), { at: at(0), articleSize: 300_000 }));
  const largest = episodes(3).map(({ name }) => ({ name, size: 40_000 }));
  const listing = { largest, complete: true, payloadFiles: 5, payloadBytes: 200_000 };
  await indexer.rows(`update inspections set listing = '${JSON.stringify(listing)}'`);
  await indexer.rows(`update catalog set name = '${episode(5)}'`);
  expect(await indexer.json('readable')).toMatchObject({ counts: { renamed: 1 } });
  expect(await names()).toEqual([PACK]);
});

test('`readable` gives a release that an older parser keyed its key of today, so that its late files find it', async () => {
  const articles = post(hidden(FILM), { at: at(0), label: 'Skipper' });
  const { indexer, server } = await setUp(articles.slice(0, 2));
  await indexer.work('scan');
  await indexer.rows(`update releases set key = '\\x01'`);
  await indexer.work('readable');
  server.add(articles.slice(2));
  await indexer.work('scan');
  expect(await indexer.count('releases')).toBe(1);
});
