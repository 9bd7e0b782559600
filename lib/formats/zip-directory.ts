// Finds a zip's central directory. Sections are those of PKWARE's APPNOTE.TXT 6.3.10.
import { attempt, Cursor, ensure, hasAt, lastOffsetsOf } from './bytes.ts';
import { CENTRAL_HEADER } from './zip-entry.ts';

/** §4.3.16: 22 bytes, then a comment. */
const END_RECORD = Buffer.from('PK\x05\x06');
const MAX_END_RECORD_BYTES = 22 + 0xffff;

/** §4.3.14, §4.3.15: these two come between the directory and the end record. */
const ZIP64_END_RECORD = Buffer.from('PK\x06\x06');
const ZIP64_LOCATOR = Buffer.from('PK\x06\x07');
const ZIP64_LOCATOR_BYTES = 20;

export interface Directory {
  headers: Buffer;
  laterVolume: boolean;
}

interface EndRecord {
  /** Where the record was found, which is where the directory ends. */
  offset: number;
  disk: number;
  directorySize: number;
  directoryOffset: number;
}

export function findDirectory(file: Buffer, opensAsZip: boolean): Directory | null {
  const searchFrom = Math.max(0, file.length - MAX_END_RECORD_BYTES);
  for (const offset of lastOffsetsOf(file.subarray(searchFrom), END_RECORD)) {
    const directory = attempt(() => directoryBefore(file, searchFrom + offset, opensAsZip));
    if (directory) return directory;
  }
  return null;
}

function directoryBefore(file: Buffer, offset: number, opensAsZip: boolean): Directory {
  const cursor = new Cursor(file, offset);
  const plainEnd = readEndRecord(cursor);
  const end = readZip64EndRecord(file, offset - ZIP64_LOCATOR_BYTES) ?? plainEnd;
  const start = end.offset - end.directorySize;
  ensure(end.directorySize === 0 ? start === 0 : hasAt(file, start, CENTRAL_HEADER), 'a central directory');
  // A zip stored inside another file has an end record too. The file's own has true offsets; or else something
  // was put in front of the zip or cut from it, and then the record must close the file.
  const shift = start - end.directoryOffset;
  ensure(shift === 0 || (!opensAsZip && cursor.remaining === 0), "the file's own end record");
  return { headers: file.subarray(start, end.offset), laterVolume: end.disk > 0 || shift < 0 };
}

function readEndRecord(cursor: Cursor): EndRecord {
  const offset = cursor.skip(END_RECORD.length);
  const disk = cursor.u16();
  cursor.skip(6); // the directory's disk, entry counts
  const directorySize = cursor.u32();
  const directoryOffset = cursor.u32();
  cursor.skip(cursor.u16()); // comment
  return { offset, disk, directorySize, directoryOffset };
}

/** Found by searching, since the offset in the locator is wrong when something was put in front of the zip. */
function readZip64EndRecord(file: Buffer, locatorOffset: number): EndRecord | null {
  if (!hasAt(file, locatorOffset, ZIP64_LOCATOR)) return null;
  const offset = file.lastIndexOf(ZIP64_END_RECORD, locatorOffset);
  const cursor = new Cursor(file, offset);
  ensure(offset >= 0, 'a zip64 end record');
  cursor.skip(16); // signature, size, versions
  const disk = cursor.u32();
  cursor.skip(20); // the directory's disk, entry counts
  return { offset, disk, directorySize: cursor.u64(), directoryOffset: cursor.u64() };
}
