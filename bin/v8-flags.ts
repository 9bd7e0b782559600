export const V8_FLAGS = [
  // Each batch of headers leaves some 10 MB of garbage in a heap of 25. Left alone, V8 collects the whole heap every time.
  '--heap-growing-percent=300',
  // A job lasts seconds. Left alone, V8 spends a quarter of its CPU time compiling deeply inlined code.
  '--max-inlined-bytecode-size-cumulative=200',
  // Most runs of PGlite last a second or two. Left alone, V8 spends a third of that optimising code that is run only once.
  '--wasm-tiering-budget=20000000',
];
