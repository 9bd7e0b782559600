import { insertRows, KEEP_EXISTING } from '../db/bulk.ts';
import type { Db } from '../db/schema.ts';
import { type Contents, readSevenZipTail } from '../formats/contents.ts';
import type { YencPart } from '../formats/yenc.ts';
import { type FetchedPart, type FreshInspection, inspectPart } from '../probe/examine.ts';
import type { Answer } from '../shreds/answers.ts';

/** All that one probe of a shred has shown. */
export interface KeptAnswer {
  version: 1;
  /** Null where the article is not yEnc, or contradicts itself. */
  answer: Answer | null;
  inspection: FreshInspection;
  /** The listing of a 7z that ends in it. */
  tail?: Contents;
}

/** A claim of more parts is forged, and would not fit its column. */
const MAX_PARTS = 10_000_000;

function answerOf({ name, size, part: stated, total: statedTotal, offset, data }: YencPart): Answer | null {
  const part = stated ?? 1;
  const partSize = part > 1 ? offset / (part - 1) : data.length;
  if (!size || part < 1 || !partSize || !Number.isInteger(partSize) || (part === 1 && offset > 0)) return null;
  const total = statedTotal ?? Math.ceil(size / partSize);
  return part <= total && total <= MAX_PARTS ? { name, size, part, total, partSize } : null;
}

export function keptAnswerOf(fetched: FetchedPart): KeptAnswer {
  const answer = fetched.part && answerOf(fetched.part);
  if (!answer) return { version: 1, answer, inspection: { outcome: fetched.outcome, bytes: fetched.bytes } };
  const inspection = inspectPart(fetched, { part: answer.part, parts: answer.total });
  const tail = answer.part === answer.total ? readSevenZipTail(fetched.part!.data) : null;
  return { version: 1, answer, inspection, tail: tail === 'short' ? undefined : (tail ?? undefined) };
}

function reviveBuffer(_: string, value: { type?: string; data: number[] } | null): unknown {
  return value?.type === 'Buffer' ? Buffer.from(value.data) : value;
}

/** Whichever stretch it was fetched for: a crosspost, and the stretch beyond a cap, have the same articles. */
export async function loadAnswer(db: Db, messageId: string): Promise<KeptAnswer | undefined> {
  const row = await db
    .selectFrom('shred_answers')
    .select('answer')
    .where('message_id', '=', messageId)
    .executeTakeFirst();
  return row && (JSON.parse(row.answer, reviveBuffer) as KeptAnswer);
}

export function saveAnswer(db: Db, stretchId: number, messageId: string, kept: KeptAnswer): Promise<void> {
  const row = { release_id: stretchId, message_id: messageId, answer: JSON.stringify(kept) };
  return insertRows(db, 'shred_answers', [row], KEEP_EXISTING);
}
