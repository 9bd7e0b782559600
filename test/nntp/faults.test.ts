import { describe, expect, test, vi } from 'vitest';
import type { Peer } from '../../lib/demo/peer.ts';
import { ReplyError, ServerFailure } from '../../lib/nntp/errors.ts';
import { BODY, cutShort, endless, flaky, hangUpWith, on, ON_CONNECT, reset, say, stall } from '../support/server.ts';
import type { Trait } from '../support/server.ts';
import { errorsOf, fetchAll, GROUP, IMPATIENT, numbersIn, setUp, stuffed } from './helpers.ts';

/** Gives a busy machine room to answer the requests that are meant to succeed. */
const BRISK = { timeoutMs: 500 };

describe('a passing fault is retried', () => {
  test.each<[string, Trait]>([
    ['a cut reply', on(BODY, cutShort, 3)],
    ['a reset', on(BODY, reset, 3)],
    ['a 400', on(BODY, hangUpWith('400 service discontinued'), 3)],
    ['a 400 at the greeting', on(ON_CONNECT, hangUpWith('400 load too high'), 3)],
    ['a cut during the login', on(/^AUTHINFO PASS/, cutShort, 2)],
    ['a reply that is not NNTP', on(BODY, say('<html>'), 1)],
    ['a stall', on(BODY, stall, 1)],
  ])('%s', async (_, trait) => {
    const { client, ids, articles } = await setUp([trait], { login: 'ann:x', client: BRISK });
    expect(await fetchAll(client, ids)).toEqual(articles.map(stuffed));
  });

  test('3% of replies faulty, over thousands of requests', async () => {
    const { client, ids, articles } = await setUp([flaky(0.03)], { articles: 2000, client: { connections: 8 } });
    const overviews = Promise.all(ids.map((_, index) => client.overview(GROUP, index + 1, index + 1)));
    expect(await fetchAll(client, ids)).toEqual(articles.map(stuffed));
    expect((await overviews).flatMap(numbersIn)).toEqual(ids.map((_, index) => index + 1));
  });

  test('a server may close idle connections as often as it likes', async () => {
    let latest: Peer | undefined;
    const watch: Trait = ({ peer }, next) => {
      latest = peer;
      return next();
    };
    const { client, server, ids } = await setUp([watch]);
    for (const id of ids) {
      await client.body(id);
      latest?.hangUp('400 idle for too long\r\n');
      await vi.waitUntil(() => latest?.socket.closed, { interval: 1, timeout: 30_000 });
    }
    expect(server.stats.bodies).toEqual(ids);
  });

  test('a blocked event loop does not pass for a stall', async () => {
    const block: Trait = (_, next) => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1.5 * BRISK.timeoutMs);
      return next();
    };
    const { client, server, id } = await setUp([on(BODY, block, 1)], { client: BRISK });
    await client.body(id);
    expect(server.stats.bodies).toEqual([id]);
  });
});

test('an article that is always cut fails alone', async () => {
  const { client, ids } = await setUp([on(/^BODY <cursed/, cutShort)], { client: { connections: 1 } });
  const errors = await errorsOf(['cursed@x', ...ids].map((id) => client.body(id)));
  expect(errors).toEqual([expect.any(ReplyError), ...ids.map(() => undefined)]);
});

describe('every request ends with a ServerFailure', () => {
  test.each<[string, Trait, RegExp]>([
    ['no greeting', on(ON_CONNECT, stall), /stopped answering/],
    ['a stall', on(BODY, stall), /stopped answering/],
    ['a trickle', on(BODY, endless('222 body\r\n', 'x', 5)), /too slowly/],
    ['a steady body with no end', on(BODY, endless('222 body\r\n', 'x'.repeat(50_000), 10)), /too slowly/],
    ['a line with no end', on(BODY, endless('222 ', 'x'.repeat(1000))), /line that never ends/],
    ['400 to everything', on(BODY, hangUpWith('400 going down')), /400 going down/],
    ['a spent quota', on(BODY, say('502 download quota used up')), /quota used up/],
  ])('%s', async (_, trait, message) => {
    const { client, ids } = await setUp([trait], { articles: 200, client: IMPATIENT });
    const [error, ...others] = new Set(await errorsOf(ids.map((id) => client.body(id))));
    expect(error).toBeInstanceOf(ServerFailure);
    expect(String(error)).toMatch(message);
    expect(others).toEqual([]);
  });

  test('a flood with no end', async () => {
    const { client, id } = await setUp([on(BODY, endless('222 body\r\n', Buffer.alloc(2 ** 20, 'x\r\n')))]);
    await expect(client.body(id)).rejects.toThrow(/reply that never ends/);
  });

  test('a server that cannot be reached', async () => {
    const { client, server } = await setUp([], { client: IMPATIENT });
    await server.stop();
    await expect(client.group(GROUP)).rejects.toThrow(/127\.0\.0\.1:\d+ cannot be reached \(ECONNREFUSED\).*NNTP_URL/);
  });
});
