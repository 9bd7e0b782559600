import { assemble } from '../lib/assemble/assemble.ts';
import { defineJob } from '../lib/cli/job-verb.ts';

export default defineJob(assemble);
