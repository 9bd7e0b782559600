import { inBatch } from '../../lib/batch/batch.ts';
import { refreshReleases } from '../../lib/catalog/refresh.ts';
import { updateRows } from '../../lib/db/bulk.ts';
import { post } from '../../lib/demo/posting.ts';
import { loadSettings } from '../../lib/settings.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { at, file } from '../support/uploads.ts';

/** Names releases as `rename` does, but with any text at all. */
export async function giveNames({ store, environment }: Indexer, names: [id: number, name: string][]) {
  await inBatch({ db: store!.db, settings: loadSettings(environment) }, async (batch) => {
    const rows = names.map(([id, given_name]) => ({ id, given_name }));
    await updateRows(batch.trx, 'releases', 'id', rows);
    await refreshReleases(
      batch,
      rows.map(({ id }) => id),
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
