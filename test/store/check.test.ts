import { describe, expect, test } from 'vitest';
import { par2Set } from '../../lib/demo/packing.ts';
import { post } from '../../lib/demo/posting.ts';
import { articlesOf, chatter, episode, episodes, header, listed, whole } from '../support/feeds.ts';
import { setUp } from '../support/indexer.ts';
import { on, record, say, type Trait } from '../support/server.ts';
import { at, file, hex, plainFiles } from '../support/uploads.ts';

const TITLE = 'Quiet.Mill.2020.1080p.WEB.h264-WREN';

/** A server's takedowns, which can be taken back. */
function takedowns(verbs = /^(?:BODY|STAT)/) {
  const gone = new Set<string>();
  const trait: Trait = on(verbs, ({ command }, next) =>
    gone.has(/<(.*)>/.exec(command)![1]!) ? '430 no such article\r\n' : next(),
  );
  return { gone, trait, take: (articles) => articles.forEach(({ messageId }) => gone.add(messageId)) };
}

const articles = (name: string, parts: number, counter = '', body = true) =>
  Array.from({ length: parts }, (_, index) =>
    header(`${counter}"${name}" yEnc (${index + 1}/${parts})`, 0, {
      body: () => (body ? Buffer.from('text\r\n') : null),
    }),
  );

/** A video of 200 articles with recovery slices of about an article each, as headers only. */
const video = (slices: number) => ({
  payload: articles(`${TITLE}.mkv`, 200),
  par2: slices > 0 ? articles(`${TITLE}.vol00+${slices}.par2`, slices + 1) : [],
});
const hiddenAs = async (indexer) =>
  (await indexer.rows('select hidden from catalog order by release_id')).map(({ hidden }) => hidden);
const everyNth = (all, step: number, count: number) => all.filter((_, index) => index % step === 3).slice(0, count);

describe('repairable', () => {
  test.each([
    ['a tenth in a row, with enough slices', 30, (all) => all.slice(40, 60), null],
    ['as much, scattered, so that it touches too many', 30, (all) => everyNth(all, 10, 20), 'incomplete'],
    ['one article, with no par2', 0, (all) => [all[7]], 'incomplete'],
    ['one article, with par2', 3, (all) => [all[7]], null],
  ])('lacking %s', async (_, slices, lacking, hidden) => {
    const { payload, par2 } = video(slices);
    const lost = lacking(payload);
    const { indexer } = await setUp([...payload.filter((article) => !lost.includes(article)), ...par2]);
    await indexer.work('scan', 'settle');
    expect(await hiddenAs(indexer)).toEqual([hidden]);
  });

  test('recovery slices that are missing themselves mend nothing', async () => {
    const { payload, par2 } = video(10);
    const { indexer } = await setUp([...payload.slice(4), ...par2.slice(0, 2)]);
    await indexer.work('scan', 'settle');
    expect(await hiddenAs(indexer)).toEqual(['incomplete']);
  });

  test("one episode's recovery slices do not mend another", async () => {
    const files = [1, 2].flatMap((n) => [
      ...articles(`Salt.Voyage.S01E0${n}.720p.mkv`, 50, `Salt Voyage Season 1 [${2 * n - 1}/4] - `).slice(
        n === 1 ? 8 : 0,
      ),
      ...articles(
        `Salt.Voyage.S01E0${n}.720p.vol00+${n === 1 ? 2 : 30}.par2`,
        n === 1 ? 3 : 31,
        `Salt Voyage Season 1 [${2 * n}/4] - `,
      ),
    ]);
    const { indexer } = await setUp(files);
    await indexer.work('scan', 'settle');
    expect(await hiddenAs(indexer)).toEqual(['incomplete']);
  });

  test.each([
    ['a film whose nfo never came', [`${TITLE} [2/2] - "${TITLE}.mkv"`], null],
    ['a film under a counter that it shares', [`[2/30] - "${TITLE}.mkv"`], null],
    ['volumes up to a short last one', [1, 2, 3].map((n) => `[${n}/9] - "${TITLE}.part${n}.rar"`), null],
    ['volumes that may go on', [1, 2].map((n) => `[${n}/9] - "${TITLE}.part${n}.rar"`), 'incomplete'],
    ['volumes with a gap', [1, 3].map((n) => `"${TITLE}.part${n}.rar"`), 'incomplete'],
    ['the sample of a film', [`${TITLE} [2/9] - "${TITLE}.sample.mkv"`], 'incomplete'],
    ['one track of an album', ['Fern Quartet - Low Tide (2015) [2/9] - "Ebb.flac"'], 'incomplete'],
    ['one episode of a season', ['Salt Voyage Season 1 [2/9] - "Salt.Voyage.S01E02.mkv"'], 'incomplete'],
  ])('%s', async (_, subjects, hidden) => {
    const { indexer } = await setUp(
      subjects.map((subject) =>
        header(`${subject} yEnc (1/1)`, 0, { bytes: subject.includes('part3') ? 300_000 : 700_000 }),
      ),
    );
    await indexer.work('scan', 'settle');
    expect(await hiddenAs(indexer)).toEqual([hidden]);
  });
});

test('a program is known by the name that its par2 set gives it', async () => {
  const program = file('Salt.Voyage.S01E02.720p.WEB-OWL.exe');
  const files = [...par2Set(hex(1), [program], 1), { ...program, name: hex(1) }];
  const { indexer } = await setUp(post(files, { at: at(0) }));
  await indexer.work();
  expect(await hiddenAs(indexer)).toEqual(['program']);
});

test("a program is known by its first bytes, under a video's ending", async () => {
  const { name, data } = file(`${TITLE}.mkv`);
  const { indexer } = await setUp(post([{ name, data: Buffer.concat([Buffer.from('MZ'), data]) }], { at: at(0) }));
  await indexer.work();
  expect(await hiddenAs(indexer)).toEqual(['program']);
});

test.each([
  ['Fern.Rally.2004.RIP-OWL.exe', null],
  ['Quiet.Mill.2020.1080p.WEB.h264-www.example.com', null],
  ['Salt.Voyage.S01E02.720p.WEB-OWL.exe', 'program'],
  ['Quiet Mill.mkv.scr', 'program'],
  ['Quiet.Mill.2020.DVDRip.XviD-OWL.lnk', 'program'],
  ['Fern.DVD.Ripper.x264.Edition.v8.1-OWL.exe', null],
])('%s is hidden as: %s', async (name, hidden) => {
  const { indexer } = await setUp(articles(name, 2));
  await indexer.work('scan', 'settle');
  expect(await hiddenAs(indexer)).toEqual([hidden]);
});

describe('check', () => {
  const talk = chatter(5, [0, 5]).map((each) => ({ ...each, body: () => Buffer.from('text\r\n') }));

  test('asks for a new release, thoroughly after an hour, a day and a week, and then monthly', async () => {
    const commands: string[] = [];
    const { indexer } = await setUp(video(0).payload, { traits: [record(commands)] });
    await indexer.work('scan', 'settle');
    const checked = [];
    for (const days of [0, 0.04, 0.01, 0.9, 0.2, 5, 1.1, 20, 11]) {
      await indexer.age(days);
      checked.push((await indexer.json('check')).done);
    }
    expect(checked).toEqual([1, 0, 1, 0, 1, 0, 1, 0, 1]);
    expect(commands.filter((command) => command.startsWith('STAT'))).toHaveLength(12 + 3 * 200 + 12);
    expect(await indexer.text('check', 1)).toContain('0 of 200 articles missing');
  });

  test('hides a release that is taken down, and lists it again when it returns', async () => {
    const [uploads, { gone, trait, take }] = [episodes(4, ['plain']), takedowns()];
    const { indexer } = await setUp(articlesOf(uploads), { traits: [trait] });
    await indexer.work();
    take(uploads[0]!.articles);
    const { id } = (await indexer.nzbs())[0]!;
    expect(await indexer.text('check', id)).toMatch(/9 of 9 articles missing: it is gone/);
    expect(await listed(indexer)).toEqual(whole(uploads.slice(1)));
    await indexer.age(0.1);
    expect(await indexer.json('check')).toMatchObject({ done: 4, counts: {} });
    gone.clear();
    await indexer.text('status', '--retry');
    expect(await indexer.json('check')).toMatchObject({ done: 1, counts: { back: 1 } });
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('one that was gone before its look waits for that when it returns', async () => {
    const [upload, { gone, trait, take }] = [episode(1), takedowns()];
    take(upload.articles);
    const { indexer } = await setUp(upload.articles, { traits: [trait] });
    await indexer.work();
    expect(await hiddenAs(indexer)).toEqual(['gone']);
    gone.clear();
    await indexer.text('check', 1);
    expect(await hiddenAs(indexer)).toEqual(['unopened']);
    await indexer.work('probe');
    expect(await hiddenAs(indexer)).toEqual([null]);
  });

  test('what is hidden for another reason is not asked for, until it is listed again', async () => {
    const { indexer } = await setUp(episode(1).articles);
    await indexer.work('scan', 'settle');
    const checked = [];
    for (const option of ['--hide', '--by-rules']) {
      await indexer.text('edit', 1, option);
      checked.push((await indexer.json('check')).done);
    }
    expect(checked).toEqual([0, 1]);
  });

  test('does not forget a loss that a quick check could pass over', async () => {
    const [{ payload }, { trait, take }] = [video(0), takedowns()];
    take([payload[77]]);
    const { indexer } = await setUp(payload, { traits: [trait] });
    await indexer.work('scan', 'settle');
    await indexer.text('check', 1);
    for (let round = 0; round < 6; round++) {
      await indexer.text('status', '--retry');
      expect(await indexer.json('check')).toMatchObject({ done: 1 });
      expect(await hiddenAs(indexer)).toEqual(['gone']);
    }
  });

  test('what never came is not said to be gone', async () => {
    const { indexer } = await setUp(video(0).payload.slice(1));
    await indexer.work('scan', 'settle');
    expect(await indexer.text('check', 1)).toContain('0 of 199 articles missing: it is there');
  });

  test('a check does not count if another was called for meanwhile', async () => {
    const callAgain: Trait = async (_, next) => {
      await indexer.rows('update checks set lease = null, due_at = null');
      return next();
    };
    const { indexer } = await setUp(episode(1).articles, { traits: [on(/^STAT/, callAgain, 1)] });
    await indexer.work('scan', 'settle');
    await indexer.text('check', 1);
    expect(await indexer.rows('select due_at, checked_at from checks')).toEqual([{ due_at: null, checked_at: null }]);
  });

  test.each([
    ['par2 makes up for', 20, false, null],
    ['is too much for par2', 60, false, 'gone'],
    ['par2 would make up for, were it there', 20, true, 'gone'],
  ])('asks for more where some are missing: a loss that %s', async (_, count, losesPar2, hidden) => {
    const [{ payload, par2 }, { trait, take }] = [video(40), takedowns()];
    take([...payload.slice(50, 50 + count), ...(losesPar2 ? par2 : [])]);
    const { indexer } = await setUp([...payload, ...par2], { traits: [trait] });
    await indexer.work('scan', 'settle', 'check');
    expect(await hiddenAs(indexer)).toEqual([hidden]);
  });

  test.each([
    [3, []],
    [2, []],
    [1, talk],
  ])('judges none of %i while the provider has lost everything', async (count, others) => {
    const [uploads, { trait, take }] = [episodes(count, ['plain']), takedowns()];
    const { indexer } = await setUp([...others, ...articlesOf(uploads)], { traits: [trait] });
    await indexer.work();
    take([...others, ...articlesOf(uploads)]);
    await indexer.age(2);
    expect(await indexer.attempt('check')).toMatchObject({
      code: 0,
      err: expect.stringMatching(/^.*provider is suspected.*$/),
    });
    expect(await listed(indexer)).toEqual(whole(uploads));
  });

  test('but does judge many that are gone, where others are there', async () => {
    const [uploads, { trait, take }] = [episodes(3, ['plain']), takedowns()];
    const { indexer, server } = await setUp(articlesOf(uploads), { traits: [trait] });
    await indexer.work();
    await indexer.age(2);
    server.add(episode(9).articles);
    await indexer.work('scan');
    take(articlesOf(uploads));
    expect(await indexer.json('check')).toMatchObject({ counts: { gone: 3 } });
  });

  test('and all that it has, where the provider has articles of others', async () => {
    const [uploads, { trait, take }] = [episodes(3, ['plain']), takedowns()];
    const { indexer } = await setUp([...talk, ...articlesOf(uploads)], { traits: [trait] });
    await indexer.work();
    await indexer.age(2);
    take(articlesOf(uploads));
    expect(await indexer.json('check')).toMatchObject({ counts: { gone: 3 } });
  });

  test('and the only one, where its par2 files are left and nothing else is', async () => {
    const [{ payload, par2 }, { trait, take }] = [video(5), takedowns()];
    take([...payload, ...talk]);
    const { indexer } = await setUp([...talk, ...par2, ...payload], { traits: [trait] });
    await indexer.work('scan', 'settle');
    expect(await indexer.json('check')).toMatchObject({ counts: { gone: 1 } });
  });

  test('and a large one beside a small one that is there', async () => {
    const [{ payload }, { trait, take }] = [video(0), takedowns()];
    const small = articles('Fern.Rally.2004.720p-OWL.mkv', 1);
    take(payload);
    const { indexer } = await setUp([...small, ...payload], { traits: [trait] });
    await indexer.work('scan', 'settle');
    expect(await indexer.json('check')).toMatchObject({ counts: { gone: 1 } });
  });

  test('and one of many, where only a few others are there', async () => {
    const [uploads, { trait, take }] = [episodes(5, ['plain']), takedowns()];
    const { indexer } = await setUp(articlesOf(uploads), { traits: [trait] });
    await indexer.work();
    take(articlesOf(uploads.slice(1)));
    const { id } = (await indexer.nzbs()).at(-1)!;
    expect(await indexer.text('check', id)).toContain('it is gone');
  });

  test("a probe's 430 outweighs a STAT that says 223", async () => {
    const [upload, { trait, take }] = [post([file(`${TITLE}.mkv`)], { at: at(0) }), takedowns(/^BODY/)];
    take(upload);
    const { indexer } = await setUp(upload, { traits: [trait] });
    await indexer.work();
    expect(await hiddenAs(indexer)).toEqual(['gone']);
  });

  test('a STAT that says 223 falsely does not make up for missing bodies, however much par2 there is', async () => {
    const [{ payload, par2 }, { trait, take }] = [video(60), takedowns(/^BODY/)];
    take([...payload, ...par2]);
    const { indexer } = await setUp([...payload, ...par2], { traits: [trait] });
    await indexer.work();
    expect(await hiddenAs(indexer)).toEqual(['gone']);
  });

  test('where STAT is false, even a thorough check fetches no more than a dozen bodies', async () => {
    const [{ payload, par2 }, { trait, take }] = [video(10), takedowns(/^BODY/)];
    take([payload[0]]);
    const { indexer, server } = await setUp([...payload, ...par2], { traits: [trait] });
    await indexer.work();
    const before = server.stats.bodies.length;
    await indexer.text('check', 1);
    expect(server.stats.bodies.length - before).toBeOneOf([11, 12]);
  });

  test('with the provider down it fails with one line, and holds nothing against a release', async () => {
    const { indexer } = await setUp(episode(1).articles, {
      traits: [on(/^STAT/, say('503 not now'))],
      settings: { NNTP_TIMEOUT_SECONDS: '1' },
    });
    await indexer.work('scan', 'settle');
    expect(await indexer.attempt('check')).toMatchObject({ code: 1, err: expect.stringMatching(/^.*503.*$/) });
    expect([await hiddenAs(indexer), await indexer.count('failures')]).toEqual([[null], 0]);
    expect(await indexer.count('checks where due_at is null')).toBe(1);
  });

  test('a repost is kept beside the first posting, and is served once that is gone', async () => {
    const [first, second] = [0, 240].map((minutes) => post(plainFiles(TITLE), { at: at(minutes) }));
    const { trait, take } = takedowns();
    const { indexer } = await setUp([...first!, ...second!], { traits: [trait] });
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([{ name: TITLE, articles: first! }]));
    take(first);
    await indexer.age(2);
    await indexer.work();
    expect(await listed(indexer)).toEqual(whole([{ name: TITLE, articles: second! }]));
  });

  test('a dry run asks nothing, and an unknown id is refused', async () => {
    const commands: string[] = [];
    const { indexer } = await setUp(episode(1).articles, { traits: [record(commands)] });
    await indexer.work('scan', 'settle');
    const before = await indexer.snapshot();
    for (const ids of [[], [1]]) expect(await indexer.text('check', ...ids, '--dry-run')).toContain('never checked');
    expect(await indexer.snapshot()).toEqual(before);
    expect(commands.filter((command) => command.startsWith('STAT'))).toEqual([]);
    expect(await indexer.attempt('check', 99)).toMatchObject({
      code: 2,
      err: expect.stringContaining('no release 99'),
    });
  });
});
