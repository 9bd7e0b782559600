import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
const engines = process.env.TEST_DATABASE_URL ? ['embedded', 'postgres'] : ['embedded'];

const suite = [
  {
    test: { ...timeouts, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/interop/**', 'test/store/**'] },
  },
  ...engines.map((engine) => ({
    test: { ...timeouts, name: engine, include: ['test/store/**/*.test.ts'], env: { TEST_ENGINE: engine } },
  })),
];

export default defineConfig({
  // The interop tests need root and other people's programs, so they run on their own.
  test: process.env.INTEROP
    ? { ...timeouts, include: ['test/interop/*.test.ts'] }
    : { projects: suite, globalSetup: 'test/support/setup.ts', maxWorkers: '100%' },
});
