// A model in Ollama, or in a server of chat completions.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fault, isFault, reasonOf } from '../core/contracts/index.ts';
import type { Fault, Progress } from '../core/contracts/index.ts';
import { chatCompletionsClient } from './chat-completions.ts';
import { lacksPose, type Client, type Listing, type Model, type ModelOptions } from './client.ts';
import type { Endpoint } from './http.ts';
import { importModel } from './import/import.ts';
import { ollamaClient, pullModel } from './ollama.ts';
import { knownSourceOf } from './pins.ts';
import { rateLimiter } from './rate-limit.ts';
import { withoutSecrets } from './secrets.ts';
import { findServer, type Server } from './server.ts';

/**
 * For the first question, which also loads the model, and for any that follows a slow one. A client that times out
 * loses its place in the server's queue, so with the normal timeout, many robots on one server might all get no answer.
 */
const SLOW_TIMEOUT_FACTOR = 3;

export const clientOf = (server: Endpoint, { api, name, profile }: ModelOptions): Client =>
  api === 'chat-completions' ? chatCompletionsClient(server, name, profile.thinks) : ollamaClient(server, name);

/** For a server that sidewise did not start. Its owner decides which models it downloads. */
export const pullAdvice = (serverUrl: string, name: string): string =>
  `${serverUrl} has no model ${name}; run \`OLLAMA_HOST=${serverUrl} ollama pull ${name}\` or \`sidewise model import\`.`;

const folderAdvice = (serverUrl: string, folder: string): string =>
  `${serverUrl} has no model ${folder}; for that folder, set model.api to embedded, or use \`sidewise model import\`.`;

/** A fault goes into decisions, diagnostics and reports. */
const publishable = ({ status, detail }: Fault): Fault => fault(status, withoutSecrets(detail));

export function servedModel(options: ModelOptions, progress: Progress): Model {
  const { url, name, timeout } = options;
  const lifetime = new AbortController();
  let server: Server | undefined;
  let client: Client;
  /** From the last check that succeeded, so that an outage does not change how the model is asked. */
  let listing: Listing = { extraFields: [] };
  let prepared: Promise<Fault | undefined> | undefined;
  let isSlow = true;
  const limited = rateLimiter();

  function request<T>(
    seconds: number,
    cancel: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | Fault> {
    const ended = AbortSignal.any([cancel, lifetime.signal]);
    return limited(async () => {
      const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
      const result = await work(AbortSignal.any([deadline, ended]));
      if (!isFault(result) || !deadline.aborted) return result;
      const cause = `${name} at ${server?.url} gave no answer in ${seconds} s`;
      return fault('model_unavailable', `${cause}; check the server, or raise model.timeout.`);
    }, ended);
  }

  async function check(): ReturnType<Client['check']> {
    const found = await request(timeout, lifetime.signal, (signal) => client.check(signal));
    if (!isFault(found)) listing = client.listing();
    return found;
  }

  async function connect(): Promise<Fault | undefined> {
    if (!server?.running()) server = await findServer(url, lifetime.signal, options.urlAtStart);
    const serverUrl = server.url;
    client = clientOf(server, options);
    let found = await check();
    if (found === 'absent') {
      const source = knownSourceOf(name);
      if (source) await importModel({ source, name, ifTaken: 'keep', server, progress, signal: lifetime.signal });
      else if (existsSync(join(name, 'config.json'))) return fault('model_unavailable', folderAdvice(serverUrl, name));
      else if (server.isPrivate) await pullModel(serverUrl, name, progress, lifetime.signal);
      else return fault('model_unavailable', pullAdvice(serverUrl, name));
      found = await check();
    }
    return isFault(found) ? found : lacksPose(options, listing);
  }

  async function prepare(): Promise<Fault | undefined> {
    const problem = await (prepared ??= connect().catch((error: unknown) =>
      fault('model_unavailable', reasonOf(error)),
    ));
    if (problem) prepared = undefined;
    return problem && publishable(problem);
  }

  return {
    prepare,
    listing: () => listing,
    workerFault: () => undefined,
    async ask(prompt, cancel) {
      const problem = await prepare();
      if (problem) return problem;
      const startMs = performance.now();
      const seconds = isSlow ? timeout * SLOW_TIMEOUT_FACTOR : timeout;
      const reply = await request(seconds, cancel, (signal) => client.ask(prompt, signal));
      if (performance.now() - startMs > (1000 * timeout) / SLOW_TIMEOUT_FACTOR) isSlow = true;
      else if (!isFault(reply)) isSlow = false;
      if (!isFault(reply)) return reply;
      if (!cancel.aborted) prepared = undefined;
      return publishable(reply);
    },
    async close() {
      lifetime.abort();
      await prepared;
      await server?.stop();
    },
  };
}
