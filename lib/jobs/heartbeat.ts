/**
 * Calls `beat` at intervals, never two at once, until the returned function is called. A beat that fails is let go:
 * the job's own next query meets the same trouble and reports it.
 */
export function everySeconds(seconds: number, beat: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<unknown> | null = null;
  const timer = setInterval(() => {
    running ??= beat()
      .catch(() => {})
      .finally(() => (running = null));
  }, seconds * 1000);
  return async () => {
    clearInterval(timer);
    await running;
  };
}
