import { Ollama } from 'ollama';
import { z } from 'zod';
import { InputError, reasonOf } from '../core/contracts/fault.ts';
import type { Progress } from '../core/contracts/progress.ts';
import {
  answerOf,
  cannotSee,
  failureOf,
  fetchText,
  HttpError,
  Logprobs,
  malformed,
  TOP_LOGPROBS,
  promptParts,
  type Client,
} from './client.ts';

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
function hasPictureCache(url: string, signal: AbortSignal): Promise<boolean> {
  return fetchText(`${url}/api/version`, undefined, signal).then(
    (reply) => /"0\.[12]?\d\./.test(reply),
    () => false,
  );
}

export function ollamaClient(url: string, name: string): Client {
  // The package has no working abort, and prints error bodies to stdout, so both are handled in its fetch.
  const ollama = (signal: AbortSignal): Ollama =>
    new Ollama({
      host: url,
      fetch: async (input, init) =>
        new Response(await fetchText(url + /\/api\/\w+$/.exec(input as string)![0], init?.body, signal)),
    });
  let cachesPictures = false;
  let revision: string | undefined;

  return {
    listing: () => ({ extraFields: [], revision }),

    // The chat endpoint would silently drop the picture for a text-only model.
    async check(signal) {
      try {
        cachesPictures = await hasPictureCache(url, signal);
        const { capabilities, modelfile } = await ollama(signal).show({ model: name });
        // The weights are files named by their hash.
        revision = /sha256-(\w{16})/.exec(modelfile ?? '')?.[1];
        return !capabilities || capabilities.includes('vision') ? 'present' : cannotSee(name);
      } catch (error) {
        const lacksModel = error instanceof HttpError && error.status === 404 && /model/i.test(error.message);
        return lacksModel ? 'absent' : failureOf(url, error);
      }
    },

    async ask(prompt, signal) {
      const { picture, maxTokens, schema } = prompt;
      const { system, text } = promptParts({ ...prompt, contextVaries: prompt.contextVaries && !cachesPictures });
      try {
        const { data } = ChatReply.safeParse(
          await ollama(signal).chat({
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
