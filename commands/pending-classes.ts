import { defineJob } from '../lib/cli/job-verb.ts';
import { reclass } from '../lib/upkeep/reclass.ts';

export default defineJob(reclass);
