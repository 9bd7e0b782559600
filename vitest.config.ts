import { defineConfig } from 'vitest/config';
import { V8_FLAGS } from './bin/v8-flags.ts';

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
const engines = process.env.TEST_DATABASE_URL ? ['embedded', 'postgres'] : ['embedded'];

/** Loading the program and warming PGlite up takes longer than most files' tests, so a worker does it only once. */
const shared = { ...timeouts, isolate: false, execArgv: V8_FLAGS };
/** It mocks one of Node's modules. */
const MOCKING = 'test/nntp/socket.test.ts';

const suite = [
  { ...shared, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/interop/**', 'test/store/**', MOCKING] },
  { name: 'mocking', include: [MOCKING] },
  ...engines.map((name) => ({ ...shared, name, include: ['test/store/**/*.test.ts'], env: { TEST_ENGINE: name } })),
];

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup.ts',
    // The interop tests need root and other people's programs, so they run on their own.
    ...(process.env.INTEROP
      ? { ...timeouts, include: ['test/interop/*.test.ts'] }
      : { projects: suite.map((test) => ({ test })), maxWorkers: '100%' }),
  },
});
