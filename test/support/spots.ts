import { generateKeyPairSync, hash, type KeyObject, randomUUID, sign } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import type { SampleArticle } from '../../lib/demo/posting.ts';

export const SPOT_GROUP = 'free.pt';

const armoured = (bytes: Buffer) => bytes.toString('base64').replaceAll('/', '-s').replaceAll('+', '-p');
const cut = (text: string, size: number) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, index) => text.slice(index * size, (index + 1) * size));

export class Spotter {
  readonly modulus: string;
  private readonly key: KeyObject;

  constructor() {
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 512 });
    this.modulus = armoured(Buffer.from(publicKey.export({ format: 'jwk' }).n!, 'base64url'));
    this.key = privateKey;
  }

  sign(text: string): string {
    return armoured(sign('sha1', Buffer.from(text), this.key));
  }
}

const worked: string[] = [];

/** Message-IDs that show their work, the same in every test. */
export function workedId(index: number): string {
  for (let n = 0; !worked[index]; n++) {
    const id = `${index}.${n}@spot.invalid`;
    if (hash('sha1', `<${id}>`).startsWith('0000')) worked[index] = id;
  }
  return worked[index];
}

export interface Announcement {
  title: string;
  at: Date;
  messageId: string;
  by: Spotter;
  /** Who really signs it. */
  signer?: Spotter;
  /** Category, key and subcategories. */
  kind?: string;
  headers?: string[];
}

export function announcement({
  title,
  at,
  messageId,
  by,
  signer = by,
  kind = '17a09z00',
  headers,
}: Announcement): SampleArticle {
  const record = `${kind}.123456.20.${+at / 1000}.1.NL`;
  return {
    messageId,
    subject: `${title} | tag`,
    from: `nick <${by.modulus}.${signer.sign(`<${messageId}>`)}@${record}.${signer.sign(`${title}${record}nick`)}>`,
    date: at.toUTCString(),
    groups: [SPOT_GROUP],
    bytes: 2000,
    body: () => Buffer.from('text\r\n'),
    ...(headers && { headers }),
  };
}

export const removal = (spotId: string, by: Spotter, at: Date) =>
  announcement({ title: `DISPOSE ${spotId}`, kind: '12a01', messageId: `${randomUUID()}@spot.invalid`, by, at });

/** The bodies that carry deflated bytes, not dot-stuffed. */
export function spotBodies(packed: Buffer, size = 500, line = 77): Buffer[] {
  const escaped = packed.toString('latin1').replace(/[\0\r\n=]/g, (byte) => `=${'ABCD'['\0\r\n='.indexOf(byte)]}`);
  return cut(escaped, size).map((piece) => Buffer.from(`${cut(piece, line).join('\r\n')}\r\n`, 'latin1'));
}

export function spotHeaders(title: string, segments: string[], description = '', by?: Spotter): string[] {
  const list = segments.map((id) => `<Segment>${id}</Segment>`).join('');
  const about = `<Title><![CDATA[${title}]]></Title><Description>${description}</Description>`;
  const xml = `<Spotnet><Posting>${about}<Image><Segment>cover@x</Segment></Image><NZB>${list}</NZB></Posting></Spotnet>`;
  return [...cut(xml, 90).map((piece) => `X-XML: ${piece}`), ...(by ? [`X-XML-Signature: ${by.sign(xml)}`] : [])];
}

/** A spot, then the articles of its NZB. */
export function spot(nzb: string | Buffer, options: Announcement & { description?: string }): SampleArticle[] {
  const carriers = spotBodies(deflateRawSync(nzb), 5000).map((body, index) => ({
    messageId: `${index}.${options.messageId}`,
    subject: 'nzb',
    from: 'nick@spot.invalid',
    date: options.at.toUTCString(),
    groups: ['alt.binaries.ftd'],
    bytes: body.length,
    body: () => body,
  }));
  const headers = spotHeaders(
    options.title,
    carriers.map(({ messageId }) => messageId),
    options.description,
    options.by,
  );
  return [announcement({ ...options, headers }), ...carriers];
}
