import { defineVerb } from '../lib/cli/verb.ts';

export default defineVerb({ run: () => Promise.reject(new Error('Not built yet')) });
