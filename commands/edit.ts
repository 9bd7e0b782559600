import { Option } from 'commander';
import { currentId } from '../lib/catalog/current-id.ts';
import { change, withStore } from '../lib/cli/context.ts';
import { releaseId } from '../lib/cli/values.ts';
import { defineVerb, type Report } from '../lib/cli/verb.ts';
import { entriesFor } from '../lib/derive/entries.ts';
import { UsageError } from '../lib/errors.ts';
import type { Context } from '../lib/jobs/job.ts';
import { deleteRelease, editRelease, type Correction } from '../lib/operator/edit.ts';
import { describeDeleting, describeEditing } from '../lib/reports/corrections.ts';
import { categoryName, parseCategory } from '../lib/titles/categories.ts';

interface EditOptions {
  password?: string | false;
  category?: string | false;
  list?: boolean;
  hide?: boolean;
  byRules?: boolean;
  join?: string[];
  delete?: boolean;
}

/** RAR and 7-Zip take no more than this, and an NZB must be able to carry it. */
const PASSWORD = /^[^\p{Cc}\p{Cs}\ufffe\uffff]{1,255}$/u;

function correctionOf({ password, category, list, hide, byRules }: EditOptions): Correction {
  // Commander would repeat a value that it refuses.
  if (typeof password === 'string' && !PASSWORD.test(password))
    throw new UsageError('Give a password of 1 to 255 characters, none of them a control character');
  return {
    ...(password !== undefined && { password: password || null }),
    ...(category !== undefined && { category: category === false ? null : parseCategory(category) }),
    ...((list ?? hide ?? byRules) && { listed: byRules ? null : !hide }),
  };
}

async function edit(context: Context, wanted: number, others: number[], correction: Correction): Promise<Report> {
  const { dryRun } = context;
  const { family, assessment, joined } = await change(context, (batch) =>
    editRelease(batch, wanted, others, correction),
  );
  const entry = (await entriesFor(context.db, [{ family, assessment }]))[0]!.after;
  const editing = {
    id: family.id,
    name: assessment.names[0]?.name ?? null,
    joined,
    files: family.files.length,
    hasPassword: assessment.password !== null,
    category: entry ? categoryName(entry.category) : null,
    hidden: assessment.hidden,
  };
  return { json: { ...editing, dryRun }, text: describeEditing(editing, correction, dryRun) };
}

async function remove(context: Context, wanted: number): Promise<Report> {
  const { dryRun } = context;
  const { id, entry, files } = await change(context, (batch) => deleteRelease(batch, wanted));
  const deleting = { id, name: entry?.name ?? null, files: files.length };
  return { json: { ...deleting, deleted: true, dryRun }, text: describeDeleting(deleting, dryRun) };
}

export default defineVerb<EditOptions>({
  writes: true,
  arguments: '<id>',
  options: [
    new Option('--password <password>', 'the password that opens it, which goes out in its NZB'),
    new Option('--no-password', 'take back the password that was given'),
    new Option('--category <category>', 'such as TV, TV/HD or 5040'),
    new Option('--no-category', 'take back the category that was given'),
    new Option('--list', 'list it, whatever the rules say').conflicts(['hide', 'byRules']),
    new Option('--hide', 'hide it, whatever the rules say').conflicts('byRules'),
    new Option('--by-rules', 'take back --list or --hide'),
    new Option('--join <ids...>', 'join these releases into it; this also undoes an unmerge'),
    new Option('--delete', 'remove it, so that no scan finds it again').conflicts([
      'password',
      'category',
      'list',
      'hide',
      'byRules',
      'join',
    ]),
  ],
  run(call) {
    const { options } = call;
    const [id, others, correction] = [
      releaseId(call.args[0]!),
      (options.join ?? []).map(releaseId),
      correctionOf(options),
    ];
    if (!options.delete && others.length + Object.keys(correction).length === 0)
      throw new UsageError(
        'Say what to change: --password, --category, --list, --hide, --by-rules, --join or --delete',
      );
    return withStore(call, 'current', async (context) => {
      const [first, ...rest] = await Promise.all([id, ...others].map((each) => currentId(context.db, each)));
      return options.delete ? remove(context, first!) : edit(context, first!, rest, correction);
    });
  },
});
