import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { menu } from '../commands/menu.ts';
import { describeOutcome } from '../lib/cli/outcome.ts';
import { packageVersion } from '../lib/package.ts';
import { ENTRY_POINT, Indexer, scratch } from './support/indexer.ts';

const indexer = new Indexer({});
const READ_ONLY = ['demo', 'doctor', 'search', 'show', 'groups:list', 'inspect', 'serve'];

test.each(Object.values(menu).flat())('$name has the options that all verbs of its kind have', async ({ name }) => {
  const help = await indexer.text(name, '--help');
  const isJob = [...menu['Index, from cron']!, ...menu['After an upgrade']!].some((verb) => verb.name === name);
  const options = ['--json', '--quiet', ...(isJob ? ['--limit', '--max-seconds', '--until-idle'] : [])];
  for (const option of READ_ONLY.includes(name) ? options : [...options, '--dry-run'])
    expect(help).toContain(`  ${option} `);
});

test.each([
  ['groups', 'groups:add, groups:list, groups:remove'],
  ['dump', 'db:dump'],
  ['scna', 'scan'],
])('`indexer %s` suggests %s', async (word, verbs) => {
  expect(await indexer.attempt(word)).toMatchObject({
    code: 2,
    err: expect.stringContaining(`Did you mean ${verbs}?`),
  });
});

test.each([
  [{ unit: 'stretches', done: 1, counts: { hashes: 1, files: 2 } }, '1 stretch · 1 hash · 2 files'],
  [{ unit: 'releases', done: 3, counts: { settled: 3 } }, '3 releases'],
  [{ unit: 'releases', done: 3, counts: { settled: 2, bytes: 999_999 } }, '3 releases · 2 settled · 1.0 MB'],
])('a job tells of %j as %s', (tally, line) => {
  const outcome = { verb: 'job', stopped: 'idle', reason: null, seconds: 1, notes: [], ...tally } as const;
  expect(describeOutcome(outcome as never, { dryRun: false })).toContain(`  ${line}\n`);
});

describe('compiled code', () => {
  const start = (cache: string) =>
    execFileSync(process.execPath, [ENTRY_POINT, '--version'], { env: { XDG_CACHE_HOME: cache }, encoding: 'utf8' });

  test('is kept for the day, used again, and replaced if it is damaged', () => {
    const cache = scratch();
    const folder = join(cache, 'indexer');
    start(cache);
    const [name] = readdirSync(folder) as [string];
    const { ino } = statSync(join(folder, name));
    start(cache);
    expect(statSync(join(folder, name)).ino).toBe(ino);

    const damaged = readFileSync(join(folder, name)).fill(0, 4096, 8192);
    for (const file of [name, '1-of-another-day']) writeFileSync(join(folder, file), damaged);
    expect(start(cache)).toBe(`${packageVersion()}\n`);
    expect(readdirSync(folder)).toEqual([name]);
    expect(statSync(join(folder, name)).size).toBeGreaterThan(10_000);
    expect(readFileSync(join(folder, name)).equals(damaged)).toBe(false);
  });

  test('is not kept where others may write, nor behind a link', () => {
    const [open, linked, target] = [scratch(), scratch(), scratch()];
    mkdirSync(join(open, 'indexer'));
    chmodSync(join(open, 'indexer'), 0o777);
    symlinkSync(target, join(linked, 'indexer'));
    for (const cache of [open, linked]) {
      start(cache);
      expect(readdirSync(join(cache, 'indexer'))).toEqual([]);
    }
  });

  test('is done without where there is no folder for it', () => {
    expect(start(join(ENTRY_POINT, 'below'))).toBe(`${packageVersion()}\n`);
  });

  test.runIf(process.getuid?.() === 0)("is not kept in another user's folder", () => {
    const cache = scratch();
    chownSync(cache, 12_345, 12_345);
    start(cache);
    expect(readdirSync(cache)).toEqual([]);
  });
});
