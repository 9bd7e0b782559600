import type { IncomingMessage } from 'node:http';
import type { Context } from '../jobs/job.ts';
import type { Access, KeyHolder } from './access.ts';
import type { HttpReply } from './reply.ts';

/** One request, and what is needed to answer it. */
export interface Visit {
  request: IncomingMessage;
  url: URL;
  context: Context;
  access: Access;
  /** Whose key this is. It names them in the log. Null for a wrong key. Where keys are being guessed, it waits or throws. */
  admit: (key: string) => Promise<KeyHolder | null>;
  /** A listed release's NZB, or with `hidden` any that is not withheld. It throws an `ApiError` if there is none. */
  download: (id: number, options?: { hidden: boolean }) => Promise<HttpReply>;
}
