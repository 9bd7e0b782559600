// Every count and length in a posted file is a stranger's claim. These caps bound the time and memory it can cost.

import { KIB, MIB } from '../units.ts';

/** Entries read from one archive or par2 set. */
export const MAX_ENTRIES = 100_000;

/** A stored file name. Linux allows paths of 4,096 bytes, and UTF-16 doubles that. */
export const MAX_NAME_BYTES = 8 * KIB;

/** A =ybegin, =ypart or =yend line. */
export const MAX_YENC_LINE_BYTES = MAX_NAME_BYTES + KIB;

/** The program in front of a self-extracting archive: as far as unrar searches. */
export const MAX_STUB_BYTES = 4 * MIB;

/** Archives within archives that are looked into. */
export const MAX_NESTING = 3;

/** How much of a compressed entry is unpacked to see what it is. One that grows beyond the second is no archive. */
export const MAX_PEEK_BYTES = 8 * KIB;
export const MAX_INFLATED_BYTES = 256 * KIB;

/** Places tried in a search for a signature that can also turn up by chance. */
export const MAX_SIGNATURE_MATCHES = 32;

/** How many times over a par2 file's bytes may be hashed, since damaged packets can overlap sound ones. */
export const MAX_PAR2_HASH_PASSES = 4;

/** RAR 5.0 technote, "General archive block format". */
export const MAX_RAR5_HEADER_BYTES = 2 * MIB;

/** A 7z listing once it is unpacked: room for some 50,000 files. */
export const MAX_7Z_HEADER_BYTES = 8 * MIB;

/** The record that says where a packed 7z listing lies. 7-Zip's take less than 100 bytes. */
export const MAX_7Z_ENCODED_HEADER_BYTES = 256;

/** Tables in a 7z listing: names, times, attributes and the like, with padding between them. */
export const MAX_7Z_PROPERTIES = 64;

/** Coders in a 7z folder, and the streams between them: 7-Zip's own limit. */
export const MAX_7Z_CODERS = 64;

/** Coders in all the folders of a 7z. Outside a solid archive each file has its own, seldom more than two. */
export const MAX_7Z_TOTAL_CODERS = 2 * MAX_ENTRIES;
