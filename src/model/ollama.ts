import { Ollama } from 'ollama';
import { z } from 'zod';
import { fault, reasonOf, type Fault } from '../contracts/fault.ts';
import type { Answer } from '../contracts/question.ts';

export interface Prompt {
  /** Goes before the picture. */
  context: string;
  text: string;
  /** An encoded picture. Bytes, because the ollama package would upload the file that a string names. */
  picture: Uint8Array;
  maxTokens: number;
}

const Token = z.object({ token: z.string(), logprob: z.number() });
const ChatReply = z.object({
  done: z.boolean(),
  message: z.object({ content: z.string(), thinking: z.string().optional() }),
  logprobs: z.array(Token.extend({ top_logprobs: z.array(Token).default([]) })).nullish(),
});

class HttpError extends Error {
  readonly status: number;
  constructor(status: number, body: string) {
    super(`HTTP ${status} ${/"error":\s*"(.*?)"\s*}/.exec(body)?.[1] ?? ''}`.trim());
    this.status = status;
  }
}

/** The package has no working abort, and prints error bodies to stdout, so both are handled in its fetch. */
function client(url: string, signal: AbortSignal): Ollama {
  const { origin, pathname } = new URL(url);
  return new Ollama({
    host: url,
    async fetch(input, init) {
      const endpoint = /\/api\/\w+$/.exec(input as string)![0];
      const response = await fetch(origin + pathname.replace(/\/$/, '') + endpoint, { ...init, signal });
      if (!response.ok) throw new HttpError(response.status, await response.text());
      return response;
    },
  });
}

function unavailable(url: string, error: unknown): Fault {
  if (error instanceof SyntaxError)
    return fault('bad_answer', `${url} did not reply in JSON; check that model.url is an Ollama server.`);
  const advice = error instanceof HttpError ? 'see its log, and check model.url' : 'start it, or correct model.url';
  return fault('model_unavailable', `The model server at ${url} failed (${reasonOf(error)}); ${advice}.`);
}

/** Whether the server has the model. The chat endpoint would silently drop the picture for a text-only one. */
export async function checkModel(
  url: string,
  name: string,
  signal: AbortSignal,
): Promise<'present' | 'absent' | Fault> {
  try {
    const { capabilities } = await client(url, signal).show({ model: name });
    if (!capabilities || capabilities.includes('vision')) return 'present';
    return fault('model_unavailable', `The model ${name} cannot see pictures; set model.name to a vision model.`);
  } catch (error) {
    return error instanceof HttpError && error.status === 404 ? 'absent' : unavailable(url, error);
  }
}

export async function chat(url: string, name: string, prompt: Prompt, signal: AbortSignal): Promise<Answer | Fault> {
  let reply: z.ZodSafeParseResult<z.infer<typeof ChatReply>>;
  try {
    reply = ChatReply.safeParse(
      await client(url, signal).chat({
        model: name,
        messages: [
          { role: 'system', content: prompt.context },
          { role: 'user', content: prompt.text, images: [Buffer.from(prompt.picture)] },
        ],
        think: false,
        logprobs: true,
        top_logprobs: 20,
        keep_alive: '30m',
        options: { temperature: 0, seed: 0, num_predict: prompt.maxTokens, num_ctx: 4096 },
      }),
    );
  } catch (error) {
    return unavailable(url, error);
  }
  if (!reply.success || !reply.data.done)
    return fault('bad_answer', `The reply of ${name} was cut off or malformed; see the log of ${url}.`);
  const { message, logprobs } = reply.data;
  if (!message.content && message.thinking)
    return fault('bad_answer', `${name} thinks instead of answering; use its instruct variant.`);
  const tokens = (logprobs ?? []).map(({ token, top_logprobs }) => ({ token, top: top_logprobs }));
  return { kind: 'answer', text: message.content, tokens };
}
