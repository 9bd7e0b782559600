#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runCached } from './code-cache.ts';
import { V8_FLAGS } from './v8-flags.ts';

// These are loaded first: once one of V8's flags has changed, Node compiles its own modules afresh.
for (const name of ['child_process', 'fs/promises', 'perf_hooks', 'timers/promises', 'tls', 'tty', 'zlib'])
  process.getBuiltinModule(name);
for (const flag of V8_FLAGS) setFlagsFromString(flag);

runCached(fileURLToPath(new URL('program.js', import.meta.url)), process.argv[2] ?? '');
