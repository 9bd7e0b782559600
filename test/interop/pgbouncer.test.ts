import { spawn } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import { episodes, listed, whole } from '../support/feeds.ts';
import { Indexer, scratch } from '../support/indexer.ts';
import { startServer } from '../support/server.ts';
import { emptyDatabase } from '../support/stores.ts';
import { freePort, LOOPBACK, waitForPort } from './programs.ts';

test.runIf(process.env.TEST_DATABASE_URL)('jobs work through PgBouncer in session mode, as it comes', async () => {
  const { environment, remove } = await emptyDatabase('postgres');
  const [url, folder, port] = [new URL(environment.DATABASE_URL!), scratch(), await freePort()];
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, 'users'), `"${url.username}" "${url.password}"\n`);
  const pooler = [
    `listen_addr = ${LOOPBACK}`,
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = trust',
    `auth_file = ${folder}/users`,
  ];
  writeFileSync(
    join(folder, 'ini'),
    ['[databases]', `* = host=${url.hostname} port=${url.port}`, '[pgbouncer]', ...pooler].join('\n'),
  );
  const bouncer = spawn('/usr/sbin/pgbouncer', ['--user', 'postgres', join(folder, 'ini')], { stdio: 'ignore' });
  onTestFinished(async () => {
    bouncer.kill('SIGKILL');
    await remove();
  });
  await waitForPort(port);

  const [server, uploads] = [await startServer(), episodes(3)];
  server.add(uploads.flatMap(({ articles }) => articles));
  const indexer = new Indexer({
    ...environment,
    DATABASE_URL: Object.assign(url, { port }).href,
    NNTP_URL: server.url,
  });
  await indexer.text('groups:add', SAMPLE_GROUP, '--since', 'all');
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole(uploads));
});
