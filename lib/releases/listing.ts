import type { ListedFile } from '../formats/listing.ts';
import { sumOf } from '../lists.ts';
import { extensionOf, EXTENSIONS } from '../names/extensions.ts';

export const LISTING_VERSION = 2;

/** A file, or all the volumes of one set under the first of their names. */
export interface ListingEntry extends ListedFile {
  /** In a par2's listing, since version 2: the `shortHashOf` its first 16 KiB. */
  hash?: string;
}

/** The gist of a par2 set's file list or of an archive's. A video has one without entries, for its title. */
export interface Listing {
  /** Absent in version 1, which has three entries at most. */
  version?: typeof LISTING_VERSION;
  /** The few largest entries that are not sidecars, or the sidecars if there is nothing else. */
  largest: ListingEntry[];
  complete: boolean;
  /** How many files are not sidecars, and their size. */
  payloadFiles: number;
  payloadBytes: number;
  /** The title that all the entries have in common, where `largest` does not hold them all. */
  shared?: string;
  /** Which volume of a set the archive is. */
  volume?: 'first' | 'later';
  /** The size of a whole 7z set. */
  archiveSize?: number;

  // Since version 2.
  /** The paths of the first few nfo, sfv and playlist files. */
  sidecars?: string[];
  /** The payload's bytes by extension, where `largest` does not hold all of it. Read it through `bytesByExtension`. */
  extensions?: Record<string, number>;
  /** An entry of the archive goes on in the next volume. */
  continues?: boolean;
  /** The size of a par2 set's slices. */
  sliceSize?: number;
  /** The Title of a Matroska file, posted as it is or stored in the archive. */
  videoTitle?: string;
  /** The size of a rar's listed entries that are not compressed, or of all a 7z's packed data. */
  storedBytes?: number;
  /** The bytes ahead of an archive's largest entry. Absent in a later volume, and where a rar has compressed it. */
  largestAt?: number;
  /** The file starts as a program does. */
  isProgram?: boolean;
  /** It starts as an NZB does. */
  isNzb?: boolean;
  /** A 7z's data starts as only a cipher's output does. */
  looksEncrypted?: boolean;
  /** And its start states lengths that encryption would give. */
  hasCipherLengths?: boolean;
  /** What an archive lists that is stored inside this one. */
  inner?: Listing;
}

/** Enough of an MD5 to tell the files of neighbouring uploads apart. */
export const shortHashOf = (hash: Buffer): string => hash.toString('hex', 0, 6);

/** The bytes that a list of files has under each known extension, in lower case. Any other counts under ''. */
export function sumByExtension(files: ListedFile[]): Record<string, number> {
  const bytes: Record<string, number> = {};
  for (const { name, size } of files) {
    const extension = EXTENSIONS.has(extensionOf(name)) ? extensionOf(name) : '';
    bytes[extension] = (bytes[extension] ?? 0) + size;
  }
  return bytes;
}

/** What kinds of files a listing of any version shows. */
export function bytesByExtension({ extensions, largest }: Listing): Record<string, number> {
  return extensions ?? sumByExtension(largest);
}

/** Whether `largest` is the whole payload, as far as that was listed. */
export function holdsAllEntries({ largest, payloadBytes }: Listing): boolean {
  return sumOf(largest, ({ size }) => size) >= payloadBytes;
}
