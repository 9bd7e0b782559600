import { describe, expect, test } from 'vitest';
import { UsageError } from '../../lib/errors.ts';
import { ReplyError } from '../../lib/nntp/errors.ts';
import { BODY, deflate, lowMark, on, OVERVIEW, quirks, rewrite, say, xfeature, cutShort } from '../support/server.ts';
import { errorsOf, fetchAll, GROUP, numbersIn, setUp, stuffed } from './helpers.ts';

describe('groups', () => {
  test.each([1, 2 ** 31 - 2, 2 ** 32 - 2, 2 ** 53 - 100])('article numbers from %d', async (low) => {
    const { client } = await setUp([], { server: { firstNumber: low } });
    expect(await client.group(GROUP)).toEqual({ low, high: low + 19, count: 20 });
    expect(numbersIn(await client.overview(GROUP, low + 1, low + 3))).toEqual([low + 1, low + 2, low + 3]);
    expect(await client.listGroups('alt.*')).toEqual([{ name: GROUP, low, high: low + 19 }]);
  });

  test('an empty group may have its low mark above its high mark', async () => {
    const { client } = await setUp([], { server: { groups: ['g'], firstNumber: 2 ** 31 } });
    expect(await client.group('g')).toEqual({ low: 2 ** 31, high: 2 ** 31 - 1, count: 0 });
  });

  test('the range between a low mark and a far first article is empty', async () => {
    const { client } = await setUp([lowMark(1)], { server: { firstNumber: 5e9 } });
    expect(await client.group(GROUP)).toMatchObject({ low: 1, high: 5e9 + 19 });
    expect(numbersIn(await client.overview(GROUP, 1, 5e9))).toEqual([5e9]);
  });

  test('unknown groups, and names that cannot be sent', async () => {
    const { client, commands } = await setUp();
    expect(await client.group('alt.absent')).toBeNull();
    expect(await client.listGroups('comp.*')).toEqual([]);
    expect(await client.group('g\r\nQUIT')).toBeNull();
    await expect(client.overview('g\r\nQUIT', 1, 2)).rejects.toThrow(ReplyError);
    await expect(client.listGroups('*\r\nQUIT')).rejects.toThrow(UsageError);
    expect(commands).not.toContain('QUIT');
  });

  test('marks that are not numbers are an error', async () => {
    const { client } = await setUp([on(/^GROUP/, say('211 many 1'))]);
    await expect(client.group(GROUP)).rejects.toThrow(ReplyError);
  });
});

describe('overview', () => {
  test.each(['423 none', '420 none', '224 follows\r\n.'])('an empty range answered %j', async (reply) => {
    const { client } = await setUp([on(OVERVIEW, say(reply))]);
    expect(await client.overview(GROUP, 50, 60)).toHaveLength(0);
  });

  test('keeps every byte of a header', async () => {
    const { client } = await setUp([rewrite((reply) => reply.replace('Harbour', 'Caf\xe9\0'))]);
    expect((await client.overview(GROUP, 1, 1)).toString('latin1')).toMatch(/^1\t.*"Caf\xe9\0\.Lights.*\d\r\n$/);
  });

  test('selects a group again only for articles that came since', async () => {
    const { client, commands } = await setUp([], { client: { connections: 1 } });
    await client.overview(GROUP, 1, 10);
    await client.overview(GROUP, 11, 20);
    await client.overview(GROUP, 21, 30);
    expect(commands.slice(1)).toEqual([`GROUP ${GROUP}`, 'OVER 1-10', 'OVER 11-20', `GROUP ${GROUP}`, 'OVER 21-30']);
  });

  test("never gives one group's lines for another", async () => {
    const { client } = await setUp([], { client: { connections: 1 } });
    const groups = [GROUP, 'alt.absent', 'alt.absent', GROUP];
    const errors = await errorsOf(groups.map((group) => client.overview(group, 1, 5)));
    expect(errors).toEqual([undefined, expect.any(ReplyError), expect.any(ReplyError), undefined]);
  });

  test('falls back on XOVER, and stays with it', async () => {
    const { client, commands } = await setUp([on(/^OVER/, say('502 not for you'))]);
    expect(numbersIn(await client.overview(GROUP, 1, 2))).toEqual([1, 2]);
    await client.overview(GROUP, 3, 4);
    expect(commands.filter((command) => OVERVIEW.test(command))).toEqual(['OVER 1-2', 'XOVER 1-2', 'XOVER 3-4']);
  });

  test('a range that is refused both ways is an error, not an empty range', async () => {
    const { client } = await setUp([on(OVERVIEW, say('503 overview is being rebuilt'))]);
    await expect(client.overview(GROUP, 1, 2)).rejects.toThrow(/being rebuilt/);
  });
});

describe.each([
  ['COMPRESS DEFLATE', 'deflate', deflate],
  ['XFEATURE COMPRESS GZIP', 'zlib', xfeature()],
  ['XFEATURE COMPRESS GZIP', 'gzip, not advertised', [...quirks, ...xfeature({ wrapper: 'gzip' })]],
  ['XFEATURE COMPRESS GZIP TERMINATOR', 'zlib', xfeature({ terminator: true })],
])('%s (%s)', (compression, _, traits) => {
  const scene = { articles: 3000, client: { compress: true, connections: 2 } };
  const starts = [1, 501, 1001, 1501, 2001, 2501];
  const allNumbers = Array.from({ length: 3000 }, (_, index) => index + 1);

  test('gives the same lines for fewer bytes', async () => {
    const { client, articles, id } = await setUp(traits, scene);
    const lines = Buffer.concat(await Promise.all(starts.map((from) => client.overview(GROUP, from, from + 499))));
    expect(numbersIn(lines)).toEqual(allNumbers);
    expect(client.bytesRead).toBeLessThan(lines.length / 3);
    expect(await client.describe()).toMatchObject({ compression });
    expect(await fetchAll(client, [id])).toEqual([stuffed(articles[0]!)]);
  });

  test('retries a range that is cut short', async () => {
    const { client, server } = await setUp([on(OVERVIEW, cutShort, 2), ...traits], scene);
    expect(numbersIn(await client.overview(GROUP, 1, 3000))).toEqual(allNumbers);
    expect(server.stats.overviews).toBe(3);
  });

  test('is off unless asked for', async () => {
    const { client } = await setUp(traits);
    expect(await client.describe()).toMatchObject({ compression: null });
  });
});

describe('body', () => {
  test('is byte-exact and still dot-stuffed', async () => {
    const { client, server, articles } = await setUp();
    const body = Buffer.from('.\r\n\0\xff\xe9\r\n..two\r\n', 'latin1');
    server.add([{ ...articles[0]!, messageId: 'caf\xe9@x', body: () => body }]);
    expect(await fetchAll(client, ['caf\xe9@x'])).toEqual(['..\r\n\0\xff\xe9\r\n...two\r\n']);
  });

  test.each([430, 423, 451])('is null after %d', async (code) => {
    const { client, id } = await setUp([on(BODY, say(`${code} gone`))]);
    expect(await client.body(id)).toBeNull();
  });

  test('is null, with nothing sent, for an id that is not safe to send', async () => {
    const { client, server } = await setUp();
    for (const id of ['', 'a b@x', 'a@x>\r\nQUIT', 'a\0@x', '\u010d\u010a@x', 'a'.repeat(600)]) {
      expect(await client.body(id)).toBeNull();
    }
    expect(server.stats.peakConnections).toBe(0);
  });

  test('an odd reply fails that request alone, and is quoted without control characters', async () => {
    const { client, ids } = await setUp([on(BODY, say('501 \x1b[2Jdisk\x07 trouble'), 1)]);
    const errors = (await errorsOf(ids.map((id) => client.body(id)))).filter(Boolean);
    expect(errors).toEqual([new ReplyError('The news server answered BODY with "501 [2Jdisk trouble"')]);
  });

  test('an oversize article fails that request alone', async () => {
    const { client, server, articles, id } = await setUp([], { client: { connections: 1 } });
    server.add([{ ...articles[0]!, messageId: 'huge@x', body: () => Buffer.alloc(17 * 2 ** 20, 'line..\r\n') }]);
    const errors = await errorsOf([id, 'huge@x', id].map((each) => client.body(each)));
    expect(errors).toEqual([undefined, expect.any(ReplyError), undefined]);
  });
});
