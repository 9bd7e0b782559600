import { expect, test, vi } from 'vitest';
import { post } from '../../lib/demo/posting.ts';
import { setUp } from '../support/indexer.ts';
import { at, file, plainFiles, renamedFiles } from '../support/uploads.ts';
import { attribute, serve } from './newznab-fixtures.ts';
import { found } from './search-fixtures.ts';

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000);
const episodes = (show: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${show}.S01E${String(index + 1).padStart(3, '0')}.720p.WEB.x264-OWL`);
const posts = (names: string[], from: Date, secondsApart = 1) =>
  names.flatMap((name, index) =>
    post([file(`${name}.mkv`, 100)], { at: new Date(+from + index * secondsApart * 1000) }),
  );

/** Sonarr's RSS sync: it pages on until it meets an older date than the newest that it knew, or that release itself. */
function sonarr(items: (query: string) => Promise<{ title: string; link: string }[]>) {
  const dateOf = (item) => Date.parse(attribute(item, 'usenetdate')[0] ?? item.pubDate);
  const seen = new Set<string>();
  let last: { link: string } | undefined;
  return async function sync() {
    const read: { title: string; link: string }[] = [];
    while (read.length < 1000) {
      const page = await items(`t=tvsearch&cat=5030,5040&extended=1&offset=${read.length}&limit=100`);
      read.push(...page);
      if (!last || page.length < 100 || page.some((item) => dateOf(item) < dateOf(last) || item.link === last!.link))
        break;
    }
    last = read.toSorted((a, b) => dateOf(b) - dateOf(a))[0];
    for (const { title } of read) seen.add(title);
    return seen;
  };
}

test("Sonarr's RSS sync misses no fresh episode beside a backfill", async () => {
  const backlog = posts(episodes('Copper.Tides', 450), at(0), 3600);
  const { indexer, server } = await setUp([...backlog, ...posts(episodes('First.Light', 1), hoursAgo(12))]);
  const sync = sonarr((await serve(indexer)).items);
  const backfilled: number[] = [];
  // The second is more than a page.
  for (const [round, count] of [2, 120, 2].entries()) {
    const fresh = episodes(`Harbour.Lights.${'ABC'[round]}`, count);
    server.add(posts(fresh, hoursAgo(9 - round)));
    await indexer.text('scan', '--limit', count + 1);
    await indexer.work('settle');
    await indexer.text('scan', '--limit', 130);
    await indexer.work('settle');
    backfilled.push((await found(indexer, 'copper', '--limit', 1000)).length);
    expect([...(await sync())]).toEqual(expect.arrayContaining(fresh));
  }
  expect(backfilled[1]! - backfilled[0]!).toBeGreaterThan(100);
  expect(backfilled[2]! - backfilled[1]!).toBeGreaterThan(100);
});

test('a release that is named hours late heads the feed, and has its post time as its one date', async () => {
  const [late, seen] = episodes('Alder.Creek', 2) as [string, string];
  const posted = hoursAgo(9);
  const { indexer } = await setUp([
    ...post(renamedFiles(late), { at: posted, from: 'a@example.net' }),
    ...post(plainFiles(seen), { at: hoursAgo(2) }),
  ]);
  const { titles, items } = await serve(indexer);
  await indexer.work('scan', 'settle');
  expect(await titles('t=tvsearch')).toEqual([seen]);

  await indexer.work();
  expect(await titles('t=tvsearch')).toEqual([late, seen]);
  const [inFeed] = await items('t=tvsearch');
  const replies = [
    inFeed,
    ...(await items('t=search&q=alder+s01e01')),
    ...(await items(`t=details&id=${inFeed.guid['#text']}`)),
  ];
  const dates = replies.flatMap((item) => [item.pubDate, ...attribute(item, 'usenetdate')]);
  expect(dates).toEqual(Array(6).fill(posted.toUTCString().replace('GMT', '+0000')));
});

test.each([2, 20])('what a clock that was %i days ahead listed does not head the feed', async (days) => {
  const [wronged, fresh] = episodes('Alder.Creek', 2) as [string, string];
  const { indexer, server } = await setUp(posts([wronged], hoursAgo(5)));
  await indexer.work('scan');
  vi.useFakeTimers({ toFake: ['Date'], now: hoursAgo(-24 * days) });
  await indexer.work('settle').finally(() => vi.useRealTimers());
  server.add(posts([fresh], hoursAgo(1)));
  await indexer.work('scan', 'settle');
  expect(await found(indexer)).toEqual([fresh, wronged]);

  // As if the store's own clock had been as wrong.
  const ofWronged = `+ interval '${days} days' where release_id = 1`;
  await indexer.rows(`update catalog set feed_at = feed_at ${ofWronged}`);
  await indexer.rows(`update search_terms set since = since ${ofWronged}`);
  for (const words of ['', 'alder creek']) expect(await found(indexer, words)).toEqual([fresh, wronged]);
});
