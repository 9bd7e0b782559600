import type { Parameters } from 'fast-check';

const QUICK_RUNS = 200;
const QUICK_SEED = 3977;

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);

/**
 * Parameters for `fc.assert`: seeded and quick by default. With FUZZ_SECONDS set, each property runs that long from
 * a fresh seed, which a failure prints:
 *
 *     FUZZ_SECONDS=120 npx vitest run --testTimeout=0 test/fuzz
 */
export const fuzzing = (
  seconds > 0
    ? { numRuns: Number.POSITIVE_INFINITY, interruptAfterTimeLimit: seconds * 1000 }
    : { numRuns: QUICK_RUNS, seed: QUICK_SEED }
) satisfies Parameters;
