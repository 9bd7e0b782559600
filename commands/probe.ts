import { defineJob } from '../lib/cli/job-verb.ts';
import { probe } from '../lib/probe/probe.ts';

export default defineJob(probe);
