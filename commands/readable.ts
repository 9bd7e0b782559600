import { defineJob } from '../lib/cli/job-verb.ts';
import { readable } from '../lib/upkeep/readable.ts';

export default defineJob(readable);
