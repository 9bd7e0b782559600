import { chmodSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Indexer, scratch, setUp } from '../support/indexer.ts';
import { deflate, on, ON_CONNECT, requireLogin, say, startServer, TEST_CERTIFICATE, tls } from '../support/server.ts';

const PASSWORD = 'tulip-anvil';
const withLogin = (url: string) => url.replace('//', `//me:${PASSWORD}@`);

test('a working set-up passes, with warnings for a password in the open and a size without a unit', async () => {
  const { indexer, server } = await setUp([], { traits: deflate });
  Object.assign(indexer.environment, { NNTP_URL: withLogin(server.url), NNTP_DAILY_BYTES: '50' });
  const text = await indexer.text('doctor');
  expect(text).toMatch(/✓ Store .*up to date/);
  expect(text).toMatch(/! Password .*nntps:/);
  expect(text).toMatch(/✓ Provider .*no TLS · logged in · headers compressed \(COMPRESS DEFLATE\)/);
  expect(text).toMatch(/! Settings +NNTP_DAILY_BYTES is only 50 B/);
  expect(text).toMatch(/✓ Groups +1 group/);
  expect(text).not.toContain(PASSWORD);
});

test('with nothing set up, it says what to do and creates nothing', async () => {
  const home = scratch();
  const { code, out } = await new Indexer({ INDEXER_HOME: home }).attempt('doctor', '--quiet');
  expect(code).toBe(1);
  expect(out).toMatch(/✗ Store .*indexer groups:add.*\n✗ Provider +NNTP_URL is not set.*\n. yEnc/);
  expect(readdirSync(home)).toEqual([]);
});

test('a misspelt setting and a corpus folder that cannot be made are pointed out', async () => {
  const home = scratch();
  writeFileSync(
    join(home, 'indexer.env'),
    'NNTP_CONECTIONS=4\nINDEXER_HOME=/srv\nNNTP_PASSWORD=x\nCORPUS_DIR=indexer.env/corpus',
  );
  const { out } = await new Indexer({ INDEXER_HOME: home }).attempt('doctor');
  expect(out.match(/\w+(?= has no effect.*spelling)/g)).toEqual(['NNTP_CONECTIONS']);
  expect(out).toMatch(/INDEXER_HOME has no effect.*set it in the environment/);
  expect(out).toMatch(/✗ Corpus .*CORPUS_DIR/);
});

test('a wrong setting is reported, without the password', async () => {
  const { code, out } = await new Indexer({ INDEXER_HOME: scratch(), NNTP_URL: `http://me:${PASSWORD}@` }).attempt(
    'doctor',
  );
  expect(code).toBe(2);
  expect(out).toMatch(/✗ Settings +NNTP_URL/);
  expect(out).not.toContain(PASSWORD);
});

test('without a store it still tries the provider, and minds who can read the settings', async () => {
  const [home, server] = [scratch(), await startServer([tls])];
  const path = join(home, 'indexer.env');
  writeFileSync(path, `NNTP_URL=${withLogin(server.url).replace('nntp:', 'nntps:')}\nDATABASE_URL=nonsense`);
  const indexer = new Indexer({ INDEXER_HOME: home });
  chmodSync(path, 0o644);
  expect((await indexer.attempt('doctor')).out).toMatch(
    /! Settings .*chmod 600.*\n✗ Store +DATABASE_URL.*\n✗ Provider .*certificate/,
  );

  chmodSync(path, 0o600);
  const { out } = await indexer.spawn(['doctor'], { NODE_EXTRA_CA_CERTS: TEST_CERTIFICATE }).ended;
  expect(out).toMatch(/✓ Settings.*\n.*\n✓ Provider .*TLS, certificate verified · logged in/);
});

test('a server that refuses service, a group that it lacks and a full disk are failures', async () => {
  const { indexer } = await setUp([], { settings: { CORPUS_DIR: scratch(), MIN_FREE_BYTES: '1e9TB' } });
  await indexer.rows(`insert into newsgroups (name, active) values ('alt.binaries.gone', true)`);
  expect((await indexer.attempt('doctor')).out).toMatch(/✗ Disk .*MIN_FREE_BYTES.*✗ Groups .*alt.binaries.gone/s);
  indexer.environment.NNTP_URL = (await startServer([on(ON_CONNECT, say('502 account expired'))])).url;
  expect((await indexer.attempt('doctor')).out).toMatch(/✗ Provider .*account expired/);
});

test('it tries a login that the jobs are resting, and ends the rest only on success', async () => {
  let gate = requireLogin('me', 'another');
  const { indexer } = await setUp();
  const server = await startServer([(exchange, next) => gate(exchange, next)]);
  indexer.environment.NNTP_URL = withLogin(server.url);
  await indexer.attempt('scan');

  const logins = server.stats.logins;
  expect((await indexer.attempt('doctor')).out).toMatch(/✗ Provider .*refused the login/);
  expect(server.stats.logins).toBe(logins + 1);
  gate = requireLogin('me', PASSWORD);
  expect((await indexer.attempt('scan')).err).toContain('not tried again');
  await indexer.text('doctor');
  expect((await indexer.attempt('scan')).code).toBe(0);
});
