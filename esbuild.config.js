import { hash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Cron starts jobs every minute, and loading their 300 modules one by one would be most of an idle job's time. So they
// are one script, which bin/code-cache.ts runs, and in which a module is evaluated only once a verb needs it.
const script = {
  outdir: 'dist/bin',
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'ownUrl' },
};
const OWN_URL = "'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href;";
const PROGRAM = 'dist/bin/program.js';

rmSync('dist', { recursive: true, force: true });
await build({ ...script, entryPoints: ['bin/indexer.ts'], banner: { js: OWN_URL } });
await build({
  ...script,
  entryPoints: ['bin/program.ts'],
  minifyWhitespace: true,
  lineLimit: 120,
  // The packages that few verbs need, or that bring files of their own.
  external: ['@electric-sql/pglite', 'iconv-lite', 'saxes'],
  banner: { js: `(function (require, __filename) { ${OWN_URL}` },
  footer: { js: '})' },
});
appendFileSync(PROGRAM, `// ${hash('sha256', readFileSync(PROGRAM))}\n`);
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
