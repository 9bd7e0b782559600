import { readable } from '../lib/upkeep/readable.ts';
import { defineJob } from '../lib/cli/job-verb.ts';

export default defineJob(readable);
