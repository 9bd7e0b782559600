import type { Readable } from 'node:stream';
import { explainOutage } from '../db/outage.ts';
import { messageOf, UsageError } from '../errors.ts';
import { escapeXml } from '../formats/xml.ts';
import type { Context } from '../jobs/job.ts';

export interface HttpReply {
  status: number;
  headers: Record<string, string>;
  /** A stream is sent as fast as the client takes it. */
  body: string | Readable;
}

/** Newznab's error codes, each with an HTTP status, so that a downloader does not take an error for an NZB. */
const ERRORS = {
  'wrong-key': { code: 100, status: 401 },
  'missing-parameter': { code: 200, status: 400 },
  'wrong-parameter': { code: 201, status: 400 },
  'no-such-function': { code: 202, status: 400 },
  'wrong-method': { code: 203, status: 405 },
  'no-such-item': { code: 300, status: 404 },
  busy: { code: 500, status: 429 },
  guessing: { code: 500, status: 429 },
  unavailable: { code: 900, status: 503 },
};

const ERROR_HEADERS: Partial<Record<keyof typeof ERRORS, HttpReply['headers']>> = {
  'wrong-method': { Allow: 'GET, HEAD' },
  busy: { 'Retry-After': '60' },
  guessing: { 'Retry-After': '10' },
};

/** A request that is answered with Newznab's error XML. */
export class ApiError extends Error {
  readonly kind: keyof typeof ERRORS;
  readonly status: number;

  constructor(kind: ApiError['kind'], description: string) {
    super(description);
    this.kind = kind;
    this.status = ERRORS[kind].status;
  }
}

/** What a client is told of an error. One that is not its fault goes to the log. */
export function asApiError(error: unknown, { warn }: Context): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof UsageError) return new ApiError('wrong-parameter', error.message);
  warn(`indexer serve: ${messageOf(explainOutage(error) ?? error)}`);
  return new ApiError('unavailable', 'The indexer cannot answer now: its log says why');
}

type Attributes = Record<string, string | number>;

function startOf(name: string, attributes: Attributes): string {
  return [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${escapeXml(String(value))}"`)].join(' ');
}

/** An element around other elements, or an empty one. */
export function element(name: string, attributes: Attributes, children: string[] = []): string {
  const start = startOf(name, attributes);
  return children.length === 0 ? `<${start}/>` : `<${start}>\n${children.join('\n')}\n</${name}>`;
}

export function textElement(name: string, text: string, attributes: Attributes = {}): string {
  return `<${startOf(name, attributes)}>${escapeXml(text)}</${name}>`;
}

export function xmlReply(root: string, type = 'application/xml'): HttpReply {
  const body = `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
  return { status: 200, headers: { 'Content-Type': `${type}; charset=utf-8` }, body };
}

export function errorReply({ kind, message }: ApiError): HttpReply {
  const { code, status } = ERRORS[kind];
  const { headers, body } = xmlReply(element('error', { code, description: message }));
  return { status, headers: { ...headers, ...ERROR_HEADERS[kind] }, body };
}
