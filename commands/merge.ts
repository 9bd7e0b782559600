import { defineJob } from '../lib/cli/job-verb.ts';
import { merge } from '../lib/merge/merge.ts';

export default defineJob(merge);
