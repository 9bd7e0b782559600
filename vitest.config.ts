import { defineConfig } from 'vitest/config';

// The interop tests need root and other people's programs, so they run on their own.
const suite = process.env.INTEROP
  ? { include: ['test/interop/*.test.ts'] }
  : { include: ['test/**/*.test.ts'], exclude: ['test/interop/**'] };

export default defineConfig({
  test: { ...suite, testTimeout: 60_000, hookTimeout: 60_000 },
});
