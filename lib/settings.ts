import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, UsageError } from './errors.ts';
import { parseServerUrl, type ServerAddress, settingOf } from './nntp/address.ts';
import { DAY, GB } from './units.ts';

export type Environment = Record<string, string | undefined>;

export interface Settings {
  home: string;
  databaseUrl: string | null;
  /** The first is scanned, and the others fill in. Empty where NNTP_URL is not set. */
  providers: ProviderSettings[];
  timeoutSeconds: number;
  adultSpots: boolean;
  corpusDir: string | null;
  corpusBytes: number;
  minFreeBytes: number;
  leaseSeconds: number;
  catalogDays: number | null;
  apiKey: string | null;
  /** API_KEY_ALICE is under `alice`. */
  personalKeys: Record<string, string>;
  publicUrl: string | null;
  pending: PendingSettings;
  /** Names in `indexer.env` that mean nothing there. */
  unknownNames: string[];
}

export interface ProviderSettings {
  /** 1 for NNTP_URL, 2 for NNTP_URL_2, and so on. */
  number: number;
  server: ServerAddress;
  connections: number;
  dailyBytes: number;
}

export interface PendingSettings {
  /** The ladder's share of each claim. */
  share: number;
  /** A class or signature is dropped once it has this many climbs, and no more than this share named. */
  dropClimbs: number;
  dropYield: number;
  /** The share of releases that is probed whatever the verdicts say. */
  sample: number;
  waitingDays: number;
  finishedDays: number;
}

/** Late files and the 48-hour windows need what was stored in the last week. */
export const MIN_KEEP_DAYS = 7;

const PROVIDER_NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const SWITCHES: Record<string, number> = { yes: 1, true: 1, on: 1, 1: 1, no: 0, false: 0, off: 0, 0: 0 };
const ASSIGNMENT =
  /^(?:export\s+)?(\w+)\s*=(?:\s+(?![\s#]))?(?:"(.*?)"|'(.*?)'|(?!\s*["'])(.*?))(?:(?:\s+|(?<=["']))#.*)?$/;
const SIZE = /^(\d+(?:\.\d+)?(?:e\d+)?)\s*(?:([kmgt])(i?))?b?$/i;

/** `NAME=value` lines. A `#` starts a comment only after a space, as in the shell, so passwords keep theirs. */
function readSettingsFile(path: string): Environment {
  if (!existsSync(path)) return {};
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read ${path} (${messageOf(error)}): it must be readable, and saved as UTF-8`);
  }
  const values: Environment = {};
  text.split(/\r\n?|\n/).forEach((written, index) => {
    const line = written.trim();
    if (line === '' || line.startsWith('#')) return;
    const [, name, ...forms] = ASSIGNMENT.exec(line) ?? [];
    if (!name) throw new UsageError(`Line ${index + 1} of ${path} is not NAME=value, with any quotes closed`);
    values[name.toUpperCase()] = forms.find((form) => form !== undefined);
  });
  return values;
}

export function parseSize(text: string): number {
  const [, digits, prefix = ' ', binary] = SIZE.exec(text) ?? [];
  return Math.round(Number(digits) * (binary ? 1024 : 1000) ** ' kmgt'.indexOf(prefix.toLowerCase()));
}

/** The settings from the environment and, for what that leaves unset, from `indexer.env`. All are checked. */
export function loadSettings(environment: Environment = process.env): Settings {
  const userHome = environment.HOME || homedir();
  // Neither cron nor a settings file expands these, as the shell does.
  const expanded = (path: string): string => path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => userHome);
  const dataFolder = environment.XDG_DATA_HOME || join(userHome, '.local', 'share');
  const home = resolve(expanded(environment.INDEXER_HOME || join(dataFolder, 'indexer')));
  const file = readSettingsFile(join(home, 'indexer.env'));
  const unread = new Set(Object.keys(file));
  const text = (name: string): string | null => {
    unread.delete(name);
    return (environment[name] ?? file[name]) || null;
  };

  const checked =
    (wanted: string, isValid: (value: number) => boolean, parse: (text: string) => number = Number) =>
    <Fallback>(name: string, fallback: Fallback): number | Fallback => {
      const given = text(name)?.trim();
      if (!given) return fallback;
      const value = parse(given);
      if (Number.isFinite(value) && isValid(value)) return value;
      throw new UsageError(`${name} must be ${wanted}, not ${JSON.stringify(given)}`);
    };
  const count = checked('a whole number from 1', (value) => Number.isInteger(value) && value >= 1 && value < 2 ** 31);
  const seconds = checked(
    `a whole number from 1 to ${DAY}`,
    (value) => Number.isInteger(value) && value >= 1 && value <= DAY,
  );
  const share = checked('a number from 0 to 1', (value) => value >= 0 && value <= 1);
  const days = checked(
    `a number of days from ${MIN_KEEP_DAYS} to 36500`,
    (value) => value >= MIN_KEEP_DAYS && value <= 36_500,
  );
  const size = checked('a size such as 50GB', (value) => value >= 0, parseSize);

  const isOn = checked(
    'yes or no',
    () => true,
    (word) => SWITCHES[word.toLowerCase()] ?? NaN,
  );
  const providers = PROVIDER_NUMBERS.flatMap((number) => {
    const own = (name: string): string => settingOf(number, name);
    const [url, password] = [text(own('NNTP_URL')), text(own('NNTP_PASSWORD'))];
    const limits = {
      connections: count(own('NNTP_CONNECTIONS'), 8),
      dailyBytes: size(own('NNTP_DAILY_BYTES'), 50 * GB),
    };
    return url ? [{ number, server: parseServerUrl(url, password ?? undefined, number), ...limits }] : [];
  });
  if (providers[0] && providers[0].number > 1)
    throw new UsageError(`NNTP_URL_${providers[0].number} only fills in for NNTP_URL, which is not set`);
  const personalKeys = Object.keys({ ...file, ...environment }).flatMap((name) => {
    const [person, key] = name.startsWith('API_KEY_') ? [name.slice('API_KEY_'.length), text(name)] : [];
    return person && key ? [[person.toLowerCase(), key] as const] : [];
  });
  const corpusDir = text('CORPUS_DIR');
  return {
    home,
    databaseUrl: text('DATABASE_URL'),
    providers,
    timeoutSeconds: seconds('NNTP_TIMEOUT_SECONDS', 60),
    adultSpots: isOn('SPOTNET_ADULT', 0) === 1,
    corpusDir: corpusDir && resolve(home, expanded(corpusDir)),
    corpusBytes: size('CORPUS_MAX_BYTES', 10 * GB),
    minFreeBytes: size('MIN_FREE_BYTES', 1 * GB),
    leaseSeconds: seconds('LEASE_SECONDS', 120),
    catalogDays: days('CATALOG_DAYS', null),
    apiKey: text('API_KEY'),
    personalKeys: Object.fromEntries(personalKeys),
    publicUrl: text('PUBLIC_URL'),
    pending: {
      share: share('PENDING_SHARE', 0.5),
      dropClimbs: count('PENDING_DROP_CLIMBS', 100),
      dropYield: share('PENDING_DROP_YIELD', 0.005),
      sample: share('PENDING_SAMPLE', 0.02),
      waitingDays: days('PENDING_WAITING_DAYS', 30),
      finishedDays: days('PENDING_FINISHED_DAYS', MIN_KEEP_DAYS),
    },
    unknownNames: [...unread],
  };
}

export function firstProvider({ providers: [first], home }: Settings): ProviderSettings {
  if (first) return first;
  throw new UsageError(`NNTP_URL is not set: put NNTP_URL=nntps://user@host in ${join(home, 'indexer.env')}`);
}
