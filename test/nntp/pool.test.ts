import { describe, expect, test, vi } from 'vitest';
import type { Peer } from '../../lib/demo/peer.ts';
import { BusyError } from '../../lib/errors.ts';
import { ServerFailure } from '../../lib/nntp/errors.ts';
import { BODY, hangUpWith, limitConnections, on, ON_CONNECT, OVERVIEW, stall, type Trait } from '../support/server.ts';
import { errorsOf, fetchAll, GROUP, IMPATIENT, setUp, stuffed } from './helpers.ts';

const OFTEN = { interval: 1, timeout: 30_000 };
const busy = { articles: 200, server: { latencyMs: 5 } };

/** Notes the deepest pipeline of each connection. */
function measureDepth(pattern: RegExp, depths: Map<Peer, number>): Trait {
  return on(pattern, ({ peer }, next) => {
    depths.set(peer, Math.max(depths.get(peer) ?? 0, peer.backlog));
    return next();
  });
}

describe('pipelining', () => {
  test('keeps up to eight bodies on each connection', async () => {
    const depths = new Map<Peer, number>();
    const { client, ids, articles } = await setUp([measureDepth(BODY, depths)], busy);
    expect(await fetchAll(client, ids)).toEqual(articles.map(stuffed));
    expect([...depths.values()]).toEqual([8, 8, 8, 8]);
  });

  test('keeps up to three long overviews on a connection', async () => {
    const depths = new Map<Peer, number>();
    const { client, ids } = await setUp([measureDepth(OVERVIEW, depths)], {
      client: { connections: 1 },
      server: { firstNumber: 30_000 },
    });
    await client.group(GROUP);
    await Promise.all(ids.map((_, index) => client.overview(GROUP, 1, 30_000 + index)));
    expect([...depths.values()]).toEqual([3]);
  });

  test('sends requests in the order they were made', async () => {
    const { client, server, ids } = await setUp([], { client: { connections: 1 } });
    await fetchAll(client, ids);
    expect(server.stats.bodies).toEqual(ids);
  });

  test('opens no more connections than there are requests', async () => {
    const { client, server, ids } = await setUp();
    for (const id of ids) await client.body(id);
    expect(server.stats.peakConnections).toBe(1);
  });
});

describe('a full server', () => {
  test.each([
    [ON_CONNECT, '502 Too many connections'],
    [ON_CONNECT, '400 too many connections for your user'],
    [/^AUTHINFO USER/, '502 Connection limit reached'],
    [/^AUTHINFO PASS/, '482 too many connections'],
    [/^AUTHINFO PASS/, '481 exceeded maximum number of connections per user'],
  ])('is used with fewer connections when it answers %s with %j', async (at, refusal) => {
    const traits = [on(at, hangUpWith(refusal), 2), limitConnections(2, at, refusal)];
    const { client, server, ids, articles } = await setUp(traits, { ...busy, login: 'ann:x' });
    expect(await fetchAll(client, ids)).toEqual(articles.map(stuffed));
    expect(server.stats.logins).toBe(2);
  });

  test('is busy when not even one connection can be had', async () => {
    const { client, id } = await setUp([limitConnections(0)], { client: IMPATIENT });
    await expect(client.body(id)).rejects.toThrow(BusyError);
  });
});

describe('resize', () => {
  test('shrinks under load without fetching anything twice', async () => {
    const { client, server, ids, articles } = await setUp([], { ...busy, articles: 400 });
    const bodies = fetchAll(client, ids);
    await vi.waitUntil(() => server.connections === 4, OFTEN);
    await client.resize(1);
    expect(server.connections).toBe(1);
    expect(await bodies).toEqual(articles.map(stuffed));
    expect(server.stats.bodies).toHaveLength(ids.length);
  });

  test('holds requests at zero, and goes on when it grows', async () => {
    const { client, server, ids, articles } = await setUp([], busy);
    const bodies = fetchAll(client, ids);
    await vi.waitUntil(() => server.stats.bodies.length > 0, OFTEN);
    await client.resize(0);
    expect(server.connections).toBe(0);
    expect(server.stats.bodies.length).toBeLessThan(ids.length);
    await client.resize(6);
    expect(await bodies).toEqual(articles.map(stuffed));
    expect(server.stats.bodies).toHaveLength(ids.length);
    expect(server.stats.peakConnections).toBe(6);
  });

  test('can drop a connection that is still being opened', async () => {
    const { client, id } = await setUp();
    const body = client.body(id);
    await client.resize(0);
    await client.resize(1);
    expect(await body).not.toBeNull();
  });
});

describe('ending', () => {
  test('an abort rejects every request with its reason', async () => {
    const controller = new AbortController();
    const reason = new Error('out of time');
    const abort: Trait = (exchange, next) => {
      controller.abort(reason);
      return stall(exchange, next);
    };
    const { client, ids, id } = await setUp([on(BODY, abort)], { ...busy, client: { signal: controller.signal } });
    expect(new Set(await errorsOf(ids.map((each) => client.body(each))))).toEqual(new Set([reason]));
    await expect(client.body(id)).rejects.toBe(reason);
  });

  test('close says goodbye on each connection, and keeps the byte count', async () => {
    const { client, server, commands, ids } = await setUp([], busy);
    const bodies = await fetchAll(client, ids);
    await client.close();
    expect(commands.filter((command) => command === 'QUIT')).toHaveLength(4);
    expect(server.connections).toBe(0);
    expect(client.bytesRead).toBeGreaterThan(bodies.join('').length);
  });

  test('close does not wait for replies', async () => {
    const { client, id } = await setUp([on(BODY, stall)], { client: { timeoutMs: 600_000 } });
    await client.group(GROUP);
    expect(await errorsOf([client.body(id), client.close()])).toEqual([expect.any(ServerFailure), undefined]);
  });

  test('close does not wait for a server that ignores QUIT', async () => {
    const { client, commands } = await setUp([on(/^QUIT/, stall)], { client: { timeoutMs: 600_000 } });
    await client.group(GROUP);
    await client.close();
    expect(commands).toContain('QUIT');
  });
});
