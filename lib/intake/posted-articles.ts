import { loadGroups } from '../db/groups.ts';
import type { NzbSegment } from '../formats/nzb.ts';
import { BadNzb } from '../formats/nzb-reader.ts';
import type { Overviews } from '../headers/overviews.ts';
import { readAgain } from '../headers/read-again.ts';
import type { Job } from '../jobs/job.ts';
import { ServerFailure } from '../nntp/errors.ts';
import { OutOfAllowance } from '../provider/allowance.ts';
import { loadChunks, unpackChunks } from '../releases/chunks.ts';
import { loadReleases } from '../releases/load.ts';
import type { Release } from '../releases/release.ts';
import { type Offer, Unavailable } from './offers.ts';

/** A pending release stays pending: its chunks are made, and not stored. */
async function chunksOf(job: Job, overviews: Overviews, release: Release): Promise<Buffer[]> {
  if (release.chunked) return (await loadChunks(job.db, [release.id])).get(release.id)!;
  const groups = new Map((await loadGroups(job.db)).map((group) => [group.id, group]));
  const [reading] = await readAgain(job, overviews, groups, [release]).catch((error: unknown) => {
    // Only the first provider can be asked, and its outage must not stop the others' work.
    throw error instanceof ServerFailure ? new Unavailable(error.message) : error;
  });
  if (!reading) throw new OutOfAllowance('finishing');
  return reading.draft.packed();
}

/** A posted NZB's articles. Where its subject did not show what it is, the scan has kept only a few of them. */
export async function postedArticles(job: Job, overviews: Overviews, offer: Offer): Promise<NzbSegment[]> {
  const { parts, release: id } = offer.articles!;
  if (id === undefined) return parts;
  const [release] = await loadReleases(job.db, [id]);
  const position = release?.files.findIndex(({ samples }) => samples[0]?.messageId === offer.message_id) ?? -1;
  if (!release || position < 0) throw new BadNzb('its release was removed');
  const articles = unpackChunks(await chunksOf(job, overviews, release)).get(position) ?? [];
  if (articles.length < release.files[position]!.parts) throw new Unavailable('the server does not list all of it');
  return articles;
}
