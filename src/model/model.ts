import { fault, isFault, reasonOf } from '../core/contracts/index.ts';
import type { Answer, Fault, Profile, Progress } from '../core/contracts/index.ts';
import { chatCompletionsClient } from './chat-completions.ts';
import type { Client, Listing, Prompt } from './client.ts';
import type { Endpoint } from './http.ts';
import { importModel, nameOfSource } from './import/import.ts';
import { ollamaClient, pullModel } from './ollama.ts';
import { rateLimiter } from './rate-limit.ts';
import { withoutSecrets } from './secrets.ts';
import { findServer, type Server } from './server.ts';

export interface ModelOptions {
  url: string;
  /** If `url` has been changed since: the address that the API key is for. */
  urlAtStart?: string;
  api: 'ollama' | 'chat-completions';
  name: string;
  profile: Pick<Profile, 'thinks' | 'sideQuestion'>;
  /** Seconds for one question. */
  timeout: number;
}

export interface Model {
  /** Finds or starts the server and checks the model. `ask` does this itself when needed. */
  prepare(): Promise<Fault | undefined>;
  ask(prompt: Prompt, signal: AbortSignal): Promise<Answer | Fault>;
  /** Once prepared. */
  listing(): Listing;
  close(): Promise<void>;
}

/** These models are imported automatically on first use. */
const KNOWN_SOURCES = ['HuggingFaceTB/SmolVLM-500M-Instruct', 'HuggingFaceTB/SmolVLM-256M-Instruct'];
export const DEFAULT_MODEL = nameOfSource(KNOWN_SOURCES[0]);
export const autoImportSource = (name: string): string | undefined =>
  KNOWN_SOURCES.find((id) => nameOfSource(id) === name);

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

/** A fault goes into decisions, diagnostics and reports. */
const publishable = ({ status, detail }: Fault): Fault => fault(status, withoutSecrets(detail));

export function openModel(options: ModelOptions, progress: Progress): Model {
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
      const source = autoImportSource(name);
      if (source) await importModel({ source, name, ifTaken: 'keep', server, progress, signal: lifetime.signal });
      else if (server.isPrivate) await pullModel(serverUrl, name, progress, lifetime.signal);
      else return fault('model_unavailable', pullAdvice(serverUrl, name));
      found = await check();
    }
    if (isFault(found)) return found;
    // Without the pose it would answer for the picture, which is the wrong side if the camera faces the robot.
    if (options.profile.sideQuestion !== 'from-base' || listing.extraFields.includes('camera')) return undefined;
    return fault(
      'model_unavailable',
      `${name} takes no camera pose, so it cannot be asked from-base; set model.side_question to auto.`,
    );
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
