import { expect, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { idsOf, setUp } from '../support/indexer.ts';
import { at, plainFiles, renamedFiles, scatter } from '../support/uploads.ts';

test('readable, hidden and scattered uploads all come out whole and named', async () => {
  const plain = post(plainFiles('Alder.Creek.S01E01.720p-OWL'), { at: at(0), from: 'a@example.net' });
  const hidden = post(renamedFiles('Birch.Lane.2019.1080p-OWL'), { at: at(30), from: 'b@example.net' });
  const scattered = post(scatter(renamedFiles('Cedar.Point.2020.720p-OWL')), { at: at(60), counter: false });
  const { indexer } = await setUp([...plain, ...hidden, ...scattered]);
  await indexer.work();
  expect(await indexer.nzbs()).toMatchObject([
    { name: 'Alder.Creek.S01E01.720p-OWL', ids: idsOf(plain) },
    { name: 'Birch.Lane.2019.1080p-OWL', ids: idsOf(hidden) },
    { name: 'Cedar.Point.2020.720p-OWL', ids: idsOf(scattered) },
  ]);
});
