import type { Menu, VerbEntry } from '../lib/cli/main.ts';

function verb(example: string, summary: string, load: VerbEntry['load']): VerbEntry {
  return { name: example.split(' ')[0]!, summary, example, load };
}

// prettier-ignore
export const menu: Menu = {
  'Get started': [
    verb('demo', 'See it all work, on a sample feed', () => import('./demo.ts')),
    verb('migrate', 'Create the store, or upgrade it', () => import('./migrate.ts')),
    verb('groups:add alt.binaries.example --since 7d', 'Start scanning groups', () => import('./groups-add.ts')),
    verb('doctor', 'Check settings, store and provider', () => import('./doctor.ts')),
  ],
  'Index, from cron': [
    verb('run --quiet', 'All the jobs below in turn, within one budget', () => import('./run.ts')),
    verb('scan --until-idle', 'Read new headers, then backfill', () => import('./scan.ts')),
    verb('settle', 'Ready the releases that have gone quiet', () => import('./settle.ts')),
    verb('probe --limit 500', 'Fetch the articles likeliest to tell a name', () => import('./probe.ts')),
    verb('assemble --dry-run', 'Turn promising stretches of shreds into files', () => import('./assemble.ts')),
    verb('merge --dry-run', 'Put scattered uploads together; name hash twins', () => import('./merge.ts')),
    verb('fold', 'Join stray sidecars to their uploads', () => import('./fold.ts')),
    verb('name', 'Move newly named releases into the catalog', () => import('./name.ts')),
    verb('check 8412', 'Ask whether releases are still there: those that are due, or these', () => import('./check.ts')),
    verb('rules:classes', 'Show the classes; publish those not worth probing', () => import('./rules-classes.ts')),
    verb('sweep "alt.binaries.*" --since 3d', 'Read headers again: those that were left out, or groups since a date', () => import('./sweep.ts')),
    verb('prune', 'Remove what has served or waited too long', () => import('./prune.ts')),
  ],
  'Look': [
    verb('status --check', 'How things stand, and what needs you', () => import('./status.ts')),
    verb('search harbour lights', 'Find releases by name', () => import('./search.ts')),
    verb('show 8412', 'Explain a release, by id, name, Message-ID or part of a subject', () => import('./show.ts')),
    verb('groups:list --remote "alt.binaries.*"', "List the scanned groups, or the server's", () => import('./groups-list.ts')),
    verb('inspect upload.par2', 'Read files or subjects as the indexer would', () => import('./inspect.ts')),
  ],
  'Steer': [
    verb('unmerge 8412 --dry-run', 'Undo the merges of a release', () => import('./unmerge.ts')),
    verb('rename 8412 "Harbour Lights"', 'Set a name, or reject a wrong one', () => import('./rename.ts')),
    verb('edit 8412 --hide', 'Set a password or category; list, hide, join or delete a release', () => import('./edit.ts')),
    verb('rules:block --poster spam@example.net', 'Hide a poster, a subject or name, or a release', () => import('./rules-block.ts')),
    verb('groups:remove alt.binaries.example', 'Stop scanning groups', () => import('./groups-remove.ts')),
  ],
  'In and out': [
    verb('export --all --out nzbs', 'Write NZB files', () => import('./export.ts')),
    verb('serve --port 5080', 'Answer Sonarr, Radarr and Prowlarr (Newznab), and a browser', () => import('./serve.ts')),
    verb('import old-nzbs/', 'Add NZB files to the catalog', () => import('./import.ts')),
    verb('db:dump backup.gz', 'Back the store up', () => import('./db-dump.ts')),
    verb('db:restore backup.gz', 'Fill an empty store from a dump', () => import('./db-restore.ts')),
  ],
  'After an upgrade': [
    verb('pending:classes --until-idle', 'Class the pending releases that have no class, or an old one', () => import('./pending-classes.ts')),
    verb('readable --until-idle', "Judge stored releases again under today's name rules", () => import('./readable.ts')),
  ],
};
