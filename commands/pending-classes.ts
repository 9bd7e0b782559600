import { reclass } from '../lib/upkeep/reclass.ts';
import { defineJob } from '../lib/cli/job-verb.ts';

export default defineJob(reclass);
