import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../lib/db/store.ts';
import { transact } from '../../lib/db/transaction.ts';
import { loadSettings } from '../../lib/settings.ts';
import { emptyDatabase, ENGINE } from '../support/stores.ts';

test.runIf(ENGINE === 'embedded')(
  'a reader is answered by the process that has the store, between its transactions',
  async () => {
    const { environment, remove } = await emptyDatabase();
    const settings = loadSettings(environment);
    const [host, guest] = [
      await connect(settings, { mayCreate: true }),
      await connect(settings, { mayCreate: false, work: 'reading' }),
    ];
    onTestFinished(() => Promise.all([host.engine.close(), guest.engine.close()]).then(remove));
    const rows = async (db, text: string) => (await sql.raw(text).execute(db)).rows;
    // A temporary table would not outlast a handing over.
    await host.engine.script(
      `create temporary table notes as select '\\x01'::bytea as data, 2::bigint as size, to_timestamp(0) as at`,
    );
    expect(await rows(guest.db, 'select * from notes')).toEqual([{ data: Buffer.from([1]), size: 2, at: new Date(0) }]);

    let read;
    await transact(host.db, async (trx) => {
      await rows(trx, 'update notes set size = 3');
      read = rows(guest.db, 'select size from notes');
      await new Promise((resolve) => setTimeout(resolve, 50));
      await rows(trx, 'update notes set size = 4');
    });
    expect(await read).toEqual([{ size: 4 }]);

    // What a guest leaves open is not the host's.
    const session = await guest.engine.session();
    await session.query('begin', []);
    await expect(session.query('select 1 / 0', [])).rejects.toMatchObject({ code: '22012' });
    await session.release();
    expect(await rows(host.db, 'select size from notes')).toEqual([{ size: 4 }]);

    await host.engine.close();
    expect(await rows(guest.db, 'select 1 as one')).toEqual([{ one: 1 }]);
  },
);
