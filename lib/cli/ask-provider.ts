import { migrationsDue } from '../db/migrations.ts';
import { storeMayExist } from '../db/store.ts';
import type { ServerAddress } from '../nntp/address.ts';
import { NewsClient } from '../nntp/client.ts';
import { askServer, failOnReply } from '../provider/ask.ts';
import { firstProvider, loadSettings } from '../settings.ts';
import { withStore } from './context.ts';
import type { Call } from './verb.ts';

type ServerQuestion<T> = (client: NewsClient) => Promise<T>;

/** Over one connection of its own, for where there is no store to keep count of connections. */
export async function askAlone<T>(
  address: ServerAddress,
  { environment, signal }: Call,
  question: ServerQuestion<T>,
): Promise<T> {
  const timeoutMs = 1000 * loadSettings(environment).timeoutSeconds;
  const client = new NewsClient(address, { connections: 1, signal, timeoutMs, compress: true });
  try {
    return await question(client).catch(failOnReply);
  } finally {
    await client.close();
  }
}

/** Asks the first provider, whether or not there is a store yet. It creates none. */
export async function askProvider<T extends object>(call: Call, question: ServerQuestion<T>): Promise<T> {
  const settings = loadSettings(call.environment);
  const { server } = firstProvider(settings);
  const answer =
    storeMayExist(settings) &&
    (await withStore(
      call,
      'any',
      async (context) => (await migrationsDue(context)).length === 0 && askServer(context, question),
    ));
  return answer || askAlone(server, call, question);
}
