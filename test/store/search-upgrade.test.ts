import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../lib/db/store.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { loadSettings } from '../../lib/settings.ts';
import { TERMS_VERSION } from '../../lib/titles/search-terms.ts';
import { Indexer } from '../support/indexer.ts';
import { emptyDatabase } from '../support/stores.ts';
import { found } from './search-fixtures.ts';

const LISTED_TERMS = `select release_id, feed_at, case when hidden is null then '' else '-' end || unnest(case when new_terms is null then array['?' || hidden] else terms end) from catalog`;
const INDEXED_TERMS = 'select release_id, since, term from search_terms';

test('what older rules indexed is found before, during and after `readable`, which leaves nothing of it', async () => {
  const { environment, remove } = await emptyDatabase();
  const store = await connect(loadSettings(environment), { mayCreate: true });
  onTestFinished(() => store.engine.close().then(remove));
  const indexer = new Indexer(environment, store);
  await indexer.text('db:restore', join(PACKAGE_ROOT, 'test/fixtures/format-1/store.dump.gz'));
  const { releases } = await indexer.json('search', '--limit', 1000);
  expect(releases.length).toBeGreaterThan(2);

  async function expectAllFound() {
    for (const { name, groups, poster } of releases.slice(0, 5)) {
      expect(await found(indexer, name, '--group', groups[0], '--poster', poster, '--hidden')).toContain(name);
    }
    for (const [a, b] of [
      [LISTED_TERMS, INDEXED_TERMS],
      [INDEXED_TERMS, LISTED_TERMS],
    ])
      expect(await indexer.rows(`${a} except ${b}`)).toEqual([]);
  }
  await expectAllFound();
  expect(await indexer.count(`catalog where terms_version = ${TERMS_VERSION}`)).toBe(0);

  const [{ id }] = releases;
  await indexer.rows(`update catalog set terms = terms || '{outdated}' where release_id = ${id}`);
  await indexer.rows(
    `insert into search_terms select release_id, feed_at, 'outdated' from catalog where release_id = ${id}`,
  );
  await indexer.text('readable', '--limit', 2);
  await expectAllFound();
  await indexer.work('readable');
  await expectAllFound();
  expect(await indexer.count(`catalog where terms_version <> ${TERMS_VERSION}`)).toBe(0);
  expect(await found(indexer, 'outdated')).toEqual([]);
});
