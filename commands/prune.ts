import { defineJob } from '../lib/cli/job-verb.ts';
import { prune } from '../lib/upkeep/prune.ts';

export default defineJob(prune);
