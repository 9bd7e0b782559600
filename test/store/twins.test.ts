import { expect, test } from 'vitest';
import { par2Set } from '../../lib/demo/packing.ts';
import { post, type FileToPost } from '../../lib/demo/posting.ts';
import { idsOf, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, randomStem } from '../support/uploads.ts';

const TITLE = 'Fern.Hollow.2017.720p-OWL';
const movie = file(`${TITLE}.mkv`, 30_000);

/** Days apart, so that no rule merges them. */
const onDay = (day: number, files: FileToPost[], label?: string) => post(files, { at: at(day * 24 * 60), label });
const hidden = (day: number) => onDay(day, [{ ...movie, name: randomStem(day) }]);

const twins = (indexer: Indexer) => indexer.rows(`select name from catalog where name_source = 'twin'`);

test.each([
  ['the hashed file came first', onDay(0, [movie]), hidden(3), false],
  ['the described file came first', onDay(0, [...par2Set(TITLE, [movie]), movie]), hidden(3), false],
  ['the hashed file comes later', onDay(6, [movie]), hidden(3), true],
  ['the described file comes later', onDay(6, [...par2Set(TITLE, [movie]), movie]), hidden(3), true],
])('a twin is named where %s', async (_, named, twin, isTwinFirst) => {
  const { indexer, server } = await setUp(isTwinFirst ? twin : named);
  await indexer.work();
  server.add(isTwinFirst ? named : twin);
  await indexer.work();
  expect(await twins(indexer)).toEqual([{ name: TITLE }]);
  expect(new Set((await indexer.nzbs()).map(({ ids }) => ids))).toEqual(new Set([idsOf(named), idsOf(twin)]));
  expect(await indexer.count('pending_classes where climbs = 1 and names = 1')).toBe(1);
});

test('a hash that more than fifty files share names none of them', async () => {
  const lookAlikes = Array.from({ length: 50 }, (_, index) => hidden(3 + index));
  const { indexer } = await setUp([...onDay(0, [movie]), ...lookAlikes.flat()]);
  await indexer.work();
  expect(await indexer.count('file_hashes')).toBe(51);
  expect(await twins(indexer)).toEqual([]);
});

test('the name is withdrawn when the holders stop agreeing', async () => {
  const { indexer, server } = await setUp([...onDay(0, [movie]), ...hidden(3)]);
  await indexer.work();
  expect(await twins(indexer)).toHaveLength(1);
  server.add(onDay(6, [{ ...movie, name: 'Quite.Another.Story.2011.mkv' }]));
  await indexer.work();
  expect(await twins(indexer)).toEqual([]);
  expect((await indexer.nzbs()).map(({ name }) => name)).toEqual([TITLE, 'Quite.Another.Story.2011']);
});

test('a file that starts alike but has another size neither takes the name nor costs the twin its own', async () => {
  const { indexer, server } = await setUp([...onDay(0, [movie]), ...hidden(3)]);
  await indexer.work();
  server.add(onDay(6, [file(randomStem(6), 35_000, movie.name)]));
  await indexer.work('scan', 'settle', 'probe');
  expect((await indexer.json('merge')).notes).toEqual([]);
  expect(await indexer.count('(select distinct hash from file_hashes) as hashes')).toBe(1);
  expect(await twins(indexer)).toEqual([{ name: TITLE }]);
});

test('a catalog release gets an inner name from its twin, and keeps its own', async () => {
  const labelled = onDay(3, [{ ...movie, name: `${randomStem(3)}.mkv` }], 'Evening At The Lake 2019');
  const { indexer } = await setUp([...onDay(0, [movie]), ...labelled]);
  await indexer.work();
  expect(await indexer.rows('select name, inner_name from catalog where release_id = 2')).toEqual([
    { name: 'Evening At The Lake 2019', inner_name: TITLE },
  ]);
});

test('a name found by a probe outranks a twin’s', async () => {
  const own = onDay(3, [{ ...movie, subjectName: randomStem(3), yencName: 'Its.Own.Name.2017.mkv' }]);
  const { indexer } = await setUp([...onDay(0, [movie]), ...own]);
  await indexer.work();
  expect((await indexer.nzbs()).map(({ name }) => name)).toEqual([TITLE, 'Its.Own.Name.2017']);
});

test('a file that is not a release’s largest lends it no name', async () => {
  const larger = onDay(3, [{ ...movie, name: hex(1) }, file(hex(2), 90_000)], randomStem(3));
  const { indexer } = await setUp([...onDay(0, [movie]), ...larger]);
  await indexer.work();
  expect(await indexer.count('file_hashes where size = 30000')).toBe(2);
  expect(await twins(indexer)).toEqual([]);
});

test('a doubtful label is not lent', async () => {
  const { indexer } = await setUp([...onDay(0, [{ ...movie, name: `${randomStem(0)}.mkv` }], 'Skipper'), ...hidden(3)]);
  await indexer.work();
  expect(await indexer.count('file_hashes')).toBe(2);
  expect(await twins(indexer)).toEqual([]);
});

test('one file of a larger upload does not take its name', async () => {
  const files = [movie, file(`${TITLE}.extra.mkv`, 29_000)];
  const { indexer } = await setUp([...onDay(0, [...par2Set(TITLE, files), ...files], TITLE), ...hidden(3)]);
  await indexer.work();
  expect(await indexer.count('par2_files join file_hashes using (hash, size) where release_id = 2')).toBe(1);
  expect(await twins(indexer)).toEqual([]);
});

test('a twin is still found once the named release’s set is pruned', async () => {
  const { indexer, server } = await setUp(onDay(0, [...par2Set(TITLE, [movie]), movie]));
  await indexer.work();
  await indexer.age(8);
  await indexer.work('prune');
  expect(await indexer.count('par2_files')).toBe(0);
  server.add(hidden(9));
  await indexer.work();
  expect(await twins(indexer)).toEqual([{ name: TITLE }]);
});

test('a twin keeps its name when the hash that it came by is pruned', async () => {
  const { indexer } = await setUp([...onDay(0, [movie]), ...hidden(3)]);
  await indexer.work();
  await indexer.rows('delete from file_hashes where release_id = 1');
  await indexer.rows(`insert into tasks (task, release_id) values ('twin', 2)`);
  await indexer.work('merge');
  expect(await twins(indexer)).toEqual([{ name: TITLE }]);
});

test('a twin’s name is not lent on, so it does not contradict a new name of its lender', async () => {
  const { indexer } = await setUp([...onDay(0, [movie]), ...hidden(3), ...hidden(6)]);
  await indexer.work();
  await indexer.text('rename', 1, 'Fern.Hollow.Restored.2017');
  expect((await indexer.json('merge')).counts).toEqual({ 'twins named': 2 });
  expect(await twins(indexer)).toEqual([{ name: 'Fern.Hollow.Restored.2017' }, { name: 'Fern.Hollow.Restored.2017' }]);
});

test('a name stands with its own hash, whatever the release’s other files are found in', async () => {
  const small = file('Short.Intro.2001.mkv', 9000);
  const both = onDay(
    3,
    [
      { ...movie, name: hex(1) },
      { ...small, name: hex(2) },
    ],
    randomStem(3),
  );
  const { indexer, server } = await setUp([...onDay(0, [movie]), ...both]);
  await indexer.work();
  server.add(onDay(6, [small]));
  await indexer.work('scan', 'settle', 'probe');
  expect(await indexer.count('file_hashes where size = 9000')).toBe(2);
  expect((await indexer.json('merge')).notes).toEqual([]);
  expect(await twins(indexer)).toEqual([{ name: TITLE }]);
});

test('a twin loses a name that the operator has rejected for its lender', async () => {
  const { indexer } = await setUp([...onDay(0, [movie]), ...hidden(3)]);
  await indexer.work();
  await indexer.text('rename', 1, '--reject');
  await indexer.work();
  expect(await twins(indexer)).toEqual([]);
});

test('a par2 file that was posted alone names a whole file, but not one piece of several', async () => {
  const pieces = [1, 2, 3].map((n) => file(`Birch.Lane.2019.720p-OWL.7z.00${n}`));
  const sets = [onDay(0, par2Set(hex(1), [movie])), onDay(0, par2Set(hex(2), pieces))];
  const { indexer } = await setUp([...sets.flat(), ...hidden(3), ...onDay(6, [{ ...pieces[1]!, name: hex(3) }])]);
  await indexer.work();
  expect(await twins(indexer)).toEqual([{ name: TITLE }]);
});
