import { defineJob } from '../lib/cli/job-verb.ts';
import { name } from '../lib/pending/name.ts';

export default defineJob(name);
