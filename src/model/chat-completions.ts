// The API that vLLM, llama-server and most hosted models provide.
import { z } from 'zod';
import { fault, isFault, SIDE_QUESTIONS } from '../core/contracts/index.ts';
import { answerOf, AttentionMap, cannotSee, failureOf, Logprobs, malformed, promptParts } from './client.ts';
import { TOP_LOGPROBS } from './client.ts';
import type { Client, Listing, Prompt } from './client.ts';
import { fetchText, HttpError, type Endpoint } from './http.ts';
import { Negotiator, type Options } from './negotiator.ts';

const ListedModel = z.object({
  id: z.string(),
  owned_by: z.string().nullish(),
  /** Only `./run train serve` has these three. */
  sidewise: z.array(z.string()).catch([]),
  sidewise_revision: z.string().optional().catch(undefined),
  sidewise_side_question: z.enum(SIDE_QUESTIONS).optional().catch(undefined),
});
const ModelList = z.object({
  data: z.array(ListedModel),
  /** Only llama-server has this. */
  models: z.array(z.object({ capabilities: z.array(z.string()).optional() })).optional(),
});
const Choice = z.object({
  finish_reason: z.enum(['stop', 'length', 'eos']).optional(),
  message: z.object({
    content: z.string().nullish(),
    reasoning: z.unknown().optional(),
    reasoning_content: z.unknown().optional(),
  }),
  logprobs: z.object({ content: Logprobs }).nullish(),
  attention: AttentionMap.optional().catch(undefined),
});
const Completion = z.object({ choices: z.array(Choice).min(1) });

type Choice = z.infer<typeof Choice>;

/** `max_completion_tokens` also counts a model's reasoning tokens. */
const THINKING_TOKENS = 4096;

/** OpenAI accepts only an object at the root of a schema. */
const asObject = (schema: object): object =>
  'items' in schema
    ? { type: 'object', properties: { items: schema }, required: ['items'], additionalProperties: false }
    : schema;

/** The parts of a request that some servers refuse. */
function optionsFor({ maxTokens, schema }: Prompt, thinks: boolean, needsRoom: boolean): Options {
  const limit = { max_tokens: maxTokens + (needsRoom ? THINKING_TOKENS : 0) };
  const format = (more: object): object => ({
    response_format: { type: 'json_schema', json_schema: { name: 'reply', schema: asObject(schema!), ...more } },
  });
  return {
    // Each server has its own switch for thinking.
    ...(thinks && {
      effort: {
        names: /\b(reasoning.?effort|thinking)/i,
        forms: [{ reasoning_effort: 'none' }, { reasoning_effort: 'low' }, {}],
      },
      template: { names: /chat_template_kwargs/, forms: [{ chat_template_kwargs: { enable_thinking: false } }, {}] },
    }),
    ...(schema
      ? { schema: { names: /\bstrict\b|response_format/, forms: [format({ strict: true }), format({})] } }
      : { logprobs: { names: /logprobs/i, forms: [{ logprobs: true, top_logprobs: TOP_LOGPROBS }, {}] } }),
    temperature: { names: /temperature/i, forms: [{ temperature: 0 }, {}] },
    seed: { names: /\bseed\b/i, forms: [{ seed: 0 }, {}] },
    // Older servers know only the first, and some newer models only the second.
    limit: {
      names: /max_tokens/,
      forms: [limit, { max_completion_tokens: maxTokens + THINKING_TOKENS }],
      isLastResort: true,
    },
  };
}

/** With the `revision`, a server that was restarted with another model refuses, and is then checked again. */
function requestOf(name: string, prompt: Prompt, { extraFields, revision }: Listing): object {
  const { picture, camera, attention } = prompt;
  const image = picture && {
    type: 'image_url',
    image_url: { url: `data:image/jpeg;base64,${Buffer.from(picture).toString('base64')}` },
  };
  const { system, text } = promptParts(prompt);
  return {
    model: name,
    messages: [...system, { role: 'user', content: image ? [image, { type: 'text', text }] : text }],
    ...(revision && { sidewise_revision: revision }),
    ...(extraFields.includes('camera') && { camera }),
    ...(extraFields.includes('attention') && { attention }),
  };
}

/** Whether the limit was reached before there was an answer. A word may be cut short, but JSON may not. */
const ranOutOfTokens = ({ finish_reason, message }: Choice, { schema }: Prompt): boolean =>
  finish_reason === 'length' && (schema !== undefined || !message.content);

export function chatCompletionsClient(server: Endpoint, name: string, thinks: boolean): Client {
  const { url } = server;
  const root = url.replace(/\/chat\/completions$/, '');
  const api = { ...server, url: new URL(root).pathname === '/' ? `${root}/v1` : root };
  const negotiator = new Negotiator();
  let listing: Listing = { extraFields: [] };
  /** The model cannot stop thinking, and that counts against the limit. */
  let needsRoom = false;

  async function complete(prompt: Prompt, hasRoom: boolean, signal: AbortSignal): Promise<Choice | undefined> {
    const request = requestOf(name, prompt, listing);
    const text = await negotiator.send(optionsFor(prompt, thinks, hasRoom), (fields) =>
      fetchText(api, '/chat/completions', { body: JSON.stringify({ ...request, ...fields }), signal }),
    );
    return Completion.safeParse(JSON.parse(text)).data?.choices[0];
  }

  async function choiceFor(prompt: Prompt, signal: AbortSignal): Promise<Choice | undefined> {
    const first = await complete(prompt, needsRoom, signal);
    if (!first || !thinks || needsRoom || !ranOutOfTokens(first, prompt)) return first;
    const second = await complete(prompt, true, signal);
    if (second && !ranOutOfTokens(second, prompt)) needsRoom = true;
    return second;
  }

  return {
    listing: () => listing,

    async check(signal) {
      try {
        const { data: list } = ModelList.safeParse(JSON.parse(await fetchText(api, '/models', { signal })));
        if (!list) return 'unlisted';
        // Ollama adds a tag to the name, and Gemini a prefix.
        const own = list.data.find(({ id }) => [name, `${name}:latest`, `models/${name}`].includes(id));
        listing = {
          extraFields: own?.sidewise ?? [],
          revision: own?.sidewise_revision,
          sideQuestion: own?.sidewise_side_question,
        };
        const capabilities = list.models?.length === 1 ? list.models[0].capabilities : undefined;
        if (capabilities && !capabilities.includes('multimodal')) return cannotSee(name);
        // llama-server serves its single model under any name.
        const isOnlyOne = list.data.length === 1 && list.data[0].owned_by === 'llamacpp';
        if (isOnlyOne || own) return 'present';
        const served = list.data.slice(0, 5).map(({ id }) => id.slice(0, 80));
        return fault(
          'model_unavailable',
          `${url} has no model ${name}; set model.name to one that it serves (${served.join(', ') || 'none'}).`,
        );
      } catch (error) {
        // Not every server has a list of models, and some want other headers for it. The first question then decides.
        const hasNoList = error instanceof HttpError && [400, 401, 403, 404, 405].includes(error.status);
        return hasNoList ? 'unlisted' : failureOf(url, error);
      }
    },

    async ask(prompt, signal) {
      try {
        const choice = await choiceFor(prompt, signal);
        if (!choice) return malformed(url, name);
        const { content, reasoning, reasoning_content } = choice.message;
        const answer = answerOf(name, content ?? '', reasoning ?? reasoning_content, choice.logprobs?.content);
        return isFault(answer) || !choice.attention ? answer : { ...answer, attention: choice.attention };
      } catch (error) {
        return failureOf(url, error);
      }
    },
  };
}
