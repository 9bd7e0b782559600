import { defineJob } from '../lib/cli/job-verb.ts';
import { settle } from '../lib/pending/settle.ts';

export default defineJob(settle);
