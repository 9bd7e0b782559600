import { connect, Socket } from 'node:net';
import { expect, test, vi } from 'vitest';
import { parseServerUrl } from '../../lib/nntp/address.ts';
import { openSocket } from '../../lib/nntp/socket.ts';

// No address on loopback is slow to answer, so this looks at what Node is asked for.
vi.mock('node:net', async (original) => ({ ...(await original()), connect: vi.fn(() => new Socket()) }));

test("each of a host's addresses gets seconds to answer, not Node's 250 ms", () => {
  openSocket(parseServerUrl('nntp://localhost'), 60_000).destroy();
  expect(connect).toHaveBeenCalledWith(expect.objectContaining({ autoSelectFamilyAttemptTimeout: 5000 }));
});
