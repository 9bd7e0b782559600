import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadSettings } from '../lib/settings.ts';

function withFile(contents: string | Buffer, environment = {}) {
  const home = mkdtempSync(join(tmpdir(), 'indexer-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, 'indexer.env'), contents);
  return loadSettings({ INDEXER_HOME: home, HOME: '/home/user', ...environment });
}

test.each([
  'NNTP_CONNECTIONS=4\nAPI_KEY=a#b=c\n',
  'NNTP_CONNECTIONS=4\r\nAPI_KEY=a#b=c\r\n',
  '\ufeffNNTP_CONNECTIONS=4\nAPI_KEY=a#b=c',
  `NNTP_CONNECTIONS="4"\nAPI_KEY='a#b=c'`,
  '# Limits\n\n  NNTP_CONNECTIONS = 4  # of 20\nAPI_KEY="a#b=c" # secret\nDATABASE_URL= # none yet',
  'export NNTP_CONNECTIONS=4\nexport api_key=a#b=c',
])('indexer.env as %j', (contents) => {
  expect(withFile(contents)).toMatchObject({ connections: 4, apiKey: 'a#b=c', databaseUrl: null });
});

test('the real environment wins, even with an empty value', () => {
  const settings = withFile('NNTP_CONNECTIONS=4\nCORPUS_DIR=corpus', { NNTP_CONNECTIONS: '2', CORPUS_DIR: '' });
  expect(settings).toMatchObject({ connections: 2, corpusDir: null });
});

test('a folder does not depend on where cron starts the job', () => {
  expect(withFile('CORPUS_DIR=~/corpus').corpusDir).toBe('/home/user/corpus');
  const { home, corpusDir } = withFile('CORPUS_DIR=corpus');
  expect(corpusDir).toBe(join(home, 'corpus'));
});

test.each([
  ['50GB', 50e9],
  ['1.5 gb', 1.5e9],
  ['2GiB', 2 ** 31],
  ['700000', 700_000],
])('the size %s', (text, bytes) => {
  expect(withFile(`NNTP_DAILY_BYTES=${text}`).dailyBytes).toBe(bytes);
});

test.each([
  ['\nAPI_KEY= "open', 'Line 2'],
  ['NNTP_CONNECTIONS: 4', 'Line 1'],
  ['NNTP_CONNECTIONS=0', 'NNTP_CONNECTIONS'],
  ['NNTP_DAILY_BYTES=1,5GB', 'NNTP_DAILY_BYTES'],
  ['PENDING_SHARE=50%', 'PENDING_SHARE'],
  ['PENDING_FINISHED_DAYS=1', 'PENDING_FINISHED_DAYS'],
  [Buffer.from('\ufeffAPI_KEY=a', 'utf16le'), 'UTF-8'],
])('%j is refused, naming %s', (contents, words) => {
  expect(() => withFile(contents)).toThrow(words);
});
