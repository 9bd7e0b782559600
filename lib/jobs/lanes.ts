import type { Job } from './job.ts';

/**
 * Works on up to `lanes` claims side by side, so that the network and the database are busy with one while another is
 * read. Claims are made one at a time, and together keep to the job's budget. It ends when nothing is under way and
 * nothing can be claimed, or with the first failure, once the other lanes have finished.
 */
export async function inLanes<Item>(
  job: Job,
  { size, lanes }: { size: number; lanes: number },
  claim: (room: number) => Promise<Item[]>,
  work: (claimed: Item[]) => Promise<void>,
): Promise<void> {
  // A dry run is one transaction.
  const width = job.dryRun ? 1 : lanes;
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let underWay = 0;

  function start(claimed: Item[]): void {
    underWay += claimed.length;
    const lane: Promise<void> = work(claimed)
      .catch((error: unknown) => void failures.push(error))
      .finally(() => {
        underWay -= claimed.length;
        running.delete(lane);
      });
    running.add(lane);
  }

  try {
    while (failures.length === 0) {
      const before = [...running];
      const room = running.size < width ? job.room(size, underWay) : 0;
      const claimed = room > 0 ? await claim(room) : [];
      if (claimed.length > 0) start(claimed);
      else if (before.length === 0) break;
      // What a lane stores may call for more work.
      else await Promise.race(before);
    }
  } finally {
    await Promise.all(running);
  }
  if (failures.length > 0) throw failures[0];
}
