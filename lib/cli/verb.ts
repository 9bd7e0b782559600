import type { Option } from 'commander';
import type { Store } from '../db/store.ts';
import type { Environment } from '../settings.ts';
import type { Terminal } from './terminal.ts';

/** What a verb has to say: one JSON document for scripts, and the same in words. */
export interface Report {
  json: unknown;
  text: string;
  /** Other than 0, the report is trouble, and is printed under --quiet too. */
  exitCode?: number;
}

export interface CommonOptions {
  json?: boolean;
  quiet?: boolean;
  dryRun?: boolean;
}

/** One call of a verb. */
export interface Call<Options = object> {
  args: string[];
  options: Options & CommonOptions;
  environment: Environment;
  terminal: Terminal;
  /** Aborted by SIGTERM and SIGINT. */
  signal: AbortSignal;
  /** A store that is open already, and is left open: for running many verbs in one process. */
  store?: Store;
  /** Prints a report at once, for verbs that give a line for each of many things. */
  print: (report: Report) => void;
}

export interface Verb<Options = object> {
  /** In commander's notation, such as `<group...>`. */
  arguments?: string;
  options?: Option[];
  /** It takes --dry-run. */
  writes?: boolean;
  run(call: Call<Options>): Promise<Report | null>;
}

export function defineVerb<Options = object>(verb: Verb<Options>): Verb<Options> {
  return verb;
}
