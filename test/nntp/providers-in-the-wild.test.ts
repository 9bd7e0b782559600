import { deflateRawSync, deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { LoginRefused, ReplyError, ServerFailure } from '../../lib/nntp/errors.ts';
import { advertise, BODY, hangUpWith, on, OVERVIEW, say, type Trait } from '../support/server.ts';
import { errorsOf, GROUP, numbersIn, setUp } from './helpers.ts';

const ALL = Array.from({ length: 20 }, (_, index) => index + 1);

test.each(['CAPABILITIES', 'XFEATURE', 'OVER'])(
  'a server that answers %s with 400 is used without it',
  async (verb) => {
    const traits = [
      on(new RegExp(`^${verb}`), hangUpWith('400 unrecognized command')),
      advertise('XFEATURE-COMPRESS GZIP'),
    ];
    const { client } = await setUp(traits, { login: 'ann:x', client: { compress: verb !== 'OVER' } });
    expect(numbersIn(await client.overview(GROUP, 1, 20))).toEqual(ALL);
  },
);

test.each(['503 backend unavailable', '482 Download limit exceeded', '403 try later'])(
  '"%s" to every body is no article\'s fault',
  async (reply) => {
    const { client, ids } = await setUp([on(BODY, say(reply))], { client: { timeoutMs: 400 } });
    for (const error of await errorsOf(ids.map((id) => client.body(id)))) expect(error).toBeInstanceOf(ServerFailure);
  },
);

test("a spent quota is no range's fault", async () => {
  const { client } = await setUp([on(OVERVIEW, say('502 monthly quota reached'))]);
  await expect(client.overview(GROUP, 1, 20)).rejects.toThrow(ServerFailure);
});

test('a cap on addresses is no wrong password', async () => {
  const { client } = await setUp([on(/^AUTHINFO PASS/, say('481 max simultaneous IP addresses reached'))], {
    login: 'ann:x',
  });
  const [error] = await errorsOf([client.group(GROUP)]);
  expect(error).toBeInstanceOf(ServerFailure);
  expect(error).not.toBeInstanceOf(LoginRefused);
});

test.each([
  ['without the marker', '224 follows', deflateSync],
  ['as raw deflate', '224 follows [COMPRESS=GZIP]', deflateRawSync],
  ['as raw deflate without the marker', '224 follows', deflateRawSync],
])('an overview that is compressed %s is read', async (_, status, pack) => {
  const enabled = new WeakSet();
  const oddly: Trait = async ({ command, peer }, next) => {
    if (command.startsWith('XFEATURE')) return enabled.add(peer) && '290 enabled\r\n';
    const reply = Buffer.from(await next());
    if (!enabled.has(peer) || !OVERVIEW.test(command)) return reply;
    return Buffer.concat([
      Buffer.from(`${status}\r\n`),
      pack(reply.subarray(reply.indexOf('\n') + 1)),
      Buffer.from('\r\n.\r\n'),
    ]);
  };
  const { client } = await setUp([advertise('XFEATURE-COMPRESS GZIP'), oddly], { client: { compress: true } });
  const overviews = await Promise.all(ALL.map((number) => client.overview(GROUP, number, number)));
  expect(overviews.flatMap(numbersIn)).toEqual(ALL);
});

test.each([
  ['as the RFC has it', []],
  ['by a server that knows no STAT', [on(/^STAT/, say('500 what?'))]],
  ['by a server that denies under 223', [on(/^STAT <gone/, say('223 0 <gone@x> no such article'))]],
])('STAT is answered %s', async (_, traits) => {
  const { client, id } = await setUp(traits);
  expect(await Promise.all([client.stat(id), client.stat('gone@x')])).toEqual([true, false]);
});

test('a range on which the server always hangs up fails alone, even when nothing else is asked', async () => {
  const { client } = await setUp([on(/^X?OVER 3-/, hangUpWith('400 oops'))]);
  await expect(client.overview(GROUP, 3, 5)).rejects.toThrow(ReplyError);
  expect(numbersIn(await client.overview(GROUP, 1, 2))).toEqual([1, 2]);
});
