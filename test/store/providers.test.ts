import { expect, test } from 'vitest';
import { articlesOf, episodes, listed, whole } from '../support/feeds.ts';
import { setUp } from '../support/indexer.ts';
import { BODY, on, requireLogin, say, stall, startServer, type Trait } from '../support/server.ts';

const ARTICLES = /^(?:BODY|STAT|HEAD)/;
const LOST = on(ARTICLES, say('430 no such article'));

async function twoProviders(first: Trait[], second: Trait[], settings = {}) {
  const uploads = episodes(3, ['hidden']);
  const further = await startServer(second, { firstNumber: 5000 });
  further.add(articlesOf(uploads));
  const { indexer, server } = await setUp(articlesOf(uploads), {
    traits: first,
    settings: { NNTP_URL_2: further.url.replace('//', '//ann:secret@'), NNTP_TIMEOUT_SECONDS: '2', ...settings },
  });
  return { indexer, server, further, uploads };
}

test('a further provider is not troubled while the first has everything', async () => {
  const { indexer, further, uploads } = await twoProviders([], []);
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole(uploads));
  expect(further.stats.peakConnections).toBe(0);
});

test('it fills in the bodies and STATs that the first lacks, within limits of its own', async () => {
  const { indexer, further, uploads } = await twoProviders([LOST], [], { NNTP_CONNECTIONS_2: '2' });
  expect(await indexer.attempt('run', '--until-idle')).toMatchObject({
    code: 0,
    err: expect.stringMatching(/^.*lacks the articles.*NNTP_URL$/),
  });
  expect(await listed(indexer)).toEqual(whole(uploads));
  expect(further.stats.peakConnections).toBe(2);
  expect(await indexer.count('provider_usage where provider = 2 and bytes > 10000')).toBeGreaterThan(0);
});

test('it is asked for an article that the first cannot answer for', async () => {
  const { indexer, uploads } = await twoProviders([on(BODY, say('501 syntax error'))], []);
  await indexer.work();
  expect(await listed(indexer)).toEqual(whole(uploads));
});

test("the first one's outage fails the run, and does not stop the other", async () => {
  const { indexer, uploads } = await twoProviders([on(BODY, say('482 download quota exceeded'))], []);
  expect(await indexer.attempt('run')).toMatchObject({ code: 1, err: expect.stringMatching(/^.*quota.*NNTP_URL .*$/) });
  await indexer.work('name');
  await indexer.attempt('run');
  expect(await listed(indexer)).toEqual(whole(uploads));
});

test.each([
  ['refuses the login', [requireLogin('ann', 'other')], {}, /^.*NNTP_PASSWORD_2.*$/],
  ['is out of allowance', [], { NNTP_DAILY_BYTES_2: '0' }, /^$/],
])('one that %s proves nothing, and is told of once', async (_, traits, settings, line) => {
  let isLost = false;
  const { indexer, uploads } = await twoProviders(
    [on(/^STAT/, (exchange, next) => (isLost ? LOST(exchange, next) : next()))],
    traits,
    settings,
  );
  await indexer.work();
  isLost = true;
  const { id } = (await indexer.nzbs())[0]!;
  expect(await indexer.attempt('check', id)).toMatchObject({
    code: 0,
    out: expect.stringContaining('not judged'),
    err: expect.stringMatching(line),
  });
  await indexer.text('check', id);
  expect(await listed(indexer)).toEqual(whole(uploads));
});

test('one that has lost everything gets one line, and hides nothing that the first has', async () => {
  const gone = new Set<string>();
  const takedown = on(/^STAT/, (exchange, next) =>
    gone.has(exchange.command.slice(6, -1)) ? LOST(exchange, next) : next(),
  );
  const { indexer, uploads } = await twoProviders([takedown], [LOST]);
  await indexer.work();
  for (const { messageId } of uploads[0]!.articles) gone.add(messageId);
  const { id } = (await indexer.nzbs())[0]!;
  expect(await indexer.attempt('check', id)).toMatchObject({
    code: 0,
    err: expect.stringMatching(/^.*lacks the articles.*NNTP_URL_2$/),
  });
  await indexer.text('check', id);
  expect(await listed(indexer)).toEqual(whole(uploads.slice(1)));
});

test('a silent server is given up after NNTP_TIMEOUT_SECONDS, twice over', async () => {
  const { indexer } = await setUp([], { settings: { NNTP_TIMEOUT_SECONDS: '1' } });
  indexer.environment.NNTP_URL = (await startServer([stall])).url;
  expect(await indexer.attempt('scan')).toMatchObject({
    code: 1,
    err: expect.stringMatching(/^.*stopped answering.*$/),
  });
}, 15_000);

test('under --quiet an outage is told of once, and again after it has ended', async () => {
  let isDown = false;
  const { indexer } = await setUp([], {
    traits: [on(/^GROUP/, (_, next) => (isDown ? '502 quota used up\r\n' : next()))],
  });
  const runs = [];
  for (isDown of [true, true, false, true]) runs.push(await indexer.attempt('run', '--quiet'));
  expect(runs.map(({ code, err }) => [code, err !== ''])).toEqual([
    [1, true],
    [1, false],
    [0, false],
    [1, true],
  ]);
});

test('a login that is refused during an outage is told of too, once', async () => {
  const { indexer } = await setUp();
  const [down, refusing] = [
    await startServer([on(/^GROUP/, say('502 quota used up'))]),
    await startServer([requireLogin('ann', 'other')]),
  ];
  const told = [];
  for (const { url } of [down, refusing, refusing]) {
    indexer.environment.NNTP_URL = url.replace('//', '//ann:secret@');
    told.push((await indexer.attempt('scan', '--quiet')).err !== '');
  }
  expect(told).toEqual([true, true, false]);
});

test('`doctor` checks each provider', async () => {
  const { indexer } = await twoProviders([], [requireLogin('ann', 'other')]);
  const { code, out } = await indexer.attempt('doctor');
  expect(code).toBe(1);
  expect(out).toMatch(/✓ Provider[^]*✗ Provider.*NNTP_PASSWORD_2/);
  expect(out).not.toContain('secret');
});
