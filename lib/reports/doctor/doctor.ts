import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withStore } from '../../cli/context.ts';
import type { Call } from '../../cli/verb.ts';
import { nativeDecoder } from '../../formats/yenc-decoder.ts';
import { diskShortage } from '../../jobs/disk.ts';
import type { Context } from '../../jobs/job.ts';
import { loadSettings, type Settings } from '../../settings.ts';
import { type Check, failed, failedBy, ok, warning } from './check.ts';
import { checkProviders } from './providers.ts';

const READABLE_BY_OTHERS = 0o044;
/** These are read before indexer.env is. */
const ENVIRONMENT_ONLY = /^(?:INDEXER_HOME|XDG_DATA_HOME|NODE_\w+)$/;

function checkSettingsFile({ home }: Settings): Check {
  const path = join(home, 'indexer.env');

  if (!existsSync(path))
    return warning('Settings', `There is no ${path}, and cron has no environment: put the settings there`);
  // Windows has no such modes, and reports every file as open to all.
  if (statSync(path).mode & READABLE_BY_OTHERS && process.platform !== 'win32')
    return warning('Settings', `Other users can read the passwords in ${path}: chmod 600 it`);
  return ok('Settings', path);
}

/** A misspelt name would otherwise go unnoticed, and its default be used. */
function checkNames({ unknownNames }: Settings): Check[] {
  return unknownNames.map((name) =>
    warning(
      'Settings',
      `${name} has no effect in indexer.env: ${ENVIRONMENT_ONLY.test(name) ? 'set it in the environment' : 'check its spelling'}`,
    ),
  );
}

function checkCorpus({ corpusDir }: Settings): Check[] {
  if (!corpusDir) return [];
  let folder = corpusDir;
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}/.`, constants.W_OK);
    return [ok('Corpus', corpusDir)];
  } catch {
    return [failed('Corpus', `Cannot write to ${folder}: mend that, or change CORPUS_DIR`)];
  }
}

function checkDisk(context: Context): Check[] {
  const shortage = diskShortage(context);
  return shortage ? [failed('Disk', `Scanning is paused, since ${shortage}: free some space`)] : [];
}

async function checkStoreAndProvider(call: Call, settings: Settings): Promise<Check[]> {
  try {
    return await withStore(call, 'current', async (context) => [
      ok('Store', `${context.engine.kind}, ${context.engine.location} · up to date`),
      ...checkDisk(context),
      ...(await checkProviders(settings, call, context)),
    ]);
  } catch (error) {
    call.signal.throwIfAborted();
    return [failedBy('Store', error), ...(await checkProviders(settings, call, null))];
  }
}

function checkDecoder(): Check {
  if (nativeDecoder()) return ok('yEnc', 'the yencode addon is built');
  return warning(
    'yEnc',
    "The yencode addon is not built for this Node, so a slower decoder is used: install python3, make, g++ and Node's headers, then reinstall",
  );
}

/** Checks all that a job needs, as far as each fault allows, and creates nothing. */
export async function diagnose(call: Call): Promise<{ checks: Check[]; exitCode: number }> {
  let settings: Settings;
  try {
    settings = loadSettings(call.environment);
  } catch (error) {
    return { checks: [failedBy('Settings', error), checkDecoder()], exitCode: 2 };
  }
  const checks = [
    checkSettingsFile(settings),
    ...checkNames(settings),
    ...checkCorpus(settings),
    ...(await checkStoreAndProvider(call, settings)),
    checkDecoder(),
  ];
  return { checks, exitCode: checks.some(({ result }) => result === 'failed') ? 1 : 0 };
}
