import { defineJob, type JobOptions } from '../lib/cli/job-verb.ts';
import { run } from '../lib/run.ts';

export default defineJob<JobOptions>({
  start: (context, budget, { options }) => run(context, budget, { withRests: !options.untilIdle }),
});
