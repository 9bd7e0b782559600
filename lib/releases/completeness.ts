import { largestOf, sumOf } from '../lists.ts';
import { type Absent, absentFiles } from './absent-files.ts';
import type { Family, KnownFile } from './family.ts';
import { bytesOf, protectionOf } from './own-par2.ts';
import { sizeOf } from './spans.ts';

export interface Completeness {
  /** Distinct parts seen. */
  parts: number;
  /** With the parts of absent files estimated. */
  expected: number;
  /** The size that the payload has, or would have if it were all there. */
  payloadBytes: number;
  absent: Absent;
}

const partsOf = ({ posted }: KnownFile): number => posted.parts;

const describedBytes = (family: Family): number => protectionOf(family).mainSet?.payloadBytes ?? 0;

export function completenessOf(family: Family): Completeness {
  const { files, payload } = family;
  const absent = absentFiles(family);
  const largest = largestOf(payload.length > 0 ? payload : files)!;
  const bytesPerPart = Math.max(1, largest.size / partsOf(largest));
  // An absent sidecar is taken for one part.
  const absentParts = Math.ceil(absent.payloadBytes / bytesPerPart) + Math.max(0, absent.files - absent.payloadFiles);
  return {
    parts: sumOf(files, ({ seen, posted }) => sizeOf(seen, posted.parts)),
    expected: sumOf(files, partsOf) + absentParts,
    payloadBytes: payload.length > 0 ? bytesOf(payload) + absent.payloadBytes : describedBytes(family),
    absent,
  };
}
