import { defineJob } from '../lib/cli/job-verb.ts';
import { fold } from '../lib/merge/fold.ts';

export default defineJob(fold);
