import { Option } from 'commander';
import { change, withStore } from '../lib/cli/context.ts';
import { defineVerb, type Report } from '../lib/cli/verb.ts';
import type { Context } from '../lib/jobs/job.ts';
import { retryAll } from '../lib/operator/retry.ts';
import { concernsOf } from '../lib/reports/status/concerns.ts';
import { describeFailures, loadFailures } from '../lib/reports/status/failures.ts';
import { loadHeld } from '../lib/reports/status/held.ts';
import { prometheusText } from '../lib/reports/status/prometheus.ts';
import { loadStatus } from '../lib/reports/status/status.ts';
import { describeConcerns, describeStatus } from '../lib/reports/status/text.ts';
import { plural } from '../lib/units.ts';

type StatusOptions = Partial<Record<'all' | 'json' | 'check' | 'prometheus' | 'errors' | 'retry', boolean>>;

/** As many as leave the rest of the report on the screen. */
const FIRST_GROUPS = { offset: 0, limit: 15 };

async function overview(context: Context, options: StatusOptions): Promise<Report> {
  const { check, prometheus } = options;
  const status = await loadStatus(context, (options.all ?? options.json ?? prometheus) ? undefined : FIRST_GROUPS);
  const concerns = concernsOf(status);
  const json = { concerns, ...status };
  if (check) return { json, text: describeConcerns(concerns), exitCode: concerns.length > 0 ? 1 : 0 };
  return { json, text: (prometheus ? prometheusText : describeStatus)(status, concerns) };
}

async function errors({ db }: Context): Promise<Report> {
  const [failures, held] = [await loadFailures(db), await loadHeld(db)];
  return { json: { failures, held }, text: describeFailures(failures, held) };
}

async function retry(context: Context): Promise<Report> {
  const { dryRun } = context;
  const retried = await change(context, retryAll);
  const items = plural(retried, 'item');
  return {
    json: { retried, dryRun },
    text: dryRun ? `Would retry ${items}. Nothing changed.` : `${items} will be tried again.`,
  };
}

export default defineVerb<StatusOptions>({
  writes: true,
  options: [
    new Option('--all', 'list every group, not only those that are furthest behind or busiest'),
    new Option('--check', 'print only what needs a person, and exit 1 if anything does').conflicts([
      'prometheus',
      'errors',
      'retry',
    ]),
    new Option('--prometheus', "print Prometheus's text format").conflicts(['errors', 'retry']),
    new Option('--errors', 'list what has failed or is put off').conflicts('retry'),
    new Option('--retry', 'have the jobs try all that again at once'),
  ],
  run: (call) =>
    withStore(call, call.options.retry ? 'current' : 'reading', (context) => {
      if (call.options.retry) return retry(context);
      return call.options.errors ? errors(context) : overview(context, call.options);
    }),
});
