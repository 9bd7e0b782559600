import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { deflateRaw, inflateRawSync } from 'node:zlib';
import pLimit from 'p-limit';
import { currentId } from '../catalog/current-id.ts';
import { nzbOf, safeFileName } from '../catalog/nzb.ts';
import { atOneMoment } from '../catalog/snapshot.ts';
import type { Db } from '../db/schema.ts';
import type { Hidden } from '../db/tables/facts.ts';
import { nzbPieces } from '../formats/nzb.ts';
import { sumOf } from '../lists.ts';
import { assess } from '../releases/assess.ts';
import { loadBlocks } from '../releases/blocks.ts';
import { type Family, hasArticles } from '../releases/family.ts';
import { loadFamilies } from '../releases/load.ts';
import { MB } from '../units.ts';
import { ApiError, type HttpReply } from './reply.ts';

export const NZB_TYPE = 'application/x-nzb';
/** Room for a few hundred slow downloads of the largest releases. */
const MAX_HELD_BYTES = 1000 * MB;

/** An NZB as it waits for a client: a quarter of its size, outside the heap, and with no need of the store. */
interface PackedNzb {
  name: string | null;
  length: number;
  deflated: Buffer[];
}

/** RFC 6266: the name in plain ASCII for old clients, then in full. Some split at `;` even within quotes. */
function attachment(fileName: string): string {
  const ascii = fileName.replace(/[^ -~]|[%;]/gu, '_');
  const encoded = encodeURIComponent(fileName).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${ascii}"; filename*=UTF-8''${encoded}`;
}

/** Somebody has decided against these, so having a key is not enough. `indexer export ID` still writes them. */
export const isWithheld = (hidden: Hidden | null): boolean =>
  hidden === 'blocked' || hidden === 'by-hand' || hidden === 'withdrawn';

async function mayDownload(db: Db, family: Family, hidden: boolean): Promise<boolean> {
  if (family.entry?.hidden === null) return true;
  return hidden && hasArticles(family) && !isWithheld(assess(family, await loadBlocks(db)).hidden);
}

async function pack(db: Db, id: number, hidden: boolean): Promise<PackedNzb> {
  const nzb = await atOneMoment(db, async (trx) => {
    const [family] = await loadFamilies(trx, [await currentId(trx, id)]);
    if (!family || !(await mayDownload(trx, family, hidden))) throw new ApiError('no-such-item', 'No such item');
    return nzbOf(trx, family);
  });
  const packed: PackedNzb = { name: nzb.name, length: 0, deflated: [] };
  for (const piece of nzbPieces(nzb)) {
    packed.length += Buffer.byteLength(piece);
    packed.deflated.push(await promisify(deflateRaw)(piece, { level: 1 }));
  }
  return packed;
}

function* inflated(pieces: Buffer[]): Generator<Buffer> {
  for (const piece of pieces) yield inflateRawSync(piece);
}

/** A server's downloads. One NZB at a time is in the heap, and those who ask for the same one meanwhile share it. */
export class Downloads {
  private readonly db: Db;
  private readonly maxHeldBytes: number;
  private readonly inTurn = pLimit(1);
  private readonly packing = new Map<string, Promise<PackedNzb>>();
  private heldBytes = 0;

  constructor(db: Db, maxHeldBytes = MAX_HELD_BYTES) {
    this.db = db;
    this.maxHeldBytes = maxHeldBytes;
  }

  private packed(id: number, hidden: boolean): Promise<PackedNzb> {
    const key = `${id} ${hidden}`;
    const packing =
      this.packing.get(key) ?? this.inTurn(pack, this.db, id, hidden).finally(() => this.packing.delete(key));
    this.packing.set(key, packing);
    return packing;
  }

  /** The id of a release that has been merged gives the NZB of the one it went into. */
  async reply(id: number, { hidden } = { hidden: false }): Promise<HttpReply> {
    const { name, length, deflated } = await this.packed(id, hidden);
    if (this.heldBytes > this.maxHeldBytes) throw new ApiError('busy', 'Request limit reached');
    const held = sumOf(deflated, (piece) => piece.length);
    this.heldBytes += held;
    const body = Readable.from(inflated(deflated)).once('close', () => (this.heldBytes -= held));
    const headers = {
      'Content-Type': NZB_TYPE,
      'Content-Length': String(length),
      'Content-Disposition': attachment(`${safeFileName(name)}.nzb`),
    };
    return { status: 200, headers, body };
  }
}
