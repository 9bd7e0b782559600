import { reclass } from '../lib/backfills/reclass.ts';
import { defineJob } from '../lib/cli/job-verb.ts';

export default defineJob(reclass);
