import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadSettings } from '../lib/settings.ts';

function withFile(contents: string | Buffer, environment = {}) {
  const home = mkdtempSync(join(tmpdir(), 'indexer-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, 'indexer.env'), contents);
  return loadSettings({ INDEXER_HOME: home, HOME: '/home/user', NNTP_URL: 'nntp://127.0.0.1', ...environment });
}

test.each([
  'NNTP_CONNECTIONS=4\nAPI_KEY=a#b=c\n',
  'NNTP_CONNECTIONS=4\r\nAPI_KEY=a#b=c\r\n',
  '\ufeffNNTP_CONNECTIONS=4\nAPI_KEY=a#b=c',
  `NNTP_CONNECTIONS="4"\nAPI_KEY='a#b=c'`,
  '# Limits\n\n  NNTP_CONNECTIONS = 4  # of 20\nAPI_KEY="a#b=c" # secret\nDATABASE_URL= # none yet',
  'export NNTP_CONNECTIONS=4\nexport api_key=a#b=c',
])('indexer.env as %j', (contents) => {
  expect(withFile(contents)).toMatchObject({ providers: [{ connections: 4 }], apiKey: 'a#b=c', databaseUrl: null });
});

test('the real environment wins, even with an empty value', () => {
  const settings = withFile('NNTP_CONNECTIONS=4\nCORPUS_DIR=corpus', { NNTP_CONNECTIONS: '2', CORPUS_DIR: '' });
  expect(settings).toMatchObject({ providers: [{ connections: 2 }], corpusDir: null });
});

test('a folder does not depend on where cron starts the job', () => {
  for (const home of ['~', '$HOME', '${HOME}'])
    expect(withFile(`CORPUS_DIR=${home}/corpus`).corpusDir).toBe('/home/user/corpus');
  const { home, corpusDir } = withFile('CORPUS_DIR=corpus');
  expect(corpusDir).toBe(join(home, 'corpus'));
});

test.each([
  ['50GB', 50e9],
  ['1.5 gb', 1.5e9],
  ['2GiB', 2 ** 31],
  ['700000', 700_000],
])('the size %s', (text, bytes) => {
  expect(withFile(`NNTP_DAILY_BYTES=${text}`).providers[0]!.dailyBytes).toBe(bytes);
});

test.each([
  ['\nAPI_KEY= "open', 'Line 2'],
  ['NNTP_CONNECTIONS: 4', 'Line 1'],
  ['NNTP_CONNECTIONS=0', 'NNTP_CONNECTIONS'],
  ['NNTP_DAILY_BYTES=1,5GB', 'NNTP_DAILY_BYTES'],
  ['NNTP_TIMEOUT_SECONDS=3000000', 'NNTP_TIMEOUT_SECONDS'],
  ['PENDING_SHARE=50%', 'PENDING_SHARE'],
  ['NNTP_URL_3=news.example.net', 'NNTP_URL_3 is not'],
  ['NNTP_CONNECTIONS_2=0', 'NNTP_CONNECTIONS_2'],
  ['SPOTNET_ADULT=maybe', 'yes or no'],
  ['PENDING_FINISHED_DAYS=1', 'PENDING_FINISHED_DAYS'],
  [Buffer.from('\ufeffAPI_KEY=a', 'utf16le'), 'UTF-8'],
])('%j is refused, naming %s', (contents, words) => {
  expect(() => withFile(contents)).toThrow(words);
});

test('each further provider has settings of its own, and fills in for a first', () => {
  const file =
    'NNTP_CONNECTIONS=4\nNNTP_URL_3=nntps://ann@other.example.net\nNNTP_PASSWORD_3=x\nNNTP_DAILY_BYTES_3=1GB';
  expect(withFile(file)).toMatchObject({
    unknownNames: [],
    providers: [
      { number: 1, connections: 4, dailyBytes: 50e9, server: { password: null } },
      { number: 3, connections: 8, dailyBytes: 1e9, server: { password: 'x' } },
    ],
  });
  expect(() => withFile(file, { NNTP_URL: '' })).toThrow('NNTP_URL, which is not set');
});

test('each person can have a key', () => {
  expect(withFile('api_key_ann=a\nAPI_KEY_BOB=b', { API_KEY_BOB: '', API_KEY_CY: 'c' }).personalKeys).toEqual({
    ann: 'a',
    cy: 'c',
  });
});
