import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { LoginRefused, ServerFailure } from '../../lib/nntp/errors.ts';
import { advertise, BODY, deflate, hangUpWith, on, ON_CONNECT, quirks, requireLogin, say } from '../support/server.ts';
import { startServer, TEST_CERTIFICATE, tls, type Trait } from '../support/server.ts';
import { connect, errorsOf, fetchAll, GROUP, numbersIn, setUp, stuffed } from './helpers.ts';

const members = requireLogin('ann', 'hunter2 é');
const login = 'ann:hunter2%20%C3%A9';

describe('handshake', () => {
  test('asks for capabilities once, however many connections there are', async () => {
    const { client, commands, server, ids } = await setUp([], { articles: 100, server: { latencyMs: 5 } });
    await fetchAll(client, ids);
    expect(server.stats.peakConnections).toBe(4);
    expect(commands.filter((command) => !BODY.test(command))).toEqual(['CAPABILITIES']);
  });

  test('switches mode, logs in and compresses, in that order and with no pipelining', async () => {
    const backlogs: number[] = [];
    const watch: Trait = on(/^(MODE|AUTHINFO|COMPRESS)/, ({ peer }, next) => {
      backlogs.push(peer.backlog);
      return next();
    });
    const scene = { login: 'ann:x', client: { compress: true }, server: { latencyMs: 5 } };
    const { client, commands } = await setUp([watch, advertise('MODE-READER'), ...deflate], scene);
    await client.group(GROUP);
    expect(commands.map((command) => command.split(' ')[0]).join(' ')).toBe(
      'CAPABILITIES MODE AUTHINFO AUTHINFO CAPABILITIES COMPRESS GROUP',
    );
    expect(backlogs).toEqual([1, 1, 1, 1]);
  });

  test.each([
    ['CAPABILITIES and OVER are unknown', [...quirks, members]],
    ['everything before the login gets 480', [members]],
  ])('works where %s', async (_, traits) => {
    const { client, articles, ids } = await setUp(traits, { login });
    expect(await fetchAll(client, [...ids, 'absent@x'])).toEqual([...articles.map(stuffed), undefined]);
    expect(numbersIn(await client.overview(GROUP, 19, 30))).toEqual([19, 20]);
    expect(await client.describe()).toEqual({ tls: false, loggedIn: true, compression: null });
  });

  test('a server that turns the host away says why', async () => {
    const { client } = await setUp([on(ON_CONNECT, hangUpWith('502 no permission to talk'))]);
    await expect(client.describe()).rejects.toThrow(/refuses service with "502 no permission to talk"/);
  });
});

describe('login', () => {
  test('a wrong password is tried once, and ends every request', async () => {
    const { client, server, ids, id } = await setUp([members], { login: 'ann:wrong' });
    expect(await errorsOf(ids.map((each) => client.body(each)))).toEqual(ids.map(() => expect.any(LoginRefused)));
    await expect(client.body(id)).rejects.toThrow(/NNTP_PASSWORD/);
    expect(server.stats).toMatchObject({ logins: 1, peakConnections: 1 });
  });

  test('a password that the server echoes is not shown', async () => {
    const echo: Trait = ({ command }) => Buffer.from(`481 bad: ${command}\r\n`, 'latin1');
    const { client } = await setUp([on(/^AUTHINFO PASS/, echo)], { login });
    await expect(client.describe()).rejects.toThrow('"481 bad: AUTHINFO PASS ***"');
  });

  test.each([
    [undefined, /wants a login: put the user in NNTP_URL/],
    ['ann', /wants a password: set NNTP_PASSWORD/],
  ])('says what is missing when the login is %s', async (partial, message) => {
    const { client } = await setUp([members], { login: partial });
    await expect(client.group(GROUP)).rejects.toThrow(message);
  });

  test('a login that lapses is renewed', async () => {
    const { client, server, id } = await setUp([on(BODY, say('480 log in again'), 1), members], { login });
    expect(await client.body(id)).not.toBeNull();
    expect(server.stats.logins).toBe(2);
  });
});

describe('TLS', () => {
  const secure = (url: string): string => url.replace('nntp:', 'nntps:');

  /** Node reads NODE_EXTRA_CA_CERTS only as it starts, so this takes a process of its own. */
  async function describeTrusting(url: string): Promise<string> {
    const sources = new URL('../../lib/nntp', import.meta.url).href;
    const script = `
      import { parseServerUrl } from '${sources}/address.ts';
      import { NewsClient } from '${sources}/client.ts';
      const client = new NewsClient(parseServerUrl('${url}'), { connections: 1 });
      console.log(await client.describe().then(JSON.stringify, String));
      await client.close();`;
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: TEST_CERTIFICATE };
    return (await promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { env }))
      .stdout;
  }

  test('a certificate that does not verify is refused before the login is sent', async () => {
    const server = await startServer([tls]);
    const client = connect(secure(server.url).replace('//', `//${login}@`));
    await expect(client.describe()).rejects.toThrow(ServerFailure);
    await expect(client.describe()).rejects.toThrow(/does not verify.*NODE_EXTRA_CA_CERTS/);
    expect(server.stats.logins).toBe(0);
  });

  test('a private authority is trusted, for the host that it names only', async () => {
    const url = secure((await startServer([tls])).url);
    expect(JSON.parse(await describeTrusting(url))).toMatchObject({ tls: true });
    // 127.1 is the same address under a name that the certificate lacks.
    expect(await describeTrusting(url.replace('127.0.0.1', '127.1'))).toContain('ERR_TLS_CERT_ALTNAME_INVALID');
  });

  test('says which scheme to use when the URL has the wrong one', async () => {
    const { url } = await startServer([on(/^AUTHINFO/, say('483 encryption required'))]);
    await expect(connect(secure(url)).describe()).rejects.toThrow(/does not speak TLS/);
    await expect(connect(url.replace('//', `//${login}@`)).describe()).rejects.toThrow(/start NNTP_URL with nntps/);
  });
});
