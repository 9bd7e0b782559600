import { defineJob } from '../lib/cli/job-verb.ts';
import { prune } from '../lib/prune/prune.ts';

export default defineJob(prune);
