import { Option } from 'commander';
import { change, withStore } from '../lib/cli/context.ts';
import { releaseId, wholeNumber } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { idOf } from '../lib/lists.ts';
import { unmerge } from '../lib/merge/unmerge.ts';
import { plural } from '../lib/units.ts';

export default defineVerb<{ last?: number }>({
  writes: true,
  arguments: '<id>',
  options: [
    new Option('--last [count]', 'undo only the newest merge, or this many').preset('1').argParser(wholeNumber),
  ],
  run: (call) =>
    withStore(call, 'current', async (context) => {
      const { dryRun } = context;
      const id = releaseId(call.args[0]!);
      const { undone, parts } = await change(context, (batch) => unmerge(batch, id, call.options.last));
      const merges = undone.map(({ id: merge, via, evidence, moved }) => ({
        merge,
        via,
        evidence,
        releases: moved.map(([root]) => root),
      }));
      const releases = parts.map(({ family, assessment }) => ({
        id: family.id,
        name: assessment.names[0]?.name ?? null,
        files: family.files.length,
      }));
      const lines = [
        `${dryRun ? 'Would undo' : 'Undid'} ${plural(merges.length, 'merge')}, leaving ${plural(releases.length, 'release')}. ${dryRun ? 'Nothing changed.' : 'No rule will join them again.'}`,
        ...merges.map(({ merge, via, evidence }) => `  merge ${merge} via ${via}: ${evidence}`),
        '',
        ...releases.map((part) => `  ${part.id}  ${part.name ?? '(unnamed)'}  ${plural(part.files, 'file')}`),
        ...(dryRun
          ? []
          : ['', `Undo: indexer edit ${releases[0]!.id} --join ${releases.slice(1).map(idOf).join(' ')}`]),
      ];
      return {
        json: { merges, releases, dryRun },
        text: merges.length > 0 ? lines.join('\n') : `Release ${id} has no merge to undo.`,
      };
    }),
});
