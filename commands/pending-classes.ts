import { defineJob } from '../lib/cli/job-verb.ts';
import { reclass } from '../lib/pending/reclass.ts';

export default defineJob(reclass);
