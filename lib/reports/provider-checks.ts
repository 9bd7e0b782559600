import { groupProgress } from '../db/groups.ts';
import { forget } from '../db/memos.ts';
import type { Context } from '../jobs/job.ts';
import { hostAndPort, type ServerAddress } from '../nntp/address.ts';
import { NewsClient } from '../nntp/client.ts';
import { askServer } from '../provider/ask.ts';
import { REFUSAL_MEMO } from '../provider/login.ts';
import { UnknownGroup } from '../scan/groups.ts';
import { requireServer, type Settings } from '../settings.ts';
import { plural } from '../units.ts';
import { type Check, failedBy, ok, warning } from './check.ts';
import { dotted } from './layout.ts';

async function checkSession(client: NewsClient, address: ServerAddress): Promise<Check> {
  const { tls, loggedIn, compression } = await client.describe();
  return ok(
    'Provider',
    dotted(
      hostAndPort(address),
      tls ? 'TLS, certificate verified' : 'no TLS',
      loggedIn ? 'logged in' : 'no login',
      compression ? `headers compressed (${compression})` : 'no compression offered',
    ),
  );
}

async function checkGroups(client: NewsClient, names: string[]): Promise<Check[]> {
  if (names.length === 0) return [warning('Groups', 'None is being scanned: add one with `indexer groups:add GROUP`')];
  const marks = await Promise.all(names.map((name) => client.group(name)));
  const unknown = names.filter((_, index) => !marks[index]);
  if (unknown.length > 0) return unknown.map((name) => failedBy('Groups', new UnknownGroup(name)));
  return [ok('Groups', `${plural(names.length, 'group')}, all on the server`)];
}

/** With a store, the doctor keeps to NNTP_CONNECTIONS like any job. */
async function askWithStore(context: Context, address: ServerAddress): Promise<Check[]> {
  const names = (await groupProgress(context.db)).map(({ name }) => name);
  // This ends the rest after a refused login. Another refusal starts it again.
  await forget(context.db, REFUSAL_MEMO);
  return askServer(context, async (client) => [
    await checkSession(client, address),
    ...(await checkGroups(client, names)),
  ]);
}

async function askAlone(address: ServerAddress, signal: AbortSignal): Promise<Check[]> {
  const client = new NewsClient(address, { connections: 1, signal, compress: true });
  try {
    return [await checkSession(client, address)];
  } finally {
    await client.close();
  }
}

/** Logs in to the news server. `context` is null where the store cannot be used. */
export async function checkProvider(
  settings: Settings,
  signal: AbortSignal,
  context: Context | null,
): Promise<Check[]> {
  const isExposed = settings.server?.password && !settings.server.tls;
  const warnings = isExposed ? [warning('Password', 'It is sent without TLS: start NNTP_URL with nntps://')] : [];
  try {
    const address = requireServer(settings);
    return [...warnings, ...(await (context ? askWithStore(context, address) : askAlone(address, signal)))];
  } catch (error) {
    signal.throwIfAborted();
    return [...warnings, failedBy('Provider', error)];
  }
}
