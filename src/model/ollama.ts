import { createHash } from 'node:crypto';
import { Ollama } from 'ollama';
import { z } from 'zod';
import { InputError, reasonOf, type Progress } from '../core/contracts/index.ts';
import { answerOf, cannotSee, failureOf, Logprobs, malformed, promptParts, TOP_LOGPROBS } from './client.ts';
import type { Client } from './client.ts';
import { fetchText, HttpError, type Endpoint } from './http.ts';

const ChatReply = z.object({
  done: z.literal(true),
  message: z.object({ content: z.string(), thinking: z.string().optional() }),
  logprobs: Logprobs,
});

export async function pullModel(url: string, name: string, progress: Progress, signal: AbortSignal): Promise<void> {
  const ollama = new Ollama({ host: url, fetch: (input, init) => fetch(input, { ...init, signal }) });
  try {
    for await (const { completed, total } of await ollama.pull({ model: name, stream: true }))
      if (completed) progress(`pulling ${name}`, completed, total);
  } catch (error) {
    throw new InputError(
      `Ollama has no model ${name}, and could not pull it (${reasonOf(error)}); check model.name, or use \`sidewise model import\`.`,
    );
  }
}

/**
 * Before 0.30, Ollama keeps a picture's encoding whatever text comes first. The context can then stay before the
 * picture, where a small model answers better.
 */
function hasPictureCache(server: Endpoint, signal: AbortSignal): Promise<boolean> {
  return fetchText(server, '/api/version', { signal }).then(
    (reply) => /"0\.[12]?\d\./.test(reply),
    () => false,
  );
}

/** The package has no working abort, and prints error bodies to stdout, so both are handled in its fetch. */
export function ollamaAt(server: Endpoint, signal: AbortSignal): Ollama {
  async function fetchAsGiven(input: string | URL | Request, { method, body }: RequestInit = {}): Promise<Response> {
    const [path] = /\/api\/\w+$/.exec(input as string)!;
    return new Response(await fetchText(server, path, { method, body, signal }));
  }
  return new Ollama({ host: server.url, fetch: fetchAsGiven });
}

export const isNoSuchModel = (error: unknown): boolean =>
  error instanceof HttpError && error.status === 404 && /model/i.test(error.message);

/** The same for two models only if they have the same weights, projector, adapters, template and parameters. */
export function revisionOf(modelfile = ''): string | undefined {
  // Files are named by their hash. The comments hold the model's name, and the order of the lines varies.
  const lines = modelfile
    .replace(/^(#.*\n)+/, '')
    .replace(/^(FROM|ADAPTER) .*(?=sha256-)/gm, '$1 ')
    .split('\n');
  if (!modelfile.includes('sha256-')) return undefined;
  return createHash('sha256').update(lines.sort().join('\n')).digest('hex').slice(0, 16);
}

export function ollamaClient(server: Endpoint, name: string): Client {
  const { url } = server;
  let cachesPictures = false;
  let revision: string | undefined;

  return {
    listing: () => ({ extraFields: [], revision }),

    // The chat endpoint would silently drop the picture for a text-only model.
    async check(signal) {
      try {
        cachesPictures = await hasPictureCache(server, signal);
        const { capabilities, modelfile } = await ollamaAt(server, signal).show({ model: name });
        revision = revisionOf(modelfile);
        return !capabilities || capabilities.includes('vision') ? 'present' : cannotSee(name);
      } catch (error) {
        return isNoSuchModel(error) ? 'absent' : failureOf(url, error);
      }
    },

    async ask(prompt, signal) {
      const { picture, maxTokens, schema } = prompt;
      const { system, text } = promptParts({ ...prompt, contextVaries: prompt.contextVaries && !cachesPictures });
      try {
        const { data } = ChatReply.safeParse(
          await ollamaAt(server, signal).chat({
            model: name,
            messages: [...system, { role: 'user', content: text, images: picture && [Buffer.from(picture)] }],
            think: false,
            ...(schema ? { format: schema } : { logprobs: true, top_logprobs: TOP_LOGPROBS }),
            keep_alive: '30m',
            options: { temperature: 0, seed: 0, num_predict: maxTokens, num_ctx: 4096 },
          }),
        );
        return data ? answerOf(name, data.message.content, data.message.thinking, data.logprobs) : malformed(url, name);
      } catch (error) {
        return failureOf(url, error);
      }
    },
  };
}
