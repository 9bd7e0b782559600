import { expect, onTestFinished, test, vi } from 'vitest';
import { rarSet } from '../../lib/demo/packing.ts';
import { post } from '../../lib/demo/posting.ts';
import { postShreds } from '../../lib/demo/shred.ts';
import { setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

const [ALDER, BIRCH] = ['Alder.Creek.S01E01.720p-OWL', 'Birch.Lane.2019.1080p-OWL'];

test('a merged release tells its story, under an old id too', async () => {
  const { indexer } = await setUp(post(scatter(renamedFiles(BIRCH)), { at: at(0), counter: false }));
  await indexer.work();
  const [{ id }] = await indexer.nzbs();
  const old = id === 3 ? 4 : 3;
  const text = await indexer.text('show', old);
  expect(text).toContain(`${old} was merged into ${id}.\n\n${BIRCH}  ${id}\nListed`);
  expect(text).toMatch(/Names +par2 +Birch\S+ +used/);
  expect(text).toMatch(/Probes .*par2 set [\da-f]{8}/s);
  expect(text).toMatch(/part 1 of \w+ and \d more articles?: \d+ kB · rar/);
  expect(text).toMatch(/merge 1 via par2: \d releases joined/);
  expect(text).toContain(`indexer unmerge ${id} --dry-run`);

  await indexer.text('rename', id, '--reject');
  expect((await indexer.json('show', id)).release).toMatchObject({
    hidden: 'unnamed',
    names: [{ name: BIRCH, standing: 'rejected' }],
  });
});

test('missing parts are named', async () => {
  const articles = post([file(`${ALDER}.mkv`, 200_000)], { at: at(0) });
  const { indexer } = await setUp(articles.filter((_, index) => ![0, 3, 4, 9].includes(index)));
  await indexer.work();
  const text = await indexer.text('show', 1);
  expect(text).toContain('Not listed: parts are missing, and it has no intact par2 recovery data');
  expect(text).toContain('60% (6 of 10 parts)');
  expect(text).toContain('lacks 1, 4–5, 10');
});

test('a pending release says at each step why it is not listed', async () => {
  const { indexer } = await setUp(post([file(hex(1))], { at: at(0) }));
  const shown = () => indexer.text('show', hex(1).slice(5, 20).toUpperCase());
  await indexer.work('scan');
  expect(await shown()).toContain('has not settled');
  await indexer.work('settle');
  expect(await shown()).toMatch(/waits for a probe of its first article.*Outlook +too few like it .*under 1 MB/s);

  await indexer.rows(`update pending_classes set verdict = 'dropped'`);
  await indexer.rows(`update pending_releases set state = 'discarded'`);
  expect(await shown()).toContain('discarded, since releases like it');
  await indexer.rows(
    `insert into failures (task, release_id, attempts, error, retry_at) values ('probe', 1, 4, 'no luck', now() + interval '1 day')`,
  );
  expect(await shown()).toMatch(/probe, 4 times, set aside: no luck.*indexer status --retry/s);
  await indexer.text('rules:block', '--release', 1);
  expect(await shown()).toMatch(/block 1 matches it.*rules:block --remove 1/s);
});

test('an encrypted release says so, and a long list is cut unless --all is given', async () => {
  const volumes = rarSet(ALDER, [file('a.mkv', 500_000)], 12, { encryptedHeaders: true });
  const { indexer } = await setUp(post(volumes, { at: at(0) }));
  await indexer.work();
  expect(await indexer.text('show', 1)).toMatch(/Not listed: it is encrypted.*and 4 more \(--all\)/s);
  expect(await indexer.text('show', 1, '--all')).toContain('part12.rar');
});

test('a Message-ID finds its release, in the catalog or pending, with or without brackets', async () => {
  const [plain, pending] = [post(plainFiles(ALDER), { at: at(0) }), post([file(hex(1))], { at: at(30) })];
  const { indexer } = await setUp([...plain, ...pending]);
  await indexer.work('scan', 'settle');
  const { messageId } = plain.at(-1)!;
  expect((await indexer.json('show', messageId)).release.name).toBe(ALDER);
  expect((await indexer.json('show', `<${messageId}>`)).release.name).toBe(ALDER);
  expect((await indexer.json('show', pending[0]!.messageId)).release.subject).toBe(pending[0]!.subject);
});

test('several matches are listed, and a subject is matched as it is written', async () => {
  const odd = post([file('Größe 100%_20240314.mkv')], { at: at(60) });
  const { indexer } = await setUp([
    ...post(plainFiles(ALDER), { at: at(0) }),
    ...post(plainFiles(BIRCH), { at: at(30) }),
    ...odd,
  ]);
  await indexer.work('scan', 'settle');
  await indexer.text('edit', 2, '--hide');
  expect(await indexer.text('show', 'p-owl')).toMatch(
    /by hand +Birch.*\n.*listed +Alder.*\n\nPick one: indexer show 1/,
  );
  expect((await indexer.json('show', '"GRÖßE', '100%_')).release.id).toBe(3);
  expect((await indexer.json('show', '20240314', '--subject')).release.id).toBe(3);
  expect((await indexer.attempt('show', '20240314')).code).toBe(2);
  expect((await indexer.attempt('show', 'lder%OWL')).code).toBe(1);
});

test('a search says how far it looked, and a miss what may be the cause', async () => {
  const junk = Array.from({ length: 260 }, (_, index) => post([file(hex(index), 100)], { at: at(index) }));
  const { indexer } = await setUp(junk.flat());
  expect((await indexer.attempt('show', 'anything')).out).toMatch(
    /^Nothing matches.* alt.binaries.sample has not been scanned yet/,
  );
  await indexer.work('scan');
  await indexer.text('rules:block', '--poster', 'spam@example.net');
  await indexer.rows(`insert into rule_sets (version, rules) values (1, '{"droppedClasses": [3]}')`);

  const { subject: oldest } = (await indexer.json('show', 1)).release;
  const hurried = await indexer.attempt('show', oldest, '--max-seconds', '1e-9');
  expect(hurried).toMatchObject({ code: 1, out: expect.stringContaining('newest 250 releases, down to id 11') });
  expect((await indexer.json('show', oldest)).release.id).toBe(1);
  expect(await indexer.text('show', 'yEnc')).toContain('There may be more');

  // Once a name has matched, only --max-seconds makes it look for longer. Here a page takes two seconds.
  await indexer.text('rename', 1, 'Found By Hand');
  await indexer.work('settle', 'name');
  let clock = performance.now();
  const slow = vi.spyOn(performance, 'now').mockImplementation(() => (clock += 2000));
  onTestFinished(() => slow.mockRestore());
  const reach = async (...words) => (await indexer.json('show', 'found by hand', ...words)).search.stopped;
  expect([await reach(), await reach('--max-seconds', 9999)]).toEqual(['time', 'end']);
  slow.mockRestore();
  expect((await indexer.attempt('show', '<gone@example.net>')).out).toMatch(
    /every release \(260\).*Unnamed.*Dropped.*Blocked/s,
  );
});

test('a part that a repost has is not said to be lacking', async () => {
  const [first, again] = [0, 60].map((minutes) => post([file(`${ALDER}.mkv`, 90_000)], { at: at(minutes) }));
  const { indexer } = await setUp([...first!.toSpliced(1, 1), ...again!.toSpliced(3, 1)]);
  await indexer.work();
  const { release } = await indexer.json('show', 1);
  expect(release).toMatchObject({ hidden: null, files: [{ missing: [] }] });
});

test('a name that is in no subject is found, by its words or a part of it', async () => {
  const { indexer } = await setUp(post(renamedFiles(BIRCH), { at: at(0) }));
  await indexer.work();
  for (const text of ['lane birch', 'irch.La']) expect((await indexer.json('show', text)).release.name).toBe(BIRCH);
});

test('a release says where it came from, what is inside and how its last check went, but not its password', async () => {
  const { indexer } = await setUp(post(plainFiles(ALDER), { at: at(0) }));
  await indexer.work();
  await indexer.rows(`insert into claims (release_id, source, evidence) values (1, 'spot', 'a@b')`);
  await indexer.text('edit', 1, '--password', 'sesame');
  await indexer.rows(`delete from checks`);
  await indexer.rows(`insert into checks (release_id, checked_at, asked, missing) values (1, now(), 12, 1)`);
  const text = await indexer.text('show', 1);
  expect(text).toMatch(
    /comes with a password.*Checked .*1 of 12 sampled articles missing.*scanned headers, and a spot/s,
  );
  expect(text).toMatch(/By hand +password\n\nNames +subject, .*listing.* Alder\S+ +used\n\n/);
  expect(text).toMatch(/Inside .*\(rar\):\n +Alder\S+mkv +135 kB/s);
  expect(text + (await indexer.text('show', 1, '--json'))).not.toContain('sesame');
});

test('a shred that is in no release leads to its stretch, which cannot be edited', async () => {
  const shreds = postShreds([file(hex(1), 600_000)], { at: at(0) });
  const { indexer } = await setUp(shreds);
  await indexer.work();
  const { out } = await indexer.attempt('show', shreds[15]!.messageId);
  expect(out).toMatch(/it is a shred.*A stretch of 30 shreds: it was dropped.*indexer show 1/s);
  expect(await indexer.text('show', 1)).toMatch(
    /^\(shreds\) +1\nNot listed: it is no upload(?!.*(?:Files|rename|· shreds))/s,
  );
  for (const words of [
    ['edit', 1, '--list'],
    ['edit', 1, '--delete'],
    ['rename', 1, 'Mine'],
  ]) {
    expect(await indexer.attempt(...words)).toMatchObject({
      code: 2,
      err: expect.stringContaining('stretch of shreds'),
    });
  }
});
