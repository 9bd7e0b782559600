import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { serve } from '../store/newznab-fixtures.ts';
import { articlesOf, episodes } from '../support/feeds.ts';
import { idsOf, Indexer, readNzb, scratch, setUp } from '../support/indexer.ts';
import { HOSTILE_NAME, KEY } from '../support/page.ts';
import { at, file, hex, plainFiles } from '../support/uploads.ts';

const [PHONE, DESKTOP] = [
  { width: 360, height: 740 },
  { width: 1280, height: 800 },
];
const UPLOADS = episodes(3);
const FILM = 'Birch.Lane.2019.1080p.BluRay-OWL';

let browser: Browser;
beforeAll(async () => {
  const executablePath = process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('There is no chromium on PATH');
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  browser = await chromium.launch({ executablePath, args });
});
afterAll(() => browser.close());

/** A tab that fails the test if the page breaks its own policy, or asks any other host for anything. */
async function open(url: string, options = {}) {
  const context = await browser.newContext({ viewport: DESKTOP, ...options });
  const [tab, faults] = [await context.newPage(), [] as string[]];
  tab.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  tab.on('dialog', (dialog) => faults.push(dialog.message()));
  tab.on('request', (request) => !request.url().startsWith(new URL(url).origin) && faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await tab.goto(url);
  return tab;
}

async function giveKey(tab, key = KEY) {
  await tab.getByLabel('Your key').fill(key);
  await Promise.all([tab.waitForEvent('load'), tab.keyboard.press('Enter')]);
}

async function served() {
  const others = [plainFiles(FILM), [file('Cedar.Point.2020.mkv')], [file(hex(1))]];
  const { indexer } = await setUp([
    ...articlesOf(UPLOADS),
    ...others.flatMap((files, index) => post(files, { at: at(200 + 30 * index) })),
  ]);
  await indexer.work();
  const { id } = (await indexer.json('show', 'Cedar')).release;
  await indexer.text('rename', id, HOSTILE_NAME);
  return { ...(await serve(indexer)), hostileId: id };
}

const namesOn = (tab) => tab.locator('.hits .name').allTextContents();

test('without script: give the key, search, filter, open a release, download it, read the plots, and leave', async () => {
  const { url } = await served();
  const tab = await open(url, { javaScriptEnabled: false });
  const follow = (locator) => Promise.all([tab.waitForEvent('load'), locator.click()]);
  expect(await tab.content()).not.toContain('Alder');
  await giveKey(tab, 'a guess');
  expect(await tab.getByRole('alert').textContent()).toBe('That key is wrong.');
  await giveKey(tab);
  expect(await namesOn(tab)).toHaveLength(5);
  expect(await tab.context().cookies()).toMatchObject([{ httpOnly: true, value: expect.not.stringContaining(KEY) }]);

  await tab.getByRole('searchbox').fill('owl');
  await tab.getByLabel('Category').selectOption('Movies');
  await follow(tab.getByRole('button', { name: 'Search' }));
  expect(await namesOn(tab)).toEqual([FILM]);
  await follow(tab.getByRole('link', { name: 'Unnamed' }));
  expect(await namesOn(tab)).toEqual([expect.stringContaining(hex(1))]);

  await tab.goto(`${url}/?q=alder+s01e03`);
  await follow(tab.getByRole('link', { name: UPLOADS[2]!.name, exact: true }));
  expect(await tab.locator('main').innerText()).toMatch(/Listed.*Inside.*Files.*from its par2 set.*via par2/s);
  const [download] = await Promise.all([
    tab.waitForEvent('download'),
    tab.getByRole('link', { name: 'Download NZB' }).click(),
  ]);
  expect(download.suggestedFilename()).toBe(`${UPLOADS[2]!.name}.nzb`);
  expect(readNzb(readFileSync(await download.path(), 'utf8')).ids).toEqual(idsOf(UPLOADS[2]!.articles));

  await follow(tab.getByRole('link', { name: 'Index', exact: true }));
  const plot = tab.getByRole('img', { name: 'Releases listed. Today: 5 listed' });
  const [bar, frame] = [await plot.locator('rect.s0').boundingBox(), await plot.boundingBox()];
  expect(bar!.height / frame!.height).toBeCloseTo(5 / 6, 1);
  expect(await tab.getByRole('figure').count()).toBe(4);

  await follow(tab.getByRole('button', { name: 'Sign out' }));
  await tab.goto(`${url}/status`);
  expect(await tab.locator('main').innerText()).toMatch(/^indexer\s+Your key/);
});

test('a hostile name shows as text, and every screen fits a phone, light and dark', async () => {
  const { url, hostileId } = await served();
  const grounds = new Set();
  for (const colorScheme of ['light', 'dark']) {
    const tab = await open(`${url}/release?id=${hostileId}`, { viewport: PHONE, colorScheme });
    await giveKey(tab);
    expect(await tab.locator('h1').innerText()).toBe(HOSTILE_NAME.replace('\u202e', '[U+202E]'));
    expect(await tab.locator('main img, script').count()).toBe(0);
    for (const path of ['/', '/?show=unnamed&min=0', '/release?id=3', '/status']) {
      await tab.goto(url + path);
      expect([path, await tab.evaluate('document.documentElement.scrollWidth')]).toEqual([path, PHONE.width]);
    }
    grounds.add(await tab.evaluate('getComputedStyle(document.body).backgroundColor'));
  }
  expect(grounds.size).toBe(2);
});

test("demo --serve leaves the demo's index open, and it is searched by keyboard alone", async () => {
  const demo = new Indexer({ TMPDIR: scratch() }).spawn(['demo', '--serve']);
  await expect.poll(() => demo.printed.out, { timeout: 50_000 }).toContain('Ctrl-C');
  const [, url, key] = /Open (\S+) and give the key (\w+)/.exec(demo.printed.out)!;
  const tab = await open(url!);
  await tab.locator('#key:focus').waitFor();
  const press = (...keys: string[]) =>
    Promise.all([
      tab.waitForEvent('load'),
      (async () => {
        for (const each of keys) await tab.keyboard.press(each);
      })(),
    ]);
  await press(...key!.split(''), 'Enter');
  await press('Tab', 'Enter', 'Tab', ...'orchard'.split(''), 'Enter');
  expect(await namesOn(tab)).toEqual([expect.stringContaining('Glass.Orchard')]);
  demo.child.kill('SIGINT');
  expect(await demo.ended).toMatchObject({ code: 0, err: '' });
});
