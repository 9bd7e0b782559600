import { defineVerb } from '../lib/cli/verb.ts';
import { describeChecks } from '../lib/reports/doctor/check.ts';
import { diagnose } from '../lib/reports/doctor/doctor.ts';

export default defineVerb({
  async run(call) {
    const { checks, exitCode } = await diagnose(call);
    return { json: { checks }, text: describeChecks(checks), exitCode };
  },
});
