import { post } from '../../lib/demo/posting.ts';
import { refreshReleases } from '../../lib/derive/refresh.ts';
import { inBatch } from '../../lib/learning/batch.ts';
import { saveClaims } from '../../lib/releases/claims.ts';
import { loadSettings } from '../../lib/settings.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { at, file } from '../support/uploads.ts';

/** Names releases as `rename` does, but with any text at all. */
export async function giveNames({ store, environment }: Indexer, names: [id: number, name: string][]) {
  await inBatch({ db: store!.db, settings: loadSettings(environment) }, async (batch) => {
    await saveClaims(
      batch.trx,
      names.map(([release_id, name]) => ({ release_id, source: 'operator', evidence: '', name })),
    );
    await refreshReleases(
      batch,
      names.map(([id]) => id),
    );
  });
}

/** An indexer that lists a one-file release under each name. `ids` are in the order of the names. */
export async function listing(names: string[]) {
  const uploads = names.flatMap((_, index) => post([file(`Sample.Upload.${index}.Reel.mkv`, 100)], { at: at(index) }));
  const { indexer, server } = await setUp(uploads);
  await indexer.work('scan', 'settle');
  const ids = (await indexer.rows('select id from releases order by first_posted')).map(({ id }) => id as number);
  await giveNames(
    indexer,
    names.map((name, index) => [ids[index]!, name]),
  );
  return { indexer, server, ids };
}
