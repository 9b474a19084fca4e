// Finds an Ollama server, or starts a private one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, access, constants } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../core/contracts/index.ts';
import { isLoopback, request, type Endpoint } from './http.ts';
import { cacheFolder } from './hub.ts';

export interface Server extends Endpoint {
  /** This process started it, on a port that no other client knows. */
  isPrivate: boolean;
  /** False once a server that this process started has ended. */
  running(): boolean;
  stop(): Promise<void>;
}

const START_LIMIT_MS = 30_000;
const STOP_LIMIT_MS = 500;
const COMMAND_NOT_FOUND = 127;
// Descriptor 3 closes when this process ends, even by a crash. The subshell then kills the server and its runners.
// Nice 5 gives priority to frames and goals. At nice 10, its four spinning threads almost stop on a busy machine.
const GUARDED_SERVE = '(read _ <&3; kill -KILL 0) 2>/dev/null & exec nice -n 5 ollama serve 3<&-';

/** Reads an address as Ollama's own client does: the port is 11434 unless a scheme is given. */
export function serverUrl(address: string): string {
  const hasScheme = address.includes('://');
  const url = URL.parse(hasScheme ? address : `http://${address.replace(/^:/, '127.0.0.1:')}`);
  // An address is shown in messages and parameters, so it may hold no secret.
  if (!url || !/^https?:$/.test(url.protocol) || /[@?#]/.test(address)) {
    throw new InputError(
      'The model server’s address must look like http://host:11434, with no user, password or query; a key goes in SIDEWISE_API_KEY.',
    );
  }
  if (!hasScheme && !/:\d+(\/|$)/.test(address)) url.port = '11434';
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  return url.href.replace(/\/$/, '');
}

/** Where model.url leads, unless sidewise has to start an Ollama. */
const addressOf = (configuredUrl: string): string => serverUrl(configuredUrl || process.env.OLLAMA_HOST || '127.0.0.1');

/** The endings are those of one server's API. */
const rootOf = (url: string): string => url.replace(/(\/v1)?(\/chat\/completions)?$/, '');

/** Any node can set model.url, so the pictures may go only to this machine, or to the one that was named at start-up. */
export function requireKnownHost(configuredUrl: string, urlAtStart: string): void {
  const url = addressOf(configuredUrl);
  if (isLoopback(url) || new URL(url).hostname === new URL(addressOf(urlAtStart)).hostname) return;
  throw new InputError('model.url can name another machine only at start-up; restart the node with it.');
}

export function plainTextWarning(configuredUrl: string): string | undefined {
  if (!process.env.SIDEWISE_API_KEY?.trim()) return undefined;
  const url = addressOf(configuredUrl);
  if (isLoopback(url) || url.startsWith('https:')) return undefined;
  return `SIDEWISE_API_KEY goes to ${url} without encryption; use https unless you trust that network.`;
}

const answers = (endpoint: Endpoint): Promise<boolean> =>
  request(endpoint, '/api/version', { signal: AbortSignal.timeout(2000) }).then(
    (response) => response.ok,
    () => false,
  );

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Ollama writes a key pair into its home, and temporary files. These go to the cache; its models stay where they are. */
async function foldersForOllama(): Promise<NodeJS.ProcessEnv> {
  const own = resolve(cacheFolder(), 'ollama');
  try {
    await mkdir(own, { recursive: true });
    await access(own, constants.W_OK);
  } catch {
    return {};
  }
  const usual = join(homedir(), '.ollama');
  // A user's own key may be needed to pull a private model.
  if (existsSync(join(usual, 'id_ed25519'))) return { TMPDIR: own };
  return { TMPDIR: own, HOME: own, OLLAMA_MODELS: process.env.OLLAMA_MODELS || join(usual, 'models') };
}

export async function startServer(signal: AbortSignal, triedUrl?: string): Promise<Server> {
  const host = `127.0.0.1:${await freePort()}`;
  const child = spawn('/bin/sh', ['-c', GUARDED_SERVE], {
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    env: {
      ...process.env,
      ...(await foldersForOllama()),
      OLLAMA_HOST: host,
      OLLAMA_NO_CLOUD: '1',
      OLLAMA_NOPRUNE: '1',
    },
  });
  let lastLine = '';
  child.stderr!.on('data', (chunk: Buffer) => (lastLine = chunk.toString().trim().split('\n').at(-1)!));
  const exited = once(child, 'exit').finally(() => child.stdio[3]!.destroy());
  const closed = once(child, 'close');
  const server: Server = {
    url: `http://${host}`,
    getsKey: false,
    isPrivate: true,
    running: () => child.exitCode === null && child.signalCode === null,
    async stop() {
      child.kill('SIGTERM');
      await Promise.race([exited, sleep(STOP_LIMIT_MS, undefined, { ref: false })]);
      child.stdio[3]!.destroy();
      await closed;
    },
  };

  for (const deadline = performance.now() + START_LIMIT_MS; performance.now() < deadline; await sleep(50)) {
    if (signal.aborted || !server.running()) break;
    if (await answers(server)) return server;
  }
  await server.stop();
  throw new InputError(
    child.exitCode === COMMAND_NOT_FOUND
      ? `No Ollama answers${triedUrl ? ` at ${triedUrl}` : ''} and there is no \`ollama\` on PATH; install it, or set model.url.`
      : `Ollama did not start (${lastLine}); try \`ollama serve\` by hand, or set model.url.`,
  );
}

/** The key is only for `urlAtStart`. */
export async function findServer(
  configuredUrl: string,
  signal: AbortSignal,
  urlAtStart = configuredUrl,
): Promise<Server> {
  const url = addressOf(configuredUrl);
  // Nothing is known yet of what listens there, so the probe carries no key.
  if (!configuredUrl && !(await answers({ url, getsKey: false }))) return startServer(signal, url);
  const getsKey = rootOf(url) === rootOf(addressOf(urlAtStart));
  return { url, getsKey, isPrivate: false, running: () => true, stop: () => Promise.resolve() };
}
