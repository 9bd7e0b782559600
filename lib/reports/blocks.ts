import { table } from '../cli/table.ts';
import type { BlockEffect } from '../operator/block.ts';
import type { Block } from '../releases/blocks.ts';
import { formatCount, plural } from '../units.ts';

function exampleLines({ releases, examples }: BlockEffect): string[] {
  const lines = examples.map(({ id, name, poster }) => `  ${id}  ${name ?? '(unnamed)'} · ${poster}`);
  return releases > lines.length ? [...lines, `  and ${formatCount(releases - lines.length)} more`] : lines;
}

export function describeAdding(effect: BlockEffect, dryRun: boolean): string {
  const { block, releases } = effect;
  const hidden = plural(releases, 'release');
  if (dryRun || !block) return [`Would hide ${hidden}. Nothing changed.`, ...exampleLines(effect)].join('\n');
  return [
    `Block ${block.id} hides ${hidden}. What it matches is no longer probed, and new posts of it are left out.`,
    ...exampleLines(effect),
    `Undo: indexer rules:block --remove ${block.id}`,
  ].join('\n');
}

export function describeRemoving(effect: BlockEffect, dryRun: boolean): string {
  const freed = plural(effect.releases, 'release');
  if (dryRun) return [`Would unblock ${freed}. Nothing changed.`, ...exampleLines(effect)].join('\n');
  return [`Unblocked ${freed}.`, ...exampleLines(effect), 'To read the posts that were left out: indexer sweep'].join(
    '\n',
  );
}

export function describeBlocks(blocks: Block[]): string {
  if (blocks.length === 0) return 'Nothing is blocked.';
  const rows = blocks.map(({ id, kind, pattern }) => [String(id), kind, pattern]);
  return table(['>ID', 'BY', 'PATTERN'], rows);
}
