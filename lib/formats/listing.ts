import { ensure } from './bytes.ts';
import { MAX_ENTRIES, MAX_NAME_BYTES } from './limits.ts';
import { cleanText, decodeText } from './text.ts';

export type Kind = 'par2' | 'rar' | 'zip' | '7z' | 'other';
export type Encryption = 'none' | 'data' | 'headers';

export const isArchive = (kind: Kind | null | undefined): boolean => kind === 'rar' || kind === 'zip' || kind === '7z';

export interface ListedFile {
  /** The path, with '/' between folders. Empty where the archive stores no name. */
  name: string;
  /** The whole file's size, unpacked; 0 if unknown. */
  size: number;
}

export interface Par2File extends ListedFile {
  fileId: Buffer;
  /** The MD5 of the file's first 16 KiB. */
  hash: Buffer;
}

export interface Contents {
  kind: Kind;
  /** As far as the bytes show: the head of a 7z, for one, shows nothing. */
  encrypted: Encryption;
  /** Directories are left out. */
  files: ListedFile[];
  /** False when the list is or may be cut short: the input is truncated, or there are other volumes. */
  complete: boolean;
  /** An entry goes on in the next volume. */
  continues?: boolean;
  /** The bytes show that this is not the first volume of its set. */
  laterVolume: boolean;
  /** `fileCount` comes from the Main packet, and `sliceSize` from that or from a recovery slice. */
  par2?: { setId: Buffer; fileCount: number | null; sliceSize: number | null; files: Par2File[] };
  /** The bytes in all the volumes of a 7z, from its start header. */
  archiveSize?: number;
  /** The size of those of a rar's entries that are not compressed, or of a 7z's packed data. Its volumes together are no smaller. */
  storedBytes?: number;
  /** It starts as a program does, and is no archive that unpacks itself. */
  isProgram?: boolean;
  /** It starts as an NZB does. */
  isNzb?: boolean;
  /** A 7z whose listing is not at hand has data that starts as only a cipher's output does. */
  looksEncrypted?: boolean;
  /** Its data, or the header at its end, is as long as encryption would make it. */
  hasCipherLengths?: boolean;
  /** The largest entry, if it is an archive itself and is packed so that its start can be read. */
  inner?: ListedFile & { contents: Contents };
  /** The Title of a Matroska file, posted as it is or stored in the archive. */
  videoTitle?: string;
}

/** An archive's entry, with as much of its packed data as is at hand. */
export interface PackedEntry extends ListedFile {
  data: Buffer;
  /** Gives the entry's first bytes, where `data` is not stored as it is. */
  unpackStart?: (data: Buffer) => Buffer;
}

/** Told of each entry that a reader comes to. */
export type EntryWatcher = (entry: PackedEntry) => void;

/** What is known before anything is read. A reader adds to it, so that what precedes any damage is kept. */
export function emptyContents(kind: Kind): Contents {
  return { kind, encrypted: 'none', files: [], complete: false, laterVolume: false };
}

export function addFile(contents: Contents, name: string, size: number, { isStored = false } = {}): void {
  ensure(contents.files.length < MAX_ENTRIES, 'fewer entries');
  contents.files.push({ name, size: knownSize(size) });
  if (isStored) contents.storedBytes = (contents.storedBytes ?? 0) + knownSize(size);
}

/** Formats write "unknown" as all ones, and a forged size must not overflow a column. */
export function knownSize(size: number): number {
  return Number.isSafeInteger(size) ? size : 0;
}

/** A stored name as a clean path, with '/' between folders. */
export function readPath(stored: Buffer, decode: (bytes: Buffer) => string = decodeText): string {
  ensure(stored.length <= MAX_NAME_BYTES, 'a shorter name');
  return cleanText(decode(stored)).replaceAll('\\', '/');
}

export function decodeUtf16(bytes: Buffer): string {
  return bytes.toString('utf16le');
}
