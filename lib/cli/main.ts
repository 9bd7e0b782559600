import { Command, CommanderError } from 'commander';
import { explainOutage } from '../db/outage.ts';
import { BusyError } from '../errors.ts';
import { packageVersion } from '../package.ts';
import type { Call, CommonOptions, Report, Verb } from './verb.ts';

/** A verb as help shows it. Its code is loaded only when it is called. */
export interface VerbEntry {
  name: string;
  summary: string;
  example: string;
  load: () => Promise<{ default: Verb<never> }>;
}

/** The verbs, under what people want to do. */
export type Menu = Record<string, VerbEntry[]>;

export type Surroundings = Pick<Call, 'environment' | 'terminal' | 'signal' | 'store'>;

const FOOTER = `
Every verb takes --json and --quiet, and those that write take --dry-run. More: indexer VERB --help
Exit codes: 0 done or budget spent, 1 failed, 2 wrong usage or setting, 75 busy.`;

function wire(command: Command, verb: Verb<never>, surroundings: Surroundings, onExit: (code: number) => void): void {
  const { terminal } = surroundings;
  if (verb.arguments) command.arguments(verb.arguments);
  for (const option of verb.options ?? []) command.addOption(option);
  if (verb.writes) command.option('--dry-run', 'show what would be done, and change nothing');
  command.option('--json', 'print JSON').option('--quiet', 'print only trouble');
  command.action(async () => {
    const options = command.opts<CommonOptions>();
    const print = ({ json, text, exitCode = 0 }: Report): void => {
      if (exitCode !== 0) onExit(exitCode);
      if (exitCode === 0 && options.quiet && !options.json) return;
      terminal.out(options.json ? JSON.stringify(json) : text);
    };
    try {
      const report = await verb.run({ ...surroundings, args: command.args, options: options as never, print });
      if (report) print(report);
    } catch (error) {
      const failure = explainOutage(error);
      if (!failure) throw error;
      onExit(failure.exitCode);
      if (options.json) terminal.out(JSON.stringify({ error: failure.message, exitCode: failure.exitCode }));
      // Cron mails whatever is printed. Finding the last run still going is no trouble, and an outage needs one mail.
      if (!options.quiet || !(failure instanceof BusyError || failure.isOldNews))
        terminal.err(`indexer ${command.name()}: ${failure.message}`);
    } finally {
      terminal.clear();
    }
  });
}

/** Runs one command line, and returns its exit code. */
export async function main(menu: Menu, argv: string[], surroundings: Surroundings): Promise<number> {
  const { terminal } = surroundings;
  let exitCode = 0;
  const program = new Command('indexer')
    .description('A Usenet indexer: scans headers, puts scattered uploads together, names them and hands out NZBs.')
    .version(packageVersion())
    .helpCommand(false)
    .addHelpText('after', FOOTER)
    .configureOutput({
      writeOut: (text) => terminal.out(text.trimEnd()),
      writeErr: (text) => terminal.err(text.trimEnd()),
    })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride();
  const words = argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv;
  for (const [heading, entries] of Object.entries(menu)) {
    for (const { name, summary, example, load } of entries) {
      const command = program
        .command(name)
        .helpGroup(`${heading}:`)
        .description(summary)
        .summary(`${summary}\n  indexer ${example}`);
      command.addHelpText('after', `\nExample:\n  indexer ${example}`);
      if (name === words[0]) wire(command, (await load()).default, surroundings, (code) => (exitCode = code));
    }
  }
  // Commander's own suggestions go by spelling alone.
  const [word = ''] = words;
  const namesakes = program.commands.map((each) => each.name()).filter((name) => name.split(':').includes(word));
  if (namesakes.length > 0 && !namesakes.includes(word))
    program.showSuggestionAfterError(false).showHelpAfterError(`(Did you mean ${namesakes.join(', ')}?)`);
  try {
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    if (argv.includes('--json')) terminal.out(JSON.stringify({ error: error.message, exitCode: 2 }));
    return 2;
  }
  return exitCode;
}
