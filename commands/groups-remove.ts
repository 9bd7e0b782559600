import { withStore } from '../lib/cli/context.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { removeGroups } from '../lib/operator/groups.ts';

export default defineVerb({
  writes: true,
  arguments: '<group...>',
  run: (call) =>
    withStore(call, 'current', async (context) => {
      const groups = await removeGroups(context, call.args);
      const { dryRun } = context;
      return {
        json: { groups, dryRun },
        text: `${dryRun ? 'Would stop' : 'Stopped'} scanning ${groups.join(', ')}. The releases stay.`,
      };
    }),
});
