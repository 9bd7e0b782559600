import { nzbOf, safeFileName } from '../catalog/nzb.ts';
import { loadGroupNames } from '../db/groups.ts';
import type { Db } from '../db/schema.ts';
import { writeNzb } from '../formats/nzb.ts';
import { loadFamilies } from '../releases/load.ts';
import { ApiError, type Reply } from './reply.ts';

export const NZB_TYPE = 'application/x-nzb';

/** RFC 6266: the name in plain ASCII for old clients, then in full. Some split at `;` even within quotes. */
function attachment(fileName: string): string {
  const ascii = fileName.replace(/[^ -~]|[%;]/gu, '_');
  const encoded = encodeURIComponent(fileName).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${ascii}"; filename*=UTF-8''${encoded}`;
}

/** A listed release's NZB. The id of one that has been merged gives that of the release it went into. */
export async function download(db: Db, id: number): Promise<Reply> {
  const [family] = await loadFamilies(db, [id]);
  if (family?.entry?.hidden !== null) throw new ApiError('no-such-item', 'No such item');
  const nzb = await nzbOf(db, family, await loadGroupNames(db));
  const headers = { 'Content-Type': NZB_TYPE, 'Content-Disposition': attachment(`${safeFileName(nzb.name)}.nzb`) };
  return { status: 200, headers, body: writeNzb(nzb) };
}
