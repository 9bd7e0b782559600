import { defineJob } from '../lib/cli/job-verb.ts';
import { run } from '../lib/run.ts';

export default defineJob({ start: run });
