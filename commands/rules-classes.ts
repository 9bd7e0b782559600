import { defineJob } from '../lib/cli/job-verb.ts';
import { table } from '../lib/cli/table.ts';
import { runStage } from '../lib/jobs/stage.ts';
import { summariseClasses } from '../lib/learning/class-table.ts';
import { publishRules } from '../lib/learning/rules.ts';
import { formatBytes, formatCount } from '../lib/units.ts';

export default defineJob({
  start: (context, budget) => runStage(context, publishRules, budget),
  async appendix({ db, dryRun }) {
    const classes = await summariseClasses(db);
    const rows = classes.map(({ klass, description, climbs, names, waiting, bytesPerName, verdict }) => [
      String(klass),
      description,
      ...[climbs, names, waiting].map(formatCount),
      bytesPerName === null ? '–' : formatBytes(bytesPerName),
      verdict,
    ]);
    const headings = ['>#', 'CLASS', '>CLIMBS', '>NAMED', '>WAITING', '>BYTES A NAME', 'VERDICT'];
    return { json: { classes }, text: dryRun && rows.length > 0 ? table(headings, rows) : '' };
  },
});
