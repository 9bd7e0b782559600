import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { type SampleArticle, post } from '../../lib/demo/posting.ts';
import { articlesOf, chatter, episode, episodes, header, listed, whole } from '../support/feeds.ts';
import { idsOf, scratch, setUp } from '../support/indexer.ts';
import {
  BODY,
  cutShort,
  flaky,
  limitConnections,
  lowMark,
  on,
  ON_CONNECT,
  OVERVIEW,
  quirks,
  rewrite,
  say,
  type Trait,
  xfeature,
} from '../support/server.ts';
import { at, file, hex, plainFiles, renamedFiles } from '../support/uploads.ts';

const emptyRangeAs = (reply: string) =>
  on(
    OVERVIEW,
    rewrite((text) => (text.startsWith('423') ? reply : text)),
  );

describe('servers', () => {
  const uploads = episodes(3);
  const cases: [string, Trait[], number?][] = [
    ['numbers that cross 2^31', [], 2 ** 31 - 10],
    ['numbers that cross 2^32', [], 2 ** 32 - 10],
    ['an empty range answered 423', [lowMark(1)], 50_000],
    ['an empty range answered 420', [lowMark(1), emptyRangeAs('420 none\r\n')], 50_000],
    ['an empty range answered 224', [lowMark(1), emptyRangeAs('224 none\r\n.\r\n')], 50_000],
    ['a low mark whose article is gone', [lowMark(9)], 10],
    ['no CAPABILITIES and no OVER', quirks],
    ['CAPABILITIES refused before login', [on(/^CAPABILITIES/, say('480 log in first'))]],
    ['OVER advertised, but refused', [on(/^OVER/, say('500 what?'))]],
    ['too many connections at the greeting', [limitConnections(1, ON_CONNECT)]],
    ['too many connections at login', [limitConnections(1, /^AUTHINFO PASS/, '482 too many connections')]],
    ['a compressed overview cut short', [on(OVERVIEW, cutShort, 2), ...xfeature()]],
    ['cut replies, resets and 400s', [flaky(0.2)]],
  ];

  test.each(cases)('%s', async (_, traits, firstNumber) => {
    const { indexer, server } = await setUp(articlesOf(uploads), { traits, server: { firstNumber } });
    indexer.environment.NNTP_URL = server.url.replace('//', '//user:secret@');
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('an empty group that reports low above high', async () => {
    const { indexer, server } = await setUp([], { server: { firstNumber: 2 ** 31 } });
    expect(await indexer.json('scan')).toMatchObject({ done: 0, stopped: 'idle' });
    expect(server.stats.overviews).toBe(0);
    server.add(articlesOf(uploads));
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test.each([[['--until-idle']], [['--limit', '100']]])('a low mark billions too low, with %j', async (budget) => {
    const { indexer, server } = await setUp(articlesOf(uploads), {
      traits: [lowMark(1)],
      server: { firstNumber: 6e9 },
    });
    expect(await indexer.json('scan', ...budget)).toMatchObject({ done: articlesOf(uploads).length, stopped: 'idle' });
    // Ordinary batches would take 300,000.
    expect(server.stats.overviews).toBeLessThan(100);
  });

  test('a gap, behind which lie more articles than one reply can hold', async () => {
    const tooMuch: Trait = (exchange, next) => {
      const [from, to] = exchange.command.split(' ')[1]!.split('-').map(Number) as [number, number];
      return to - from >= 20_000 && from <= 5e6 && to >= 5e6 ? '503 too many articles\r\n' : next();
    };
    const marks = on(
      /^GROUP/,
      rewrite(() => '211 9000000 1 9000000 alt.binaries.sample\r\n'),
    );
    const traits = [marks, on(OVERVIEW, tooMuch)];
    const { indexer } = await setUp(articlesOf(uploads), { traits, server: { firstNumber: 5e6 } });
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('451 to BODY is a missing article, and the ladder goes on', async () => {
    const name = 'Birch.Lane.2019.1080p-OWL';
    const [index, ...rest] = post(renamedFiles(name), { at: at(0) });
    const { indexer } = await setUp([index!, ...rest], { traits: [on(BODY, say('451 removed'), 1)] });
    await indexer.work();
    expect(await indexer.count(`inspections where outcome = 'missing'`)).toBe(1);
    expect(await listed(indexer)).toMatchObject([{ name }]);
  });
});

describe('posts', () => {
  async function indexed(articles: SampleArticle[], traits: Trait[] = []) {
    const { indexer } = await setUp(articles, { traits });
    await indexer.work();
    return indexer.nzbs('--hidden');
  }

  test.each([
    '',
    'Thu, 14 Mar 2024 10:30:00 00200 (CEST)',
    '14 Mar 24 08:30:00 GMT',
    'Thu, 01 Jan 1970 00:00:00 GMT',
    'Fri, 01 Jan 2100 00:00:00 GMT',
    at(-300).toUTCString(),
    at(-5000).toUTCString(),
  ])('an article dated %j takes its time from its neighbours', async (date) => {
    const upload = episode(1);
    const articles = upload.articles.map((article, index) => (index % 4 === 0 ? { ...article, date } : article));
    const nzbs = await indexed([...chatter(5, [28, 30]), ...articles]);
    expect(nzbs).toMatchObject(whole([upload]));
    for (const each of nzbs[0]!.files) expect(Math.abs(each.date - at(30).getTime() / 1000)).toBeLessThan(120);
  });

  test('one subject and poster in UTF-8, Latin-1 and RFC 2047, and with a NUL', async () => {
    const spellings = ['Café', 'CafLATIN', '=?ISO-8859-1?Q?Caf=E9?=', 'Ca\0fé'];
    const articles = spellings.map((word, index) =>
      header(`${word} Nights 2019 - "video.mkv" yEnc (${index + 1}/4)`, 0, { from: `${word} <a@example.net>` }),
    );
    expect(await indexed(articles, [rewrite((reply) => reply.replaceAll('LATIN', '\xe9'))])).toMatchObject([
      { name: 'Café Nights 2019', ids: idsOf(articles), files: [{ poster: 'Café <a@example.net>' }] },
    ]);
  });

  const FILM = '"Birch.Lane.2019.mkv" yEnc';
  test.each<[string, (part: number) => string]>([
    ['a counter that grows a digit', (part) => `${FILM} (${part}/10)`],
    ['a counter padded in some', (part) => `${FILM} (${part % 2 ? '0' : ''}${part}/10)`],
    ['text after the counter', (part) => `${FILM} (${part}/10) 7000000 enjoy`],
    ['a file counter that echoes the part', (part) => `[${part}/10] ${FILM} (${part}/10)`],
  ])('one file, with %s and a part 0', async (_, subjectOf) => {
    const [description, ...parts] = Array.from({ length: 11 }, (_, part) => header(subjectOf(part)));
    expect(await indexed([description!, ...parts])).toMatchObject([
      { files: [{ ids: parts.map((part) => part.messageId) }] },
    ]);
  });

  test.each([
    ['absent', (line: string) => line.replace(/ (?:total|size)=\d+/g, '')],
    ['false', (line: string) => line.replace(/total=\d+/, 'total=977').replace(/size=\d+/, 'size=123456789')],
  ])('yEnc total and size that are %s', async (_, change) => {
    const upload = episode(1, 'hidden');
    const traits = [
      on(
        BODY,
        rewrite((reply) => reply.replace(/^=ybegin .*/m, change)),
      ),
    ];
    expect(await indexed(upload.articles, traits)).toMatchObject(whole([upload]));
  });

  test('x.par2 beside x.part1.rar is one release', async () => {
    const names = ['par2', 'part1.rar', 'part2.rar', 'vol0+1.par2'];
    const articles = names.map((name, index) => header(`[${index + 1}/4] - "Birch.Lane.2019.${name}" yEnc (1/1)`));
    expect(await indexed(articles)).toMatchObject([{ name: 'Birch.Lane.2019', ids: idsOf(articles) }]);
  });

  test('a readme that names something else renames nothing', async () => {
    const name = 'Birch.Lane.2019.1080p-OWL';
    const readme = { ...file('Visit.Our.Great.Forum.2024.nfo', 900), subjectName: `${hex(1)}.nfo` };
    const nzbs = await indexed([
      ...post([file('Visit.Our.Great.Forum.2024.nfo', 900), ...plainFiles(name)], { at: at(0), label: name }),
      ...post([readme, file(`${hex(1)}.mkv`)], { at: at(60) }),
    ]);
    expect(nzbs.map((nzb) => nzb.name)).toEqual([name]);
  });

  test('lines that cannot be read, and posts that are no binaries, are counted and skipped', async () => {
    const traits = [
      on(
        OVERVIEW,
        rewrite((reply) => reply.replace('\r\n', '\r\nrubbish\r\n7\tno\tid\r\n')),
      ),
    ];
    const { indexer } = await setUp([...chatter(3), ...episode(1).articles], { traits });
    expect((await indexer.json('scan')).counts).toEqual({ releases: 1, skipped: 3, unparsable: 2 });
  });

  test('absurd counters, sizes and lengths are stored like any others', async () => {
    const long = Array.from({ length: 2000 }, (_, index) => hex(index)).join('');
    const articles = [
      header('[1/99999999999] - "Birch.Lane.2019.mkv" yEnc (1/999999999)'),
      header(`[99999999999/2] - "${hex(1)}.rar" yEnc (999999999/99999999999)`, 1, { bytes: 1e15 }),
      header(`${long} - "${hex(2)}.par2" yEnc (1/1)`, 2, {
        from: long,
        bytes: 1000,
        body: () => Buffer.from('none\r\n'),
      }),
      header(`"${hex(3)}.rar" yEnc (1/1)`, 3, { from: `é${long}`, body: episode(1, 'hidden').articles[3]!.body }),
    ];
    const { indexer } = await setUp(articles);
    await indexer.work();
    expect(await indexer.count('unsettled')).toBe(0);
    expect(await indexer.count('releases')).toBe(articles.length);
  });

  test('under a flood of random one-article posts, the store stops growing', async () => {
    const flood = (from: number) =>
      Array.from({ length: 150 }, (_, index) => {
        const number = from + index;
        const [article] = post([file(hex(number), 100)], { at: at(number / 10), counter: false, from: hex(-number) });
        return { ...article!, subject: `${hex(number)} yEnc (1/1)` };
      });
    const { indexer, server } = await setUp(flood(0), { settings: { PENDING_SAMPLE: '0' } });
    await indexer.work();
    const learnt = await indexer.count('releases');
    server.add(flood(1000));
    await indexer.work();
    expect(await indexer.count('releases')).toBe(learnt);
  });
});

describe('export', () => {
  test("posters' names stay in the folder, overwrite nothing, and leave the XML well-formed", async () => {
    const labels = [
      '../../Birch Lane 2019',
      'Birch Lane 2019',
      'Birch Lane 2019',
      'Birch \x1b[2J\x01 Lane & <Sons> 2019',
    ];
    const articles = labels.map((label, index) =>
      header(`${label} - "video.mkv" yEnc (1/1)`, index, {
        from: `"p${index}" <&>`,
        date: '0',
        messageId: `${index}&"<@x`,
        body: post([file('video.mkv', 900, label + index)], { at: at(0) })[0]!.body,
      }),
    );
    const { indexer } = await setUp(articles);
    await indexer.work('scan');
    await indexer.text('groups:remove', articles[0]!.groups[0]!);
    await indexer.work();
    const root = scratch();
    await indexer.text('export', '--all', '--out', join(root, 'a', 'b'));
    const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.nzb'));
    expect(paths).toEqual(labels.map(() => expect.stringMatching(/^a\/b\/\w[^/\p{C}]+$/u)));
    for (const path of paths) new SaxesParser().write(readFileSync(join(root, path), 'utf8')).close();
    const nzbs = await indexer.nzbs();
    const files = nzbs.flatMap((nzb) => nzb.files);
    expect(nzbs.flatMap(({ ids }) => ids).sort()).toEqual(idsOf(articles));
    expect(Math.min(...files.map(({ date }) => date))).toBeGreaterThan(Date.UTC(2000, 0) / 1000);
  });

  test('writes an unlisted release only on request, and refuses an unknown one', async () => {
    const { indexer } = await setUp(episode(1).articles.slice(0, -2));
    await indexer.work();
    const out = scratch();
    expect(await indexer.json('export', '--all', '--out', out)).toMatchObject({ exported: 0 });
    expect(await indexer.json('export', 1, '--out', out, '--dry-run')).toMatchObject({ exported: 1 });
    expect(readdirSync(out)).toEqual([]);
    await indexer.text('export', 1, '--out', out);
    expect(readdirSync(out)).toEqual(['Alder.Creek.S01E01.720p-OWL.1.nzb']);
    expect(await indexer.attempt('export', 99)).toMatchObject({
      code: 2,
      err: expect.stringContaining('no release 99'),
    });
  });
});
