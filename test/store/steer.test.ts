import { describe, expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { type Indexer, idsOf, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

const [ALDER, BIRCH] = ['Alder.Creek.S01E01.720p-OWL', 'Birch.Lane.2019.1080p-OWL'];
const SPAMMER = 'Spam Ünit <spam@example.net>';

const names = async (indexer: Indexer) => (await indexer.nzbs()).map(({ name }) => name);

async function indexed(...uploads: ReturnType<typeof post>[]) {
  const { indexer, server } = await setUp(uploads.flat());
  await indexer.work();
  return { indexer, server };
}

describe('rename', () => {
  test('a given name outranks the subject, survives `readable`, and goes with --reset', async () => {
    const { indexer } = await indexed(post(plainFiles(ALDER), { at: at(0) }));
    const before = await indexer.snapshot();
    expect(await indexer.text('rename', 1, 'Alder', 'Creek', '--dry-run')).toContain('now  Alder Creek  (operator)');
    expect(await indexer.snapshot()).toEqual(before);

    await indexer.text('rename', 1, ' Alder\x1b Creek ');
    await indexer.work('readable');
    expect(await names(indexer)).toEqual(['Alder Creek']);
    await indexer.text('rename', 1, '--reset');
    expect(await names(indexer)).toEqual([ALDER]);
  });

  test('--reject takes a given name away, then rejects the found one for good', async () => {
    const { indexer } = await indexed(post(renamedFiles(BIRCH), { at: at(0) }));
    await indexer.text('rename', 1, 'Mine');
    expect(await indexer.json('rename', 1, '--reject')).toMatchObject({ after: { name: BIRCH, source: 'par2' } });
    expect(await indexer.json('rename', 1, '--reject')).toMatchObject({ after: null, hidden: 'unnamed' });
    await indexer.work('readable', 'run');
    expect(await names(indexer)).toEqual([]);
    expect(await indexer.attempt('rename', 1, '--reject')).toMatchObject({
      code: 2,
      err: expect.stringContaining('no name to reject'),
    });
    await indexer.text('rename', 1, '--reset');
    expect(await names(indexer)).toEqual([BIRCH]);
  });

  test('a name given to a piece survives its merge, and a newer one replaces it', async () => {
    const articles = post(scatter(renamedFiles(BIRCH)), { at: at(0), counter: false });
    const { indexer } = await setUp(articles);
    await indexer.work('scan', 'settle', 'probe');
    await indexer.text('rename', 4, 'First');
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: 'First', ids: idsOf(articles) }]);
    await indexer.text('rename', 3, 'Second');
    expect(await names(indexer)).toEqual(['Second']);
    await indexer.text('rename', 3, '--reject');
    expect(await names(indexer)).toEqual([BIRCH]);
  });

  test('a pending release that is given a name reaches the catalog', async () => {
    const articles = post([file(hex(1))], { at: at(0) });
    const { indexer } = await indexed(articles);
    expect(await indexer.text('rename', 1, 'Found By Hand')).toMatch(/being read.*Next: indexer run/);
    await indexer.work('name');
    expect(await indexer.nzbs()).toMatchObject([{ name: 'Found By Hand', ids: idsOf(articles) }]);
  });

  test('wrong usage changes nothing', async () => {
    const { indexer } = await indexed(post(plainFiles(ALDER), { at: at(0) }));
    for (const words of [[1], [1, ' '], [1, 'x'.repeat(256)], [1, 'A', '--reset'], [99, 'A'], ['one', 'A']]) {
      expect((await indexer.attempt('rename', ...words)).code).toBe(2);
    }
    expect(await names(indexer)).toEqual([ALDER]);
  });
});

describe('rules:block', () => {
  const twoPosters = () =>
    indexed(post(plainFiles(ALDER), { at: at(0), from: SPAMMER }), post(plainFiles(BIRCH), { at: at(30) }));

  test.each([
    ['--poster', 'spam ünit*@EXAMPLE'],
    ['--subject', '"alder*.part02'],
    ['--release', '1'],
  ])('%s previews, hides, and is undone by --remove', async (option, pattern) => {
    const { indexer } = await twoPosters();
    const before = await indexer.snapshot();
    expect(await indexer.text('rules:block', option, pattern, '--dry-run')).toMatch(
      /Would hide 1 release.*\n +1 +Alder/,
    );
    expect(await indexer.snapshot()).toEqual(before);

    await indexer.text('rules:block', option, pattern);
    expect(await indexer.text('rules:block', '--list')).toContain(pattern);
    expect(await indexer.json('rules:block', '--remove', 1, '--dry-run')).toMatchObject({ releases: 1 });
    expect(await names(indexer)).toEqual([BIRCH]);
    await indexer.text('rules:block', '--remove', 1);
    expect(await names(indexer)).toEqual([ALDER, BIRCH]);
  });

  test('--subject also hides a name that is in no subject, now and later', async () => {
    const { indexer, server } = await indexed(post(renamedFiles(ALDER), { at: at(0) }));
    expect(await indexer.json('rules:block', '--subject', '-owl')).toMatchObject({ releases: 1 });
    await indexer.text('rules:block', '--poster', BIRCH);
    server.add(post(renamedFiles(BIRCH), { at: at(30) }));
    await indexer.work();
    expect(await names(indexer)).toEqual([]);
    await indexer.text('rules:block', '--remove', 1);
    await indexer.work();
    expect(await names(indexer)).toEqual([ALDER, BIRCH]);
  });

  test('what is listed by hand is not hidden, nor said to be', async () => {
    const { indexer } = await twoPosters();
    await indexer.text('edit', 1, '--list');
    expect(await indexer.json('rules:block', '--poster', 'spam@')).toMatchObject({ releases: 0 });
    expect(await names(indexer)).toEqual([ALDER, BIRCH]);
  });

  test('--release follows an id that has given way to another', async () => {
    const { indexer } = await twoPosters();
    await indexer.rows(`insert into former_ids (id, release_id) values (77, 1)`);
    await indexer.text('rules:block', '--release', 77);
    expect(await names(indexer)).toEqual([BIRCH]);
  });

  test('a release stays hidden while another block matches it', async () => {
    const { indexer } = await twoPosters();
    await indexer.text('rules:block', '--poster', 'spam@');
    await indexer.text('rules:block', '--subject', 'alder');
    expect(await indexer.json('rules:block', '--remove', 1)).toMatchObject({ releases: 0 });
    expect(await names(indexer)).toEqual([BIRCH]);
  });

  test('a block stops probes and new posts, and its removal brings both back', async () => {
    const { indexer, server } = await setUp(post(renamedFiles(ALDER), { at: at(0), from: SPAMMER }));
    await indexer.work('scan', 'settle');
    await indexer.text('rules:block', '--poster', 'spam@example.net');
    server.add(post(plainFiles(BIRCH), { at: at(30), from: SPAMMER }));
    await indexer.work();
    expect(server.stats.bodies).toEqual([]);
    expect(await indexer.count('releases')).toBe(1);

    await indexer.text('rules:block', '--remove', 1);
    await indexer.work();
    expect(await names(indexer)).toEqual([ALDER, BIRCH]);
  });

  test('a second run finishes an interrupted one, over more than a page', async () => {
    const spam = (episode) =>
      post([file(`Cedar.Point.S01E${10 + episode}.720p-OWL.mkv`, 100)], { at: at(0), from: SPAMMER });
    const { indexer, server } = await setUp(Array.from({ length: 11 }, (_, index) => spam(index)).flat());
    await indexer.work('scan', 'settle');
    // Copies of a catalog row fill the page between those and the last.
    await indexer.rows(`
      insert into catalog select (jsonb_populate_record(catalog, jsonb_build_object('release_id', id))).*
      from catalog, generate_series(100, 600) as id where release_id = 1`);
    await indexer.rows(`select setval(pg_get_serial_sequence('releases', 'id'), 1000)`);
    server.add(spam(11));
    await indexer.work('scan', 'settle');
    const blocked = () => indexer.count(`catalog where hidden = 'blocked'`);

    await indexer.rows(`insert into blocks (kind, pattern) values ('poster', 'spam@')`);
    expect(await indexer.text('rules:block', '--poster', 'spam@')).toMatch(/Block 1 hides 12 releases[^]*and 2 more/);
    expect(await blocked()).toBe(12);
    await indexer.rows('delete from blocks');
    await indexer.text('rules:block', '--remove', 1);
    expect(await blocked()).toBe(0);
  });

  test('what would match everything, or names nothing, is refused', async () => {
    const { indexer } = await twoPosters();
    const wrong = [
      ['--poster', ''],
      ['--poster', '*@*'],
      ['--subject', ' yEnc '],
      ['--release', 99],
      ['--remove', 9],
    ];
    for (const words of [...wrong, [], ['--list', '--poster', 'spam']]) {
      expect((await indexer.attempt('rules:block', ...words)).code).toBe(2);
    }
    expect(await indexer.text('rules:block', '--list')).toBe('Nothing is blocked.');
  });
});
