import { expect, test } from 'vitest';
import { describes } from '../../lib/releases/folded.ts';
import { type Listing, type ListingEntry, shortHashOf } from '../../lib/releases/listing.ts';
import { family, type Sketch } from '../merge/families.ts';

const [OWN, OTHER] = [Buffer.alloc(16, 1), Buffer.alloc(16, 2)];
const STEM = 'Zk3Qw8Lp0Xv7Rt2Ym';

const lone = (probed?: Sketch['probed']): Sketch[] => [{ subject: `"${STEM}.mkv"`, size: 700_000, probed }];
const volumes = (probed?: Sketch['probed']): Sketch[] => [
  { subject: `[1/2] "${STEM}.part1.rar"`, size: 700_000, probed: probed && { kind: 'rar', ...probed } },
  { subject: `[2/2] "${STEM}.part2.rar"`, size: 300_000 },
];
const set = (payloadFiles: number, size: number, entry: Partial<ListingEntry> = {}): Listing => ({
  largest: [{ name: 'Tin.Lantern.2019.rar', size, ...entry }],
  complete: true,
  payloadFiles,
  payloadBytes: size,
});

test.each<[boolean, string, Listing, Sketch[]]>([
  [true, 'the same hash', set(5, 9e6, { hash: shortHashOf(OWN) }), volumes({ hash: OWN })],
  [true, 'the same name', set(5, 9e6, { name: `folder/${STEM}.part1.rar` }), volumes()],
  [true, 'the exact size', set(1, 700_000), lone({ hash: OWN })],
  [true, 'as many and as large, with no hash kept', set(2, 1_000_000), volumes({ hash: OWN })],
  [
    false,
    'as many and as large, with another hash',
    set(2, 1_000_000, { hash: shortHashOf(OTHER) }),
    volumes({ hash: OWN }),
  ],
  [false, 'as many and as large, before any probe', set(2, 1_000_000), volumes()],
  [false, 'as large, but more', set(3, 1_000_000), volumes({ hash: OWN })],
  [false, 'as many, but larger', set(2, 1_200_000), volumes({ hash: OWN })],
  [false, 'about the size of a lone file', set(1, 700_100), lone({ hash: OWN })],
])('a par2 set describes its host, %s: %s', (expected, _, listing, host) => {
  expect(describes(listing, family(host).payload)).toBe(expected);
});
