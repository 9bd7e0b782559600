import { readable } from '../lib/backfills/readable.ts';
import { defineJob } from '../lib/cli/job-verb.ts';

export default defineJob(readable);
