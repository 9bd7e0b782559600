import { askAlone } from '../../cli/ask-provider.ts';
import type { Call } from '../../cli/verb.ts';
import { today } from '../../db/counters.ts';
import { groupProgress } from '../../db/groups.ts';
import { UnknownGroup } from '../../headers/open-group.ts';
import type { Context } from '../../jobs/job.ts';
import { hostAndPort, type ServerAddress, withOwnSettings } from '../../nntp/address.ts';
import type { NewsClient } from '../../nntp/client.ts';
import { askServer } from '../../provider/ask.ts';
import { endOutage } from '../../provider/outages.ts';
import { loadUsage } from '../../provider/usage.ts';
import { firstProvider, type ProviderSettings, type Settings } from '../../settings.ts';
import { formatBytes, MB, plural } from '../../units.ts';
import { dotted } from '../layout.ts';
import { usageText } from '../status/facts.ts';
import { loadProviders } from '../status/status.ts';
import { type Check, failedBy, ok, warning } from './check.ts';

async function checkSession(client: NewsClient, address: ServerAddress, usage: string | null = null): Promise<Check> {
  const { tls, loggedIn, compression } = await client.describe();
  return ok(
    'Provider',
    dotted(
      hostAndPort(address),
      tls ? 'TLS, certificate verified' : 'no TLS',
      loggedIn ? 'logged in' : 'no login',
      compression ? `headers compressed (${compression})` : 'no compression offered',
      usage,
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
async function askWithStore(context: Context, provider: ProviderSettings): Promise<Check[]> {
  const names = (await groupProgress(context.db)).map(({ name }) => name);
  const own = (await loadProviders(context, await loadUsage(context.db, today()))).find(
    ({ number }) => number === provider.number,
  )!;
  // This ends the rest after a refused login. Another refusal starts it again.
  await endOutage(context.db, provider);
  const ask = async (client: NewsClient): Promise<Check[]> => [
    await checkSession(client, provider.server, usageText(own)),
    ...(provider.number === 1 ? await checkGroups(client, names) : []),
  ];
  return askServer(context, ask, provider);
}

function checkOwnSettings({ server, dailyBytes }: ProviderSettings): Check[] {
  const checks: Check[] = [];
  if (server.password && !server.tls)
    checks.push(warning('Password', 'It is sent without TLS: start NNTP_URL with nntps://'));
  if (dailyBytes > 0 && dailyBytes < MB)
    checks.push(warning('Settings', `NNTP_DAILY_BYTES is only ${formatBytes(dailyBytes)}: give a unit, as in 50GB`));
  return checks;
}

async function checkOne(provider: ProviderSettings, call: Call, context: Context | null): Promise<Check[]> {
  const { server, number } = provider;
  const alone = async (client: NewsClient): Promise<Check[]> => [await checkSession(client, server)];
  const checks = await (context ? askWithStore(context, provider) : askAlone(server, call, alone)).catch(
    (error: unknown) => {
      call.signal.throwIfAborted();
      return [failedBy('Provider', error)];
    },
  );
  return [...checkOwnSettings(provider), ...checks].map((check) => ({
    ...check,
    message: withOwnSettings(number, check.message),
  }));
}

/** Logs in to each news server. `context` is null where the store cannot be used. */
export async function checkProviders(settings: Settings, call: Call, context: Context | null): Promise<Check[]> {
  try {
    firstProvider(settings);
  } catch (error) {
    return [failedBy('Provider', error)];
  }
  return (await Promise.all(settings.providers.map((provider) => checkOne(provider, call, context)))).flat();
}
