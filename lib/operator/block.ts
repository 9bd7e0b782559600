import { currentId } from '../catalog/current-id.ts';
import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { refreshReleases } from '../derive/refresh.ts';
import { UsageError } from '../errors.ts';
import { cleanText } from '../formats/text.ts';
import type { Context } from '../jobs/job.ts';
import { inBatch } from '../learning/batch.ts';
import { idOf, partition } from '../lists.ts';
import { type Block, blocksFamily, loadBlocks } from '../releases/blocks.ts';
import { claimed } from '../releases/claims.ts';
import type { Family } from '../releases/family.ts';
import { loadFamilies, noSuchRelease, rootIds } from '../releases/load.ts';
import { blockedReleases, mayBeBlocked } from './block-pages.ts';

export type BlockRule = Omit<Block, 'id'>;

/** What adding or removing a block did, or would do. */
export interface BlockEffect {
  /** Null for a rule that a dry run did not store, or one that an interrupted run had removed. */
  block: Block | null;
  releases: number;
  examples: { id: number; name: string | null; poster: string }[];
}

const MAX_EXAMPLES = 10;
/** What nearly every subject or poster has in it. */
const BOILERPLATE = /yenc|[\s*@.<>"()[\]/-]/gi;

const matches = (rule: BlockRule, family: Family): boolean => blocksFamily(rule, family, family.entry?.name);

async function checkedRule(db: Db, { kind, pattern: typed }: BlockRule): Promise<BlockRule> {
  const pattern = cleanText(typed);
  if (pattern.replace(BOILERPLATE, '') === '')
    throw new UsageError(`${JSON.stringify(pattern)} would block nearly everything: give a word or an address`);
  if (kind !== 'release') return { kind, pattern };
  const id = await currentId(db, Number(pattern));
  if ((await rootIds(db, [id])).length === 0) throw noSuchRelease(pattern);
  return { kind, pattern: String(id) };
}

/** Refreshes those of the releases that are affected, a page to a transaction. */
async function refreshAffected(
  context: Context,
  pages: AsyncIterable<number[]>,
  isAffected: (family: Family) => boolean,
): Promise<Omit<BlockEffect, 'block'>> {
  const effect: Omit<BlockEffect, 'block'> = { releases: 0, examples: [] };
  for await (const page of pages) {
    context.signal.throwIfAborted();
    const affected = (await loadFamilies(context.db, page)).filter(isAffected);
    const ids = affected.map(idOf);
    if (ids.length > 0 && !context.dryRun) await inBatch(context, (batch) => refreshReleases(batch, ids));
    effect.releases += ids.length;
    for (const { id, entry, root } of affected.slice(0, MAX_EXAMPLES - effect.examples.length)) {
      effect.examples.push({ id, name: entry?.name ?? null, poster: root.poster });
    }
  }
  return effect;
}

/** Stores a rule and hides what it matches, but for what is listed by hand. A second run finishes an interrupted one. */
export async function addBlock(context: Context, wanted: BlockRule): Promise<BlockEffect> {
  const { db, dryRun } = context;
  const rule = await checkedRule(db, wanted);
  if (!dryRun) await insertRows(db, 'blocks', [rule], KEEP_EXISTING);
  const block = (await loadBlocks(db)).find(({ kind, pattern }) => kind === rule.kind && pattern === rule.pattern);
  const isHidden = (family: Family): boolean => matches(rule, family) && claimed(family.claims, 'listed') !== true;
  const effect = await refreshAffected(context, mayBeBlocked(context, rule), isHidden);
  return { block: block ?? null, ...effect };
}

/** Removes a rule, and frees whatever no other rule matches, even if an interrupted run has removed it already. */
export async function removeBlock(context: Context, id: number): Promise<BlockEffect> {
  const { db, dryRun } = context;
  const [[block = null], others] = partition(await loadBlocks(db), (each) => each.id === id);
  if (block && !dryRun) await db.deleteFrom('blocks').where('id', '=', id).execute();
  const isFree = (family: Family): boolean => !others.some((other) => matches(other, family));
  const effect = await refreshAffected(context, blockedReleases(context), isFree);
  if (!block && effect.releases === 0)
    throw new UsageError(`There is no block ${id}: see \`indexer rules:block --list\``);
  return { block, ...effect };
}
