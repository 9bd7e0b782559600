// Parity Volume Set Specification 2.0.
import { createHash } from 'node:crypto';
import { attempt, Cursor, hasAt } from './bytes.ts';
import { MAX_ENTRIES, MAX_PAR2_HASH_PASSES } from './limits.ts';
import { type Contents, decodeUtf16, emptyContents, knownSize, type Par2File, readPath } from './listing.ts';

const MAGIC = Buffer.from('PAR2\0PKT');
const MD5_BYTES = 16;

/** "Packet Header": magic, length, the MD5 of all that follows it, set id, type. */
const HEADER_BYTES = 64;
const HASHED_FROM = 32;

const MAIN = 'PAR 2.0\0Main\0\0\0\0';
const FILE_DESCRIPTION = 'PAR 2.0\0FileDesc';
const UNICODE_NAME = 'PAR 2.0\0UniFileN';
const READ_TYPES = [MAIN, FILE_DESCRIPTION, UNICODE_NAME];
export const RECOVERY_SLICE = 'PAR 2.0\0RecvSlic';

/** "Recovery Slice packet": an exponent comes before the slice. */
const EXPONENT_BYTES = 4;

interface PacketHeader {
  length: number;
  md5: Buffer;
  setId: Buffer;
  type: string;
}

interface Packet extends PacketHeader {
  body: Buffer;
}

/** A par2 file from its first byte on; null if it is not one. */
export function readPar2(head: Buffer): Contents | null {
  if (!hasAt(head, 0, MAGIC)) return null;
  const first = readHeader(head, 0);
  // A recovery volume opens with a slice that can be longer than an article. Its header still names the set.
  if (first && first.length > head.length) return describeSet(first, verifiedPackets(head));
  return readPar2Piece(head) ?? emptyContents('par2');
}

/** Bytes from anywhere in a par2 file; null if they hold no whole, sound packet. */
export function readPar2Piece(piece: Buffer): Contents | null {
  const packets = verifiedPackets(piece);
  return packets[0] ? describeSet(packets[0], packets) : null;
}

function readHeader(bytes: Buffer, offset: number): PacketHeader | null {
  if (offset + HEADER_BYTES > bytes.length) return null;
  const cursor = new Cursor(bytes, offset + MAGIC.length);
  const length = cursor.u64();
  if (length < HEADER_BYTES || length % 4 !== 0) return null;
  return {
    length,
    md5: cursor.take(MD5_BYTES),
    setId: cursor.take(MD5_BYTES),
    type: cursor.take(16).toString('latin1'),
  };
}

/** Packets come in any order, repeated, and with anything between them. After the first, only those that are read count. */
function verifiedPackets(bytes: Buffer): Packet[] {
  const packets = new Map<string, Packet>();
  let hashBudget = MAX_PAR2_HASH_PASSES * bytes.length;
  let offset = bytes.indexOf(MAGIC);
  while (offset >= 0 && hashBudget > 0 && packets.size < MAX_ENTRIES) {
    const header = readHeader(bytes, offset);
    let next = offset + MAGIC.length;
    const isWanted =
      header && (packets.size === 0 || (READ_TYPES.includes(header.type) && !packets.has(header.md5.toString('hex'))));
    if (isWanted && offset + header.length <= bytes.length) {
      const packet = bytes.subarray(offset, offset + header.length);
      hashBudget -= packet.length;
      if (createHash('md5').update(packet.subarray(HASHED_FROM)).digest().equals(header.md5)) {
        packets.set(header.md5.toString('hex'), { ...header, body: packet.subarray(HEADER_BYTES) });
        next = offset + packet.length;
      }
    }
    offset = bytes.indexOf(MAGIC, next);
  }
  return [...packets.values()];
}

function describeSet(first: PacketHeader, packets: Packet[]): Contents {
  const { setId } = first;
  function readAll<T>(type: string, read: (body: Cursor) => T): T[] {
    return packets
      .filter((packet) => packet.type === type && packet.setId.equals(setId))
      .flatMap((packet) => attempt(() => read(new Cursor(packet.body))) ?? []);
  }
  const [main] = readAll(MAIN, readMain);
  const fileCount = main?.fileCount ?? null;
  const sliceSize =
    main?.sliceSize ?? (first.type === RECOVERY_SLICE ? first.length - HEADER_BYTES - EXPONENT_BYTES : 0);
  const unicodeNames = new Map(readAll(UNICODE_NAME, readUnicodeName).map(({ id, name }) => [id, name]));
  const described = new Map(readAll(FILE_DESCRIPTION, readFile).map((file) => [file.fileId.toString('hex'), file]));
  const files = [...described].map(([id, file]) => ({ ...file, name: unicodeNames.get(id) || file.name }));
  return {
    ...emptyContents('par2'),
    // MultiPar describes a folder as an empty file whose name ends in a slash.
    files: files.filter(({ name }) => !name.endsWith('/')).map(({ name, size }) => ({ name, size })),
    complete: files.length === fileCount,
    par2: { setId: Buffer.from(setId), fileCount, sliceSize: knownSize(sliceSize) > 0 ? sliceSize : null, files },
  };
}

/** Counts the files that the set only describes as well as those it can repair. */
function readMain(body: Cursor): { sliceSize: number; fileCount: number } {
  const sliceSize = body.u64();
  body.skip(4); // how many of the files it can repair
  return { sliceSize, fileCount: Math.floor(body.remaining / MD5_BYTES) };
}

/** The id and hash are copies, so that keeping them does not keep the whole article in memory. */
function readFile(body: Cursor): Par2File {
  const fileId = Buffer.from(body.take(MD5_BYTES));
  body.skip(MD5_BYTES); // of the whole file
  const hash = Buffer.from(body.take(MD5_BYTES));
  const size = knownSize(body.u64());
  // The specification says ASCII; clients write UTF-8 or their code page. Cleaning drops the NULs that pad it.
  return { name: readPath(body.rest()), size, fileId, hash };
}

function readUnicodeName(body: Cursor): { id: string; name: string } {
  return { id: body.take(MD5_BYTES).toString('hex'), name: readPath(body.rest(), decodeUtf16) };
}
