// Fetches an offer's NZB, and returns a function that reads it: a small download can hold a large NZB, so they are read
// one at a time. Both throw `BadNzb` for what will never do.
import type { NzbSegment } from '../formats/nzb.ts';
import { BadNzb, MAX_NZB_BYTES, readNzb, tooLarge } from '../formats/nzb-reader.ts';
import { hasSignedXml, readSpotDetails, spotXmlIn, unpackSpotNzb } from '../formats/spot-nzb.ts';
import { decodeYenc, type YencPart } from '../formats/yenc.ts';
import { sumOf } from '../lists.ts';
import { nameOfSpot } from '../names/nzb-name.ts';
import { splitPassword } from '../names/password.ts';
import type { Providers } from '../provider/providers.ts';
import { YENC_OVERHEAD } from '../releases/family.ts';
import { MB } from '../units.ts';
import { type Offer, purposeOf, Unavailable } from './offers.ts';
import { type Provenance, type Upload, uploadOf } from './upload.ts';

/** How often an article that comes damaged is fetched. */
const MAX_FETCHES = 4;
/** What an article of a spot's NZB is booked at. */
const SEGMENT_BYTES = 100_000;
/** The largest NZB, deflated. */
const MAX_PACKED_BYTES = 20 * MB;

function present(reply: Buffer | null): Buffer {
  if (!reply) throw new Unavailable('no provider has its articles');
  return reply;
}

/** Fetches an article until `read` believes it. */
async function fetchSound<T>(fetch: () => Promise<Buffer | null>, read: (reply: Buffer) => T | null): Promise<T> {
  for (let fetches = 0; fetches < MAX_FETCHES; fetches++) {
    const sound = read(present(await fetch()));
    if (sound !== null) return sound;
  }
  throw new Unavailable('an article of it comes damaged');
}

/** For what has no checksum: a test that a copy passes when it is the same as an earlier one. */
function agreement(): (copy: Buffer) => Buffer | null {
  const copies: Buffer[] = [];
  return (copy) => {
    if (copies.some((earlier) => earlier.equals(copy))) return copy;
    copies.push(copy);
    return null;
  };
}

/** Of two strangers' names the earlier counts, in whatever order they are fetched. */
function provenanceOf({ source, message_id, title, posted_at }: Offer): Provenance {
  const said = { evidence: message_id, made_at: new Date(1000 * posted_at) };
  return source === 'spot' ? { ...said, source, fileName: '' } : { ...said, source: 'nzb', fileName: title };
}

export async function fetchSpotted(providers: Providers, offer: Offer): Promise<() => Upload> {
  const [purpose, agreed] = [purposeOf(offer), agreement()];
  const xml = await fetchSound(
    () => providers.head(offer.message_id, purpose),
    (head) => (hasSignedXml(head) ? spotXmlIn(head) : agreed(spotXmlIn(head))),
  );
  const details = readSpotDetails(xml);
  const bodies: Buffer[] = [];
  for (const messageId of details.segments) {
    // A wrong byte often still inflates to well-formed XML, with a wrong Message-ID. Both copies take one round trip.
    const fetchBody = (): Promise<Buffer | null> => providers.body({ messageId, bytes: SEGMENT_BYTES }, purpose);
    const copies = (await Promise.all([fetchBody(), fetchBody()])).map(present);
    bodies.push(await fetchSound(async () => copies.pop() ?? fetchBody(), agreement()));
    if (sumOf(bodies, ({ length }) => length) > MAX_PACKED_BYTES) throw tooLarge();
  }
  return () => {
    const nzb = readNzb(unpackSpotNzb(bodies));
    const { text: title, password } = splitPassword(details.title || offer.title);
    const said = {
      name: nameOfSpot(title, details.description),
      password: nzb.password ?? password ?? details.password,
      category: offer.category,
    };
    return uploadOf({ ...nzb, ...said }, provenanceOf(offer));
  };
}

function intactPart(body: Buffer): YencPart | null {
  const part = decodeYenc(body);
  if (!part) throw new BadNzb('it is not yEnc');
  return part.intact ? part : null;
}

export async function fetchPosted(providers: Providers, offer: Offer, articles: NzbSegment[]): Promise<() => Upload> {
  if (sumOf(articles, ({ bytes }) => bytes) > MAX_NZB_BYTES * YENC_OVERHEAD) throw tooLarge();
  const pieces: Buffer[] = [];
  for (const article of articles) {
    pieces.push((await fetchSound(() => providers.body(article, purposeOf(offer)), intactPart)).data);
    if (sumOf(pieces, ({ length }) => length) > MAX_NZB_BYTES) throw tooLarge();
  }
  return () => {
    const nzb = readNzb(Buffer.concat(pieces));
    return uploadOf({ ...nzb, password: nzb.password ?? offer.password }, provenanceOf(offer));
  };
}
