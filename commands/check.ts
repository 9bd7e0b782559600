import { check } from '../lib/check/check.ts';
import { defineJob } from '../lib/cli/job-verb.ts';
import { releaseId } from '../lib/cli/values.ts';
import { runStage } from '../lib/jobs/stage.ts';

export default defineJob({
  arguments: '[id...]',
  start: (context, budget, { args }) => runStage(context, check(args.map(releaseId)), budget),
});
