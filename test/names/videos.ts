import { noise } from '../../lib/demo/packing.ts';

function element(id: string, ...children: Buffer[]): Buffer {
  const data = Buffer.concat(children);
  const size = Buffer.alloc(4);
  size.writeUInt32BE(0x10000000 + data.length);
  return Buffer.concat([Buffer.from(id, 'hex'), size, data]);
}

/** A Matroska file with a Title, and noise for a cluster. */
export function matroska(title: string, size: number): Buffer {
  const info = element('1549a966', element('4d80', Buffer.from('muxer')), element('7ba9', Buffer.from(title)));
  const segment = element('18538067', element('ec', Buffer.alloc(40)), info, element('1f43b675', noise(title, size)));
  return Buffer.concat([element('1a45dfa3', element('4282', Buffer.from('matroska'))), segment]);
}
