import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { decodeHTMLStrict } from 'entities/decode';
import iconv from 'iconv-lite';
import { SaxesParser, type SaxesTagPlain } from 'saxes';
import { codeOf, messageOf } from '../errors.ts';
import { getOrSet } from '../lists.ts';
import { formatBytes, formatCount, MB } from '../units.ts';
import { isGzipped, type NzbFile } from './nzb.ts';
import { cleanText } from './text.ts';

/** Of XML, packed or not: room for some 400 GB of articles. */
export const MAX_NZB_BYTES = 64 * MB;
/** More than fit into that size when they say what they should. */
const MAX_ELEMENTS = 1_000_000;
const MAX_FILES = 50_000;
/** An NZB needs four levels. */
const MAX_DEPTH = 16;
/** From one tag to the next. The parser holds all of it, at many times its size. */
const MAX_STRETCH_BYTES = MB;
const SLICE_BYTES = 2 ** 16;

const BYTE_ORDER_MARKS = { '\xef\xbb\xbf': 'utf-8', '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' };
const DECLARED_ENCODING = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']/;
const DECLARATION_BYTES = 256;

/** Some sites write HTML's entities, such as `&auml;`, which XML does not know. */
const ENTITIES = new Proxy<Record<string, string>>(
  {},
  {
    get(_, name: string): string | undefined {
      const text = decodeHTMLStrict(`&${name};`);
      return text === `&${name};` ? undefined : text;
    },
  },
);

/** An NZB's files, and what its head says. */
export interface NzbContents {
  name: string | null;
  password: string | null;
  category: string | null;
  files: NzbFile[];
}

/** Its message says what is wrong with the file, and reads on from the file's name. */
export class BadNzb extends Error {}

export const tooLarge = (): BadNzb => new BadNzb(`it is larger than the limit of ${formatBytes(MAX_NZB_BYTES)}`);

function unpack(file: Buffer): Buffer {
  if (!isGzipped(file)) return file;
  try {
    return gunzipSync(file, { maxOutputLength: MAX_NZB_BYTES });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new BadNzb(`its gzip packing is damaged (${messageOf(error)})`);
  }
}

/** XML 1.0 §4.3.3: a byte order mark decides, then the declaration, else it is UTF-8. */
function decoderFor(xml: Buffer): ReturnType<typeof iconv.getDecoder> {
  const start = xml.toString('latin1', 0, DECLARATION_BYTES);
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1];
  const encoding: string = marked ?? DECLARED_ENCODING.exec(start)?.[1] ?? 'utf-8';
  if (!iconv.encodingExists(encoding)) throw new BadNzb(`it declares an unknown encoding, ${String(encoding)}`);
  if (/^utf-?8$/i.test(encoding) && !isUtf8(xml)) {
    throw new BadNzb('it is not UTF-8, and declares no other encoding');
  }
  return iconv.getDecoder(encoding);
}

const tidy = (text = ''): string => cleanText(text).trim();
const localName = ({ name }: SaxesTagPlain): string => name.slice(name.indexOf(':') + 1);

/** 0 for what is absent or no whole number. */
function numberIn(text = ''): number {
  return /^\s*\d{1,15}(?:\.\d*)?\s*$/.test(text) ? Math.trunc(Number(text)) : 0;
}

/** Gathers an NZB from the parser's events. Elements that it does not know are passed over. */
class Collector {
  readonly files: NzbFile[] = [];
  readonly meta = new Map<string, string>();
  /** How many tags have opened. */
  elements = 0;
  text = '';
  private depth = 0;
  private file: NzbFile | null = null;

  open(tag: SaxesTagPlain): void {
    const name = localName(tag);
    if (this.depth === 0 && name !== 'nzb') throw new BadNzb('it is XML, but not an NZB');
    if (++this.depth > MAX_DEPTH) throw new BadNzb(`its elements are nested more than ${MAX_DEPTH} deep`);
    if (++this.elements > MAX_ELEMENTS) throw new BadNzb(`it has more than ${formatCount(MAX_ELEMENTS)} elements`);
    this.text = '';
    if (name !== 'file') return;
    const { poster, date, subject } = tag.attributes;
    this.file = { poster: tidy(poster), date: numberIn(date), subject: tidy(subject), groups: [], segments: [] };
    if (this.files.push(this.file) > MAX_FILES) throw new BadNzb(`it has more than ${formatCount(MAX_FILES)} files`);
  }

  close(tag: SaxesTagPlain): void {
    const [name, text, { type, number, bytes }] = [localName(tag), tidy(this.text), tag.attributes];
    this.depth--;
    this.text = '';
    if (name === 'file') this.file = null;
    if (text === '') return;
    if (name === 'meta') getOrSet(this.meta, tidy(type).toLowerCase(), text);
    if (name === 'group') this.file?.groups.push(text);
    if (name === 'segment') {
      // As a copy: a slice would keep all the text around it in memory.
      const messageId = Buffer.from(text.replace(/^<(.+)>$/, '$1')).toString();
      this.file?.segments.push({ part: numberIn(number), bytes: numberIn(bytes), messageId });
    }
  }
}

function parse(xml: Buffer): Collector {
  const [decoder, parser, collector] = [decoderFor(xml), new SaxesParser(), new Collector()];
  parser.ENTITIES = ENTITIES;
  parser.on('opentag', (tag) => collector.open(tag));
  parser.on('closetag', (tag) => collector.close(tag));
  parser.on('text', (text) => (collector.text += text));
  parser.on('cdata', (text) => (collector.text += text));
  parser.on('error', ({ message }) => {
    const cause = cleanText(message.replace(/^[\d:]+ |\.$/g, '').slice(0, 100));
    throw new BadNzb(`it is not well-formed XML (line ${parser.line}: ${cause})`);
  });
  let stretch = 0;
  for (let at = 0; at < xml.length; at += SLICE_BYTES) {
    const [before, text] = [collector.elements, decoder.write(xml.subarray(at, at + SLICE_BYTES))];
    parser.write(at === 0 ? text.trimStart() : text);
    stretch = collector.elements === before ? stretch + SLICE_BYTES : 0;
    if (stretch > MAX_STRETCH_BYTES) throw new BadNzb(`it goes on for ${formatBytes(MAX_STRETCH_BYTES)} without a tag`);
  }
  parser.write(decoder.end() ?? '').close();
  return collector;
}

/** Reads an NZB, gzipped or not. All its text is clean, each file has a segment, and a missing number is 0. */
export function readNzb(file: Buffer): NzbContents {
  if (file.length === 0) throw new BadNzb('it is empty');
  if (file.length > MAX_NZB_BYTES) throw tooLarge();
  const { meta, files: all } = parse(unpack(file));
  const files = all.filter(({ segments }) => segments.length > 0);
  if (files.length === 0) throw new BadNzb(all.length === 0 ? 'it lists no files' : 'its files have no segments');
  const said = (type: string): string | null => meta.get(type) ?? null;
  return { name: said('name') ?? said('title'), password: said('password'), category: said('category'), files };
}
