import { recall, remember } from '../db/memos.ts';
import { transact } from '../db/transaction.ts';
import { lockSound } from '../headers/known.ts';
import type { Job } from '../jobs/job.ts';
import { idOf } from '../lists.ts';
import { packageVersion } from '../package.ts';
import { rekey } from '../releases/release.ts';

const MEMO = 'keys made by';
/** The uploads that a scan was in the middle of are among this many of the latest releases. `readable` does the rest. */
const LATEST_RELEASES = 20_000;
const BATCH_SIZE = 1000;

/** The first scan after an upgrade renews the latest keys, since the subject parser may have changed. */
export async function renewKeys({ db }: Job): Promise<void> {
  const version = packageVersion();
  if ((await recall<string>(db, MEMO)) === version) return;
  const ids = (await db.selectFrom('releases').select('id').orderBy('id', 'desc').limit(LATEST_RELEASES).execute()).map(
    idOf,
  );
  while (ids.length > 0) {
    const some = ids.splice(0, BATCH_SIZE);
    await transact(db, async (trx) =>
      rekey(
        trx,
        (await lockSound(trx, some)).flatMap(({ members }) => members),
      ),
    );
  }
  await remember(db, MEMO, version);
}
