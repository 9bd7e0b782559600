import { defineJob } from '../lib/cli/job-verb.ts';
import { runStage } from '../lib/jobs/stage.ts';
import { summariseClasses } from '../lib/learning/class-table.ts';
import { publishRules } from '../lib/learning/rules.ts';
import { describeClasses } from '../lib/reports/classes.ts';

export default defineJob({
  start: (context, budget) => runStage(context, publishRules, budget),
  async appendix({ db }) {
    const classes = await summariseClasses(db);
    return { json: { classes }, text: describeClasses(classes) };
  },
});
