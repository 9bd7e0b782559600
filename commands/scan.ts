import { defineJob } from '../lib/cli/job-verb.ts';
import { scan } from '../lib/scan/scan.ts';

export default defineJob(scan);
