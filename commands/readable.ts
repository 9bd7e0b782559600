import { defineJob } from '../lib/cli/job-verb.ts';
import { readable } from '../lib/catalog/readable.ts';

export default defineJob(readable);
