import { InvalidArgumentError, Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { accessFrom, keyWarnings } from '../lib/serve/access.ts';
import { listen } from '../lib/serve/server.ts';
import { settingsChange } from '../lib/serve/settings-watch.ts';
import { loadSettings } from '../lib/settings.ts';

const DEFAULT_PORT = 5080;

function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError('Give a number from 1 to 65535, or 0 for any free port.');
}

export default defineVerb<{ port: number; host: string }>({
  options: [
    new Option('--port <port>', 'the port to listen on').argParser(portNumber).default(DEFAULT_PORT),
    new Option('--host <address>', 'the address to listen on; 0.0.0.0 lets other machines in').default('127.0.0.1'),
  ],
  async run(call) {
    const { environment, signal, options } = call;
    const log = options.quiet ? undefined : call.terminal.err;
    let { port } = options;
    // It starts afresh when its settings change, so that it neither answers from an old store nor takes an old key.
    while (!signal.aborted) {
      const access = accessFrom(loadSettings(environment));
      await withStore(call, 'reading', async (context) => {
        const { url, close } = await listen(context, access, { host: options.host, port, log });
        port ||= Number(new URL(url).port);
        keyWarnings(access).forEach((warning) => context.warn(`indexer serve: ${warning}`));
        call.print({ json: { url }, text: `Serving the Newznab API at ${url}/api\nThe page is at ${url}/` });
        await settingsChange(context, access, environment);
        await close();
      });
    }
    return null;
  },
});
