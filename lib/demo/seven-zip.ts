import { crc32 } from 'node:zlib';
import { cut, totalSize, uint32, uint64, zeroPad, type SampleFile } from './sample-file.ts';

// Names and numbers are those of 7zFormat.txt in the LZMA SDK.
const SIGNATURE_AND_VERSION = Buffer.from('377abcaf271c0004', 'hex');
const ID = {
  end: 0x00,
  header: 0x01,
  mainStreamsInfo: 0x04,
  filesInfo: 0x05,
  packInfo: 0x06,
  unpackInfo: 0x07,
  subStreamsInfo: 0x08,
  size: 0x09,
  crc: 0x0a,
  folder: 0x0b,
  codersUnpackSize: 0x0c,
  name: 0x11,
};
const NOT_EXTERNAL = 0;
const ALL_DEFINED = 1;
/** One coder, whose id is one byte long and says "copy". */
const STORED_FOLDER = Buffer.of(1, 1, 0);

/** A 7z archive that stores `entries` uncompressed. As in any 7z, the listing is at the end of the last volume. */
export function sevenZipSet(stem: string, entries: SampleFile[], volumes: number): SampleFile[] {
  const listing = header(entries);
  const pointer = Buffer.concat([uint64(totalSize(entries)), uint64(listing.length), uint32(crc32(listing))]);
  const contents = entries.map(({ data }) => data);
  const archive = Buffer.concat([SIGNATURE_AND_VERSION, uint32(crc32(pointer)), pointer, ...contents, listing]);
  if (volumes === 1) return [{ name: `${stem}.7z`, data: archive }];
  const pieces = cut(archive, Math.ceil(archive.length / volumes));
  return pieces.map((data, index) => ({ name: `${stem}.7z.${zeroPad(index + 1, 3)}`, data }));
}

function header(entries: SampleFile[]): Buffer {
  const count = entries.length;
  const sizes = entries.map(({ data }) => data.length);
  const folders = entries.map(() => STORED_FOLDER);
  const checksums = entries.map(({ data }) => uint32(crc32(data)));
  const names = Buffer.from(entries.map(({ name }) => `${name}\0`).join(''), 'utf16le');
  return section(
    ID.header,
    section(
      ID.mainStreamsInfo,
      section(ID.packInfo, 0, count, ID.size, ...sizes),
      section(ID.unpackInfo, ID.folder, count, NOT_EXTERNAL, ...folders, ID.codersUnpackSize, ...sizes),
      section(ID.subStreamsInfo, ID.crc, ALL_DEFINED, ...checksums),
    ),
    section(ID.filesInfo, count, ID.name, names.length + 1, NOT_EXTERNAL, names),
  );
}

function section(...fields: (number | Buffer)[]): Buffer {
  return Buffer.concat([...fields, ID.end].map((field) => (Buffer.isBuffer(field) ? field : number(field))));
}

/** The first byte has a leading one-bit for each byte that follows, then the value's highest bits. */
function number(value: number): Buffer {
  let following = 0;
  while (value >= 2 ** (7 * (following + 1))) following++;
  const first = (0xff00 >> following) | Math.floor(value / 2 ** (8 * following));
  return Buffer.concat([Buffer.of(first & 0xff), uint64(value).subarray(0, following)]);
}
