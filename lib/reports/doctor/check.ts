import chalk from 'chalk';
import { explainOutage } from '../../db/outage.ts';
import { messageOf } from '../../errors.ts';
import { plural } from '../../units.ts';
import { labelled, paragraphs } from '../layout.ts';

/** One thing that the doctor looked at. Unless it is `ok`, its message ends with how to mend it. */
export interface Check {
  name: string;
  result: 'ok' | 'warning' | 'failed';
  message: string;
}

export const ok = (name: string, message: string): Check => ({ name, result: 'ok', message });
export const warning = (name: string, message: string): Check => ({ name, result: 'warning', message });
export const failed = (name: string, message: string): Check => ({ name, result: 'failed', message });

export function failedBy(name: string, error: unknown): Check {
  return failed(name, messageOf(explainOutage(error) ?? error));
}

const MARKS = { ok: chalk.green('✓'), warning: chalk.yellow('!'), failed: chalk.red('✗') };

export function describeChecks(checks: Check[]): string {
  const failures = checks.filter(({ result }) => result === 'failed').length;
  return paragraphs(
    checks.map(({ name, result, message }) => `${MARKS[result]} ${labelled(name, message)[0]}`),
    [
      failures > 0
        ? `${plural(failures, 'check')} failed. Mend that, then run indexer doctor again.`
        : 'Ready. Next: indexer run',
    ],
  );
}
