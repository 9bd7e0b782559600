import { defineJob } from '../lib/cli/job-verb.ts';
import { name } from '../lib/probe/name.ts';

export default defineJob(name);
