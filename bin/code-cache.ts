// Cron starts jobs every minute, and compiling the program would be a third of an idle job's time. So what V8 has
// compiled for a verb is kept until the next day. Where it cannot be kept, the program only starts more slowly.
import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

const TODAY = `${Math.floor(Date.now() / 86_400_000)}-`;
const CHECKSUM_BYTES = 4;
/** Windows has no such permissions. */
const OTHERS_MAY_WRITE = process.platform === 'win32' ? 0 : 0o022;

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** What is in it gets run, so it must be this user's alone. `sudo` may have kept another's HOME. */
function ownFolder(): string | undefined {
  const user = process.getuid?.() ?? 0;
  const { XDG_CACHE_HOME: given } = process.env;
  const folder = given ? join(given, 'indexer') : join(homedir(), '.cache', 'indexer');
  if (statSync(given || homedir()).uid !== user) return undefined;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A link may be another's, wherever it leads.
  const { uid, mode } = lstatSync(folder);
  return uid === user && (mode & OTHERS_MAY_WRITE) === 0 ? folder : undefined;
}

/** V8 does not check what it is given, and damaged code would crash every run. */
function load(path: string): Buffer | undefined {
  const file = readFileSync(path);
  const code = file.subarray(CHECKSUM_BYTES);
  return file.readUInt32LE() === crc32(code) ? code : undefined;
}

function keep(folder: string, name: string, code: Buffer): void {
  const draft = join(folder, `${name}.${process.pid}`);
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(code));
  writeFileSync(draft, Buffer.concat([checksum, code]), { mode: 0o600 });
  renameSync(draft, join(folder, name));
  for (const file of readdirSync(folder)) if (/^\d+-/.test(file) && !file.startsWith(TODAY)) rmSync(join(folder, file));
}

/** Runs a file that is one function of `require` and its own path. */
export function runCached(path: string, verb: string): void {
  const source = readFileSync(path, 'utf8');
  // V8 itself tells programs apart only by their length. The last line of this one is a hash of the rest.
  const name = TODAY + hash('md5', `${source.slice(-100)} ${process.version} ${cachedDataVersionTag()} ${verb}`);
  const folder = attempt(ownFolder);
  const cachedData = folder ? attempt(() => load(join(folder, name))) : undefined;
  const script = new Script(source, { filename: path, cachedData });
  if (folder && (!cachedData || script.cachedDataRejected)) {
    process.on('exit', (code) => code === 0 && attempt(() => keep(folder, name, script.createCachedData())));
  }
  (script.runInThisContext() as (require: NodeJS.Require, path: string) => void)(createRequire(path), path);
}
