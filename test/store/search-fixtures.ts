import { post } from '../../lib/demo/posting.ts';
import { refreshReleases } from '../../lib/derive/refresh.ts';
import { inBatch } from '../../lib/learning/batch.ts';
import { releaseIdOf } from '../../lib/lists.ts';
import { saveClaims } from '../../lib/releases/claims.ts';
import { loadSettings } from '../../lib/settings.ts';
import { type Indexer, setUp } from '../support/indexer.ts';
import { at, file } from '../support/uploads.ts';

/** Stores the same sort of claim about each release, as `rename` and `edit` do, but with any text at all. */
export async function claim({ store, environment }: Indexer, claims: object[], source = 'operator') {
  const rows = claims.map((said) => ({ source, evidence: '', ...said })) as Parameters<typeof saveClaims>[1];
  await inBatch({ db: store!.db, settings: loadSettings(environment) }, async (batch) => {
    await saveClaims(batch.trx, rows);
    await refreshReleases(batch, rows.map(releaseIdOf));
  });
}

export const giveNames = (indexer: Indexer, names: [id: number, name: string][]) =>
  claim(
    indexer,
    names.map(([release_id, name]) => ({ release_id, name })),
  );

export async function found(indexer: Indexer, ...argv: (string | number)[]) {
  return (await indexer.json('search', ...argv)).releases.map(({ name }) => name);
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
