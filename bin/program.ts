import { menu } from '../commands/menu.ts';
import { main } from '../lib/cli/main.ts';
import { processTerminal } from '../lib/cli/terminal.ts';
import { codeOf, Failure } from '../lib/errors.ts';

/** A job that is told to stop gives its claims back first, but must not take longer over that than this. */
const GRACE_MS = 5000;

const terminal = processTerminal();
const stop = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) {
  process.once(name, () => {
    const reason = new Failure(`Stopped by ${name}. Nothing is left half done: run it again to finish.`);
    stop.abort(reason);
    setTimeout(() => {
      terminal.err(`indexer: ${reason.message}`);
      process.exit(reason.exitCode);
    }, GRACE_MS).unref();
  });
}
// A reader such as `head` has seen enough.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));

// PGlite sets an exit code of its own as it closes, so ours is given last.
void main(menu, process.argv.slice(2), { environment: process.env, terminal, signal: stop.signal }).then((exitCode) =>
  process.stdout.write('', () => process.exit(exitCode)),
);
