import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { PACKAGE_ROOT } from '../../lib/package.ts';
import { ENTRY_POINT, Indexer, scratch } from '../support/indexer.ts';
import { on, OVERVIEW, startServer, type Trait } from '../support/server.ts';
import { emptyDatabase, ENGINE } from '../support/stores.ts';
import { at, renamedFiles } from '../support/uploads.ts';

const CRONTAB = readFileSync(join(PACKAGE_ROOT, 'crontab.example'), 'utf8');
const PATH = /^PATH=(.*)$/m.exec(CRONTAB)![1];
/** Every command, commented out or not, with or without a schedule. */
const COMMANDS = [...CRONTAB.matchAll(/^#? *(?:[\d*/,-]+ +){0,5}(indexer .*)$/gm)].map(([, command]) => command!);
const [ONE_LINE, ...OTHERS] = COMMANDS as [string, ...string[]];
const WITH_EITHER = OTHERS.filter((command) => /^indexer (?:status|db:dump) /.test(command));

/** A user's account with the program installed, and settings nowhere but in indexer.env. */
async function account(traits: Trait[] = []) {
  const [home, server, { environment, remove }] = [scratch(), await startServer(traits), await emptyDatabase()];
  onTestFinished(remove);
  const { INDEXER_HOME: folder, ...settings } = { ...environment, NNTP_URL: server.url } as Record<string, string>;
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(folder!, 'indexer.env'), lines.join(''));
  const defaultFolder = join(home, '.local/share/indexer');
  mkdirSync(dirname(defaultFolder), { recursive: true });
  symlinkSync(folder!, defaultFolder);
  writeFileSync(join(home, 'indexer'), `#!/bin/sh\nexec "${process.execPath}" "${ENTRY_POINT}" "$@"\n`, {
    mode: 0o755,
  });

  const indexer = new Indexer({ HOME: home });
  await indexer.text('groups:add', SAMPLE_GROUP, '--since', 'all');
  server.add(post(renamedFiles('Birch.Lane.2019.1080p-OWL'), { at: at(0) }));

  async function cron(command: string) {
    const env = { HOME: home, LOGNAME: 'news', SHELL: '/bin/sh', PATH: `${home}:${PATH}` };
    const shell = spawn('/bin/sh', ['-c', command], { env, cwd: home });
    let mail = '';
    for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (data) => (mail += data));
    const [code] = await once(shell, 'close');
    return { command, code, mail };
  }
  return { home, indexer, cron };
}

test('the one line indexes, and neither a run that finds it still going nor the check or backup sends mail', async () => {
  let overlapping;
  const overlap: Trait = async (_, next) => {
    overlapping = await cron(ONE_LINE);
    return next();
  };
  const { home, indexer, cron } = await account([on(OVERVIEW, overlap, 1)]);
  expect(await cron(ONE_LINE)).toMatchObject({ code: 0, mail: '' });
  expect(overlapping).toMatchObject({ code: 75, mail: '' });
  expect(await indexer.nzbs()).toHaveLength(1);
  for (const command of WITH_EITHER) expect(await cron(command)).toEqual({ command, code: 0, mail: '' });
  expect(existsSync(join(home, 'indexer-backup.gz'))).toBe(true);
});

test.runIf(ENGINE === 'postgres')('the lines for a PostgreSQL host run without a mail, and index too', async () => {
  const { indexer, cron } = await account();
  // Cron would read a percent sign as a line break.
  expect(COMMANDS.join()).not.toContain('%');
  for (const command of OTHERS) expect(await cron(command)).toEqual({ command, code: 0, mail: '' });
  expect(await indexer.nzbs()).toHaveLength(1);
});
