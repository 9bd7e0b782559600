import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { vi } from 'vitest';

export const LOOPBACK = '127.0.0.1';

/** Runs a program to its end and returns its output; fails with that output unless it exits 0. */
export async function run(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { timeout: 50_000, ...options });
  return stdout;
}

export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, LOOPBACK);
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

export async function waitForPort(port: number): Promise<void> {
  const knock = async (): Promise<void> => {
    const socket = connect(port, LOOPBACK);
    await once(socket, 'connect');
    socket.destroy();
  };
  await vi.waitFor(knock, { timeout: 30_000, interval: 100 });
}
