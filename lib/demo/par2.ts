import { crc32 } from 'node:zlib';
import { cut, md5, totalSize, uint32, uint64, zeroPad, type SampleFile } from './sample-file.ts';

const SLICES_PER_SET = 32;
const HASHED_HEAD_BYTES = 16 * 1024;
const PACKET_HEADER_BYTES = 64;

/** Recovery data is Reed-Solomon over GF(2^16). */
const FIELD_POLYNOMIAL = 0x1100b;
const FIELD_ORDER = 65_535;

/** A Parity Volume Set 2.0 for `files`: the index, then `volumes` files of one recovery slice each. */
export function par2Set(stem: string, files: SampleFile[], volumes = 0): SampleFile[] {
  const sliceSize = 4 * Math.ceil((totalSize(files) + 1) / SLICES_PER_SET / 4);
  // Ids are sorted as little-endian numbers.
  const members = files
    .map((file) => describe(file, sliceSize))
    .sort((a, b) => Buffer.compare(a.id.toReversed(), b.id.toReversed()));

  const main = Buffer.concat([uint64(sliceSize), uint32(members.length), ...members.map(({ id }) => id)]);
  const setId = md5(main);
  const index = Buffer.concat([
    ...members.flatMap(({ description, checksums }) => [
      packet(setId, 'FileDesc', description),
      packet(setId, 'IFSC', checksums),
    ]),
    packet(setId, 'Main', main),
    packet(setId, 'Creator', Buffer.from('indexer demo')),
  ]);

  const slices = members.flatMap((member) => member.slices);
  const recoveryFiles = Array.from({ length: volumes }, (_, exponent) => {
    const recovery = Buffer.concat([uint32(exponent), recoverySlice(slices, sliceSize, exponent)]);
    const data = Buffer.concat([packet(setId, 'RecvSlic', recovery), index]);
    return { name: `${stem}.vol${zeroPad(exponent, 2)}+01.par2`, data };
  });
  return [{ name: `${stem}.par2`, data: index }, ...recoveryFiles];
}

function describe({ name, data }: SampleFile, sliceSize: number) {
  const identity = Buffer.concat([md5(data.subarray(0, HASHED_HEAD_BYTES)), uint64(data.length), Buffer.from(name)]);
  const id = md5(identity);
  const slices = cut(data, sliceSize).map((slice) => padTo(slice, sliceSize));
  return {
    id,
    slices,
    description: Buffer.concat([id, md5(data), identity]),
    checksums: Buffer.concat([id, ...slices.flatMap((slice) => [md5(slice), uint32(crc32(slice))])]),
  };
}

function packet(setId: Buffer, type: string, content: Buffer): Buffer {
  const body = padTo(content, 4 * Math.ceil(content.length / 4));
  const hashed = Buffer.concat([setId, padTo(Buffer.from(`PAR 2.0\0${type}`), 16), body]);
  return Buffer.concat([Buffer.from('PAR2\0PKT'), uint64(PACKET_HEADER_BYTES + body.length), md5(hashed), hashed]);
}

function padTo(data: Buffer, size: number): Buffer {
  return Buffer.concat([data], size);
}

/** The sum of each slice times its own constant to the power of `exponent`, in 16-bit words. */
function recoverySlice(slices: Buffer[], sliceSize: number, exponent: number): Buffer {
  const { powers, logarithms } = fieldTables();
  const sum = Buffer.alloc(sliceSize);
  let constantLog = 0;
  for (const slice of slices) {
    // The constants are the powers of two whose logarithm is coprime to the field's order.
    do constantLog++;
    while ([3, 5, 17, 257].some((factor) => constantLog % factor === 0));
    for (let at = 0; at < sliceSize; at += 2) {
      const word = slice.readUInt16LE(at);
      const product = word && powers[(logarithms[word]! + constantLog * exponent) % FIELD_ORDER]!;
      sum.writeUInt16LE(sum.readUInt16LE(at) ^ product, at);
    }
  }
  return sum;
}

function fieldTables() {
  const powers = new Uint16Array(FIELD_ORDER);
  const logarithms = new Uint16Array(FIELD_ORDER + 1);
  for (let log = 0, power = 1; log < FIELD_ORDER; log++) {
    powers[log] = power;
    logarithms[power] = log;
    power <<= 1;
    if (power > FIELD_ORDER) power ^= FIELD_POLYNOMIAL;
  }
  return { powers, logarithms };
}
