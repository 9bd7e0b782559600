import { defineJob } from '../lib/cli/job-verb.ts';
import { settle } from '../lib/scan/settle.ts';

export default defineJob(settle);
