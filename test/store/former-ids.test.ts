import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { idsOf, readNzb, scratch, setUp } from '../support/indexer.ts';
import { add, asPosted, nzb } from '../support/nzbs.ts';
import { at, plainFiles } from '../support/uploads.ts';
import { serve } from './newznab-fixtures.ts';

test("an NZB's id still resolves once it has given way to its scanned posts", async () => {
  const posts = post(plainFiles('Alder.Creek.S01E01.720p-OWL', 5), { at: at(0) });
  const { indexer } = await setUp(posts);
  await add(indexer, nzb(asPosted(posts).slice(1)));
  const [{ id }] = await indexer.nzbs('--hidden');
  await indexer.work();
  const [heir] = await indexer.nzbs();
  expect(heir!.id).not.toBe(id);

  const { url } = await serve(indexer, { API_KEY: 'key' });
  const ask = async (kind: string) => (await fetch(new URL(`/api?t=${kind}&id=${id}&apikey=key`, url))).text();
  expect(readNzb(await ask('get')).ids).toEqual(idsOf(posts));
  expect(await ask('details')).toContain(`>${heir!.id}</guid>`);
  expect(await indexer.json('show', id)).toMatchObject({ release: { id: heir!.id } });
  expect(await indexer.text('export', id, '--out', scratch())).toContain(`.${heir!.id}.nzb`);
  expect(await indexer.json('rename', id, 'Alder Creek')).toMatchObject({ id: heir!.id });
  expect(await indexer.json('edit', id, '--hide')).toMatchObject({ id: heir!.id });
});
