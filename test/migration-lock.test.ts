import { expect, onTestFinished, test, vi } from 'vitest';
import { migrate } from '../lib/db/migrations.ts';
import { BusyError } from '../lib/errors.ts';

test('migrate waits two minutes for another, and then is busy', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const tryLock = vi.fn(async () => {
    vi.setSystemTime(Date.now() + 70_000);
    return null;
  });
  await expect(migrate({ engine: { tryLock } } as never)).rejects.toThrow(BusyError);
  expect(tryLock).toHaveBeenCalledTimes(2);
});
