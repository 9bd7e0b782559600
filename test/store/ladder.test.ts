import { describe, expect, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type SampleArticle, post, type FileToPost, type PostOptions } from '../../lib/demo/posting.ts';
import { idsOf, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const TITLE = 'Birch.Lane.2019.1080p-OWL';
const STEM = randomStem('ladder');
const movie = file(`${TITLE}.mkv`, 90_000);
const nameless = file(`${randomStem('inner')}.mkv`, 90_000);

const posted = (files: FileToPost[], options: Partial<PostOptions> = {}) => post(files, { at: at(0), ...options });

const changed = (articles: SampleArticle[], subject: RegExp, body: (own: Buffer) => Buffer | null) =>
  articles.map((article) =>
    subject.test(article.subject) ? { ...article, body: () => body(article.body()!) } : article,
  );
const without = (articles: SampleArticle[], subject: RegExp) => changed(articles, subject, () => null);
const rewritten = (body: Buffer, pattern: RegExp, text: string) =>
  Buffer.from(body.toString('latin1').replace(pattern, text), 'latin1');
const damaged = (body: Buffer) => rewritten(body, /pcrc32=\w+/, 'pcrc32=0badc0de');
const misstated = (articles: SampleArticle[]) =>
  changed(articles, /./, (body) => rewritten(body, /total=\d+ line=128 size=\d+/, 'total=977 line=128 size=1234'));

const namesIn = (indexer: Indexer) => indexer.rows('select name, name_source as source from catalog order by name');

/** The name that probing gives one upload, and the articles that it fetched, such as `.part01.rar 1`. */
async function climb(articles: SampleArticle[]) {
  const { indexer, server } = await setUp(articles);
  await indexer.work('scan', 'settle', 'probe');
  const fetched = server.stats.bodies.map((id) => {
    const [, name, part] = /"(.*)" yEnc \((\d+)/.exec(articles.find(({ messageId }) => messageId === id)!.subject)!;
    return `${name!.replace(STEM, '')} ${part}`.trim();
  });
  const [{ name = null, source = null } = {}] = await namesIn(indexer);
  return { name, source, fetched };
}

describe('the rungs', () => {
  const rars = rarSet(STEM, [movie], 3);
  const renamed = [...par2Set(STEM, [movie], 2), { ...movie, name: `${STEM}.bin` }];

  test('the par2 index comes first', async () => {
    expect(await climb(posted(renamed))).toEqual({ name: TITLE, source: 'par2', fetched: ['.par2 1', '.bin 1'] });
  });

  test('a missing index gives way to a recovery volume', async () => {
    const fetched = ['.par2 1', '.vol00+01.par2 1', '.bin 1'];
    expect(await climb(without(posted(renamed), /\[1\//))).toEqual({ name: TITLE, source: 'par2', fetched });
  });

  test('a par2 file whose start shows only the set’s id is read at its end', async () => {
    const { name, data } = renamed[0]!;
    const creatorPacket = data.subarray(data.lastIndexOf('PAR2\0PKT'));
    const listLast = { name, data: Buffer.concat([Buffer.concat([creatorPacket], 40_000), data]) };
    const fetched = ['.par2 1', '.par2 3', '.bin 1'];
    expect(await climb(posted([listLast, renamed.at(-1)!]))).toEqual({ name: TITLE, source: 'par2', fetched });
  });

  test('a set of random names gives way to the first volume, and not to a recovery volume', async () => {
    const fetched = ['.par2 1', '.part01.rar 1'];
    expect(await climb(posted([...par2Set(STEM, rars, 2), ...rars]))).toEqual({
      name: TITLE,
      source: 'listing',
      fetched,
    });
  });

  test('a missing first volume gives way to the second', async () => {
    const fetched = ['.part01.rar 1', '.part02.rar 1'];
    expect(await climb(without(posted(rars), /part01/))).toEqual({ name: TITLE, source: 'listing', fetched });
  });

  test('a lone file is named by its yEnc name', async () => {
    expect(await climb(posted([{ ...movie, subjectName: STEM }]))).toEqual({
      name: TITLE,
      source: 'yenc',
      fetched: ['1'],
    });
  });

  test('a 7z is named by the listing at its end', async () => {
    const fetched = ['.7z.001 1', '.7z.003 2'];
    expect(await climb(posted(sevenZipSet(STEM, [movie], 3)))).toEqual({ name: TITLE, source: 'listing', fetched });
  });

  test.each([
    ['articles', 1, ['.7z 1', '.7z 6', '.7z 5']],
    ['volumes', 12, ['.7z.001 1', '.7z.012 1', '.7z.011 1']],
  ])('a 7z listing may span %s', async (_, volumes, fetched) => {
    const extras = Array.from({ length: 150 }, (__, n) => file(`${hex(n)}.bin`, 10));
    const articles = posted(sevenZipSet(STEM, [movie, ...extras], volumes));
    expect(await climb(articles)).toEqual({ name: TITLE, source: 'listing', fetched });
  });

  test('where names tell nothing, the smallest file stands for the par2 and file 1 for the archive', async () => {
    const files = [...rars, ...par2Set(STEM, rars)].map((each, n) => ({ ...each, name: hex(n) }));
    const fetched = [`${hex(3)} 1`, `${hex(0)} 1`];
    expect(await climb(posted(files, { label: STEM }))).toEqual({ name: TITLE, source: 'listing', fetched });
  });

  test('where the smallest of such files is no par2, the next may be', async () => {
    const files = [file('nfo', 100), ...renamedFiles(TITLE, 3, 0)].map((each, n) => ({ ...each, name: hex(n) }));
    const fetched = [0, 1, 2].map((n) => `${hex(n)} 1`);
    expect(await climb(posted(files, { label: STEM }))).toEqual({ name: TITLE, source: 'par2', fetched });
  });

  test('a recovery volume that is posted alone is read for its set', async () => {
    expect((await climb(posted([plainFiles(TITLE)[1]!]))).fetched).toEqual([`${TITLE}.vol00+01.par2 1`]);
  });

  test('encrypted headers end the climb', async () => {
    const locked = rarSet(STEM, [movie], 3, { encryptedHeaders: true });
    expect(await climb(posted(locked))).toEqual({ name: null, source: null, fetched: ['.part01.rar 1'] });
  });

  test('a readable release is probed for its par2 index and for encryption only', async () => {
    const fetched = [`${TITLE}.part01.rar 1`, `${TITLE}.par2 1`];
    expect(await climb(posted(plainFiles(TITLE)))).toEqual({ name: TITLE, source: 'subject', fetched });
  });
});

describe('what names an upload', () => {
  const packed = (...entries: FileToPost[]) => posted(rarSet(STEM, entries, 3));
  const advert = file('Visit.Great.Movies.Forum.2024.mkv', 3000);
  const disguised = { ...movie, name: `${STEM}.bin` };
  const renaming = { ...par2Set(STEM, [movie])[0]!, name: `${hex('rename')}.par2` };

  test.each<[string, SampleArticle[], string | null]>([
    ['the largest file, not an advert before it', packed(advert, movie), TITLE],
    ['no smaller file where the largest is random', packed(advert, nameless), null],
    ['the top folder where the largest is packaging', packed(file(`${TITLE}/BDMV/STREAM/00001.m2ts`, 90_000)), TITLE],
    [
      'no list that is cut short after a small entry',
      packed(file('Great.Forum.Trailer.2024.mkv', 20_500), movie),
      null,
    ],
    ['no par2 set that describes only an advert', posted([...par2Set(STEM, [advert]), disguised]), null],
    [
      'a par2 that is there only to rename',
      posted([renaming, ...par2Set(STEM, [disguised, nameless]), disguised], { label: STEM }),
      TITLE,
    ],
    [
      'a name written backwards',
      posted([{ ...movie, subjectName: STEM, yencName: 'vkm.LWO-p0801.9102.enaL.hcriB' }]),
      TITLE,
    ],
    ['contents, whatever the extension', posted([{ ...rarSet(STEM, [movie], 1)[0]!, name: `${STEM}.mp3` }]), TITLE],
    ['a 7z listing, despite a false yEnc size', misstated(posted(sevenZipSet(STEM, [movie], 3))), TITLE],
    ['no advert, despite a false yEnc size', misstated(posted([...par2Set(STEM, [advert]), disguised])), null],
  ])('%s', async (_, articles, name) => {
    expect((await climb(articles)).name).toBe(name);
  });

  test('a stronger name replaces a weaker one, and a weaker one never a stronger', async () => {
    const rars = rarSet(STEM, [file('From.The.Listing.2019.mkv', 40_000)], 1);
    const [index] = par2Set(STEM, [{ ...rars[0]!, name: 'From.The.Set.2019.rar' }]);
    const articles = posted([{ ...rars[0]!, yencName: 'From.The.SampleArticle.2019.rar' }, index!]);
    const { indexer } = await setUp(articles);
    await indexer.work('scan', 'settle', 'probe');
    const best = async () => {
      await indexer.work('readable');
      return (await namesIn(indexer))[0];
    };
    expect(await indexer.count('inspections')).toBe(2);
    expect(await best()).toEqual({ name: 'From.The.Set.2019', source: 'par2' });

    await indexer.rows(`update inspections set listing = null where kind = 'par2'`);
    expect(await best()).toEqual({ name: 'From.The.Listing.2019', source: 'listing' });
    await indexer.rows('update inspections set listing = null');
    expect(await best()).toEqual({ name: 'From.The.SampleArticle.2019', source: 'yenc' });
    await indexer.rows(
      `insert into claims (release_id, source, evidence, name) select id, 'operator', '', 'From The Operator' from releases`,
    );
    expect(await best()).toEqual({ name: 'From The Operator', source: 'operator' });
  });

  test('a readable subject outranks the par2 set, whose name is kept as the inner one', async () => {
    const { indexer } = await setUp(
      posted(renamedFiles(TITLE), { label: 'Evening.At.The.Lake.2019.720p.BluRay.x264-ELM' }),
    );
    await indexer.work();
    expect(await indexer.rows('select name, inner_name, source from catalog')).toEqual([
      { name: 'Evening.At.The.Lake.2019.720p.BluRay.x264-ELM', inner_name: TITLE, source: 'subject' },
    ]);
  });

  test('a release that a probe has named is not listed if it turns out to be encrypted', async () => {
    const locked = rarSet(TITLE, [movie], 2, { encryptedHeaders: true });
    const aliases = locked.map((rar) => ({ ...rar, name: rar.name.replace(TITLE, STEM) }));
    const { indexer } = await setUp(posted([...par2Set(STEM, locked), ...aliases]));
    await indexer.work();
    expect(await indexer.rows('select name, source, hidden from catalog')).toEqual([
      { name: TITLE, source: 'weak-stem', hidden: 'encrypted' },
    ]);
  });
});

describe('a par2 in a run of counters', () => {
  const OTHER = 'Wax.Garden.2020.1080p-ELK';
  const [other, own] = [file(`${OTHER}.mkv`, 90_100), rarSet(TITLE, [movie], 3)];
  const unnamed = rarSet(TITLE, [{ ...movie, name: nameless.name }], 3);

  test.each<[string, FileToPost[], FileToPost[], string | null]>([
    ['does not name a stranger’s volumes', rarSet(OTHER, [other], 3), own, TITLE],
    ['nor a stranger’s 7z', sevenZipSet(OTHER, [other], 3), sevenZipSet(STEM, [movie], 3), TITLE],
    ['nor a stranger’s video', [other], [nameless], null],
    ['names its volumes, though the first is not file 1', unnamed, [unnamed[1]!, unnamed[0]!, unnamed[2]!], TITLE],
    ['names the archive that holds its file', [movie], unnamed, TITLE],
  ])('%s', async (_, described, files, name) => {
    const { indexer } = await setUp(posted(scatter([...files, ...par2Set(STEM, described)])));
    await indexer.work('scan', 'settle', 'merge');
    expect(await indexer.count(`releases where merged_via = 'counter'`)).toBe(files.length);
    await indexer.work();
    expect((await indexer.nzbs()).map((nzb) => nzb.name)).toEqual(name ? [name] : []);
  });
});

describe('bad articles', () => {
  const lone = [{ ...file(`${TITLE}.mkv`, 5000), subjectName: STEM }];

  test('a body that fails its CRC is fetched again', async () => {
    let fetches = 0;
    const articles = changed(posted(lone), /./, (body) => (++fetches < 3 ? damaged(body) : body));
    expect(await climb(articles)).toMatchObject({ name: TITLE, fetched: ['1', '1', '1'] });
  });

  test.each([
    ['holds its set', 3, 1],
    ['holds none if its subject gives it another place', 1, 0],
  ])('a later article of a par2 file %s', async (_, part, sets) => {
    const { name, data } = par2Set(STEM, [movie])[0]!;
    const last = posted([{ name, data: Buffer.concat([Buffer.alloc(40_000), data]) }], { counter: false }).at(-1)!;
    const { indexer } = await setUp([{ ...last, subject: last.subject.replace('(3/3)', `(${part}/3)`) }]);
    await indexer.work('scan', 'settle', 'probe');
    expect([await indexer.count('inspections'), await indexer.count('par2_sets')]).toEqual([1, sets]);
  });

  test('one that always fails is given up, and never believed', async () => {
    expect(await climb(changed(posted(lone), /./, damaged))).toMatchObject({
      name: null,
      fetched: ['1', '1', '1', '1'],
    });
  });

  test.each([20, 180])(
    'an article that is missing %i minutes after it was posted is tried again later',
    async (minutesAgo) => {
      let hasArrived = false;
      const articles = posted(lone, { at: new Date(Date.now() - minutesAgo * 60_000) });
      const { indexer, server } = await setUp(changed(articles, /./, (body) => (hasArrived ? body : null)));
      await indexer.work('scan', 'settle', 'probe', 'probe');
      expect(server.stats.bodies).toHaveLength(1);
      hasArrived = true;
      await indexer.age(1);
      await indexer.work('probe');
      expect(await namesIn(indexer)).toEqual([{ name: TITLE, source: 'yenc' }]);
    },
  );
});

describe('candidates that arrive after settling', () => {
  test('reopen a finished climb', async () => {
    const [index, ...rest] = posted(renamedFiles(TITLE, 3, 0));
    const { indexer, server } = await setUp(rest);
    await indexer.work();
    expect(await indexer.rows('select state from pending_releases')).toEqual([{ state: 'unnamed' }]);
    server.add([index!]);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf([index!, ...rest]) }]);
    expect(
      await indexer.rows('select sum(climbs)::int as climbs, sum(names)::int as names from pending_classes'),
    ).toEqual([{ climbs: 1, names: 1 }]);
  });

  test('are probed for a release in the catalog too', async () => {
    const [index, ...rest] = posted(plainFiles(TITLE));
    const { indexer, server } = await setUp(rest);
    await indexer.work();
    server.add([index!]);
    await indexer.work();
    expect(server.stats.bodies.at(-1)).toBe(index!.messageId);
  });
});

test('`readable` changes releases and their candidates both ways, and unreadable ones are probed first', async () => {
  const [other, own] = [posted([file('Alder.Creek.2018.par2')]), posted(plainFiles(TITLE), { at: at(30) })];
  const { indexer } = await setUp([...other, ...own]);
  await indexer.work('scan', 'settle');
  // Other subjects under the same rules stand in for other rules.
  const judgeAs = async (before: string, after: string) => {
    await indexer.rows(`update releases set files = replace(files, '${before}', '${after}')`);
    const { counts } = await indexer.json('readable', '--until-idle');
    const [row] = await indexer.rows(
      'select name, hidden, readable from catalog join probe_candidates using (release_id) where release_id = 2',
    );
    return { counts, ...row };
  };
  expect(await judgeAs(TITLE, STEM)).toEqual({
    counts: { 'now unreadable': 1 },
    name: null,
    hidden: 'unnamed',
    readable: false,
  });
  expect((await indexer.json('probe', '--dry-run')).notes).toMatchObject([{ release: 2 }, { release: 1 }]);
  expect(await judgeAs(STEM, TITLE)).toEqual({
    counts: { 'now readable': 1 },
    name: TITLE,
    hidden: null,
    readable: true,
  });
});
