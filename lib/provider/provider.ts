import type { Job } from '../jobs/job.ts';
import type { NewsClient } from '../nntp/client.ts';
import { LoginRefused } from '../nntp/errors.ts';
import { requireServer } from '../settings.ts';
import { Allowance, type Traffic } from './allowance.ts';
import { rememberRefusal, requireNotRefused } from './login.ts';
import { Slots } from './slots.ts';

/** The news server, within the limits that all jobs share. */
export interface Provider {
  /** Takes connection slots at its first call, so that a job with nothing to fetch takes none. */
  client(): Promise<NewsClient>;
  allowance: Allowance;
}

export async function withProvider<T>(
  job: Job,
  traffic: Traffic,
  work: (provider: Provider) => Promise<T>,
): Promise<T> {
  let open: { client: NewsClient; slots: Slots } | undefined;
  let opening: Promise<NewsClient> | undefined;
  let isClosed = false;

  async function connect(): Promise<NewsClient> {
    const address = requireServer(job.settings);
    await requireNotRefused(job.db, address);
    const { NewsClient } = await import('../nntp/client.ts');
    if (isClosed) throw new Error('The job has ended');
    const client = new NewsClient(address, {
      connections: 0,
      signal: job.signal,
      compress: traffic === 'header-bytes',
    });
    open = { client, slots: new Slots(job, client) };
    await open.slots.take();
    return client;
  }

  const allowance = new Allowance(job, traffic, () => open?.client.bytesRead ?? 0);
  try {
    return await work({ client: () => (opening ??= connect()), allowance });
  } catch (error) {
    if (open && error instanceof LoginRefused) await rememberRefusal(job.db, requireServer(job.settings), error);
    throw error;
  } finally {
    isClosed = true;
    await open?.client.close();
    // Without the store, the slots run out by themselves.
    await Promise.allSettled([open?.slots.release(), job.dryRun || allowance.close()]);
  }
}
