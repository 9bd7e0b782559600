import { describeStretch, stretchesOfShred } from '../../assemble/fate.ts';
import { groupProgress, type GroupProgress } from '../../db/groups.ts';
import { findOffer, type Offer } from '../../intake/offers.ts';
import type { Context } from '../../jobs/job.ts';
import { droppedClasses } from '../../learning/rules.ts';
import { type Block, loadBlocks } from '../../releases/blocks.ts';

/** The ways in which an upload can be on the server and not in the store. */
export interface Gaps {
  groups: GroupProgress[];
  droppedClasses: number[];
  blocks: Block[];
  /** How long an unnamed release is kept once its climb has ended. */
  finishedDays: number;
  /** The stretches of shreds that the Message-ID may be in, each with what became of it. */
  stretches: { id: number; fate: string }[];
  /** The spot or posted NZB that has the Message-ID. */
  offer: Pick<Offer, 'source' | 'state' | 'error'> | null;
}

export async function loadGaps({ db, settings }: Context, messageId: string | null): Promise<Gaps> {
  const stretches = messageId === null ? [] : await stretchesOfShred(db, messageId);
  return {
    stretches: stretches.map((family) => ({ id: family.id, fate: describeStretch(family) })),
    offer: (messageId !== null && (await findOffer(db, messageId))) || null,
    groups: await groupProgress(db),
    droppedClasses: await droppedClasses(db),
    blocks: await loadBlocks(db),
    finishedDays: settings.pending.finishedDays,
  };
}
