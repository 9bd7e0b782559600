import { Option } from 'commander';
import { withStore } from '../lib/cli/context.ts';
import { wholeNumber } from '../lib/cli/values.ts';
import { defineVerb } from '../lib/cli/verb.ts';
import { UsageError } from '../lib/errors.ts';
import { addBlock, removeBlock } from '../lib/operator/block.ts';
import { loadBlocks } from '../lib/releases/blocks.ts';
import { describeAdding, describeBlocks, describeRemoving } from '../lib/reports/blocks.ts';

const ACTIONS = ['poster', 'subject', 'release', 'list', 'remove'] as const;

export default defineVerb<{ poster?: string; subject?: string; release?: number; list?: boolean; remove?: number }>({
  writes: true,
  options: [
    new Option('--poster <pattern>', 'block posters that contain this, in any letter case; * stands for anything'),
    new Option('--subject <pattern>', 'block subjects and names that contain this, likewise'),
    new Option('--release <id>', 'block one release').argParser(wholeNumber),
    new Option('--list', 'list the blocks'),
    new Option('--remove <id>', 'remove a block, and show again what it hid').argParser(wholeNumber),
  ],
  run(call) {
    const { options } = call;
    const [action, ...others] = ACTIONS.filter((name) => options[name] !== undefined);
    if (!action || others.length > 0)
      throw new UsageError('Give one of --poster, --subject, --release, --list and --remove');
    return withStore(call, 'current', async (context) => {
      const { db, dryRun } = context;
      if (action === 'list') {
        const blocks = await loadBlocks(db);
        return { json: { blocks }, text: describeBlocks(blocks) };
      }
      if (action === 'remove') {
        const effect = await removeBlock(context, options.remove!);
        return { json: { ...effect, dryRun }, text: describeRemoving(effect, dryRun) };
      }
      const effect = await addBlock(context, { kind: action, pattern: String(options[action]) });
      return { json: { ...effect, dryRun }, text: describeAdding(effect, dryRun) };
    });
  },
});
