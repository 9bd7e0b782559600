// Cron starts jobs every minute, and compiling the program would be a third of an idle job's time. So what V8 has
// compiled for a verb is kept until the next day. Where it cannot be kept, the program only starts more slowly.
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';

const TODAY = `${Math.floor(Date.now() / 86_400_000)}-`;

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** What is in it gets run, so it must be this user's alone. `sudo` may have kept another's HOME. */
function ownFolder(): string | undefined {
  const isOwn = (path: string): boolean => statSync(path).uid === (process.getuid?.() ?? 0);
  const { XDG_CACHE_HOME: given } = process.env;
  const folder = given ? join(given, 'indexer') : join(homedir(), '.cache', 'indexer');
  if (!isOwn(given || homedir())) return undefined;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return isOwn(folder) ? folder : undefined;
}

function keep(folder: string, name: string, code: Buffer): void {
  const draft = join(folder, `${name}.${process.pid}`);
  writeFileSync(draft, code, { flush: true });
  renameSync(draft, join(folder, name));
  for (const file of readdirSync(folder)) if (/^\d+-/.test(file) && !file.startsWith(TODAY)) rmSync(join(folder, file));
}

/** Runs a file that is one function of `require` and its own path. */
export function runCached(path: string, verb: string): void {
  const source = readFileSync(path, 'utf8');
  // V8 itself tells programs apart only by their length. The last line of this one is a hash of the rest.
  const name = TODAY + hash('md5', `${source.slice(-100)} ${cachedDataVersionTag()} ${verb}`);
  const folder = attempt(ownFolder);
  const cachedData = folder ? attempt(() => readFileSync(join(folder, name))) : undefined;
  const script = new Script(source, { filename: path, cachedData });
  if (folder && (!cachedData || script.cachedDataRejected)) {
    process.on('exit', (code) => code === 0 && attempt(() => keep(folder, name, script.createCachedData())));
  }
  (script.runInThisContext() as (require: NodeJS.Require, path: string) => void)(createRequire(path), path);
}
