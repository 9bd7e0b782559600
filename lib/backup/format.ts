/*
 * A dump is gzipped JSON, a value to a line: the manifest; for each page a heading, then its rows as an array of
 * objects; and last the SHA-256 of all the lines before.
 */
import { createHash } from 'node:crypto';
import type { History } from '../db/migrations.ts';
import { sumOf } from '../lists.ts';

export const FORMAT = 'indexer-dump';
/** Goes up when a reader of the old format could not read the new. */
export const FORMAT_VERSION = 1;

export interface Manifest {
  format: typeof FORMAT;
  version: number;
  /** How many migrations the store had had. */
  schema: number;
  /** Which they were. A dump made by 1.0.0 does not say. */
  migrations?: History;
  created: string;
  /** How many rows each table has. */
  tables: Record<string, number>;
  /** The last value that each sequence has given out. */
  sequences: Record<string, number>;
}

/** Some rows of one table. Only a database reads `json`, so no value passes through JavaScript's types. */
export interface Page {
  table: string;
  rows: number;
  json: Buffer;
}

export const NEWLINE = Buffer.from('\n');

export const totalRows = ({ tables }: Manifest): number => sumOf(Object.values(tables), (rows) => rows);

/** A dump's bytes, before they are gzipped. */
export async function* encodeDump(manifest: Manifest, pages: AsyncIterable<Page>): AsyncGenerator<Buffer> {
  const checksum = createHash('sha256');
  const lineOf = (value: object): Buffer => Buffer.from(`${JSON.stringify(value)}\n`);
  const summed = (...pieces: Buffer[]): Buffer => {
    const bytes = Buffer.concat(pieces);
    checksum.update(bytes);
    return bytes;
  };
  yield summed(lineOf(manifest));
  for await (const { table, rows, json } of pages) yield summed(lineOf({ table, rows }), json, NEWLINE);
  yield lineOf({ sha256: checksum.digest('hex') });
}
