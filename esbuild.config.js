import { rmSync } from 'node:fs';
import { build } from 'esbuild';

// Cron starts jobs every minute, and loading their 300 modules one by one would be most of an idle job's time. So what
// every job needs is bundled. The packages that few need, or that bring files of their own, are left out.
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['bin/indexer.ts'],
  outdir: 'dist/bin',
  chunkNames: '../parts/[name]-[hash]',
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  lineLimit: 120,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['@electric-sql/pglite', 'iconv-lite', 'saxes'],
  // Commander is CommonJS, and requires Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
