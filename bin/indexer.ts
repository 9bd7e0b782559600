#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runCached } from './code-cache.ts';

// These are loaded first: once one of V8's flags has changed, Node compiles its own modules afresh.
for (const name of ['child_process', 'fs/promises', 'perf_hooks', 'timers/promises', 'tls', 'tty', 'zlib'])
  process.getBuiltinModule(name);

// Each batch of headers leaves some 10 MB of garbage in a heap of 25. Left alone, V8 collects the whole heap every time.
setFlagsFromString('--heap-growing-percent=300');
// A job lasts seconds. Left alone, V8 spends a quarter of its CPU time compiling deeply inlined code.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
// Most runs of PGlite last a second or two. Left alone, V8 spends a third of that optimising code that is run only once.
setFlagsFromString('--wasm-tiering-budget=20000000');

runCached(fileURLToPath(new URL('program.js', import.meta.url)), process.argv[2] ?? '');
