// The API that vLLM, llama-server and most hosted models provide.
import { z } from 'zod';
import { fault, isFault } from '../core/contracts/fault.ts';
import { SIDE_QUESTIONS } from '../core/contracts/profile.ts';
import {
  answerOf,
  AttentionMap,
  cannotSee,
  failureOf,
  Logprobs,
  malformed,
  TOP_LOGPROBS,
  promptParts,
  type Client,
  type Listing,
  type Prompt,
} from './client.ts';
import { fetchText, HttpError, type Endpoint } from './http.ts';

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

/** Fields that some servers reject. */
const OPTIONAL = {
  // Each server has its own switch for thinking.
  reasoning_effort: { reasoning_effort: 'none' },
  chat_template_kwargs: { chat_template_kwargs: { enable_thinking: false } },
  logprobs: { logprobs: true, top_logprobs: TOP_LOGPROBS },
  temperature: { temperature: 0, seed: 0 },
};
/** Older servers accept only `max_tokens`. If a server rejects it, `max_completion_tokens` is sent instead. */
type Option = keyof typeof OPTIONAL | 'max_tokens';

/** `max_completion_tokens` also counts a model's reasoning tokens. */
const THINKING_TOKENS = 2048;

/** OpenAI accepts only an object at the root of a schema. */
const asObject = (schema: object): object =>
  'items' in schema
    ? { type: 'object', properties: { items: schema }, required: ['items'], additionalProperties: false }
    : schema;

/** With the `revision`, a server that was restarted with another model refuses, and is then checked again. */
function requestOf(name: string, prompt: Prompt, options: Option[], { extraFields, revision }: Listing): object {
  const { picture, maxTokens, schema, camera, attention } = prompt;
  const image = picture && {
    type: 'image_url',
    image_url: { url: `data:image/jpeg;base64,${Buffer.from(picture).toString('base64')}` },
  };
  const { system, text } = promptParts(prompt);
  const fields = { ...OPTIONAL, max_tokens: { max_tokens: maxTokens } };
  const request = {
    model: name,
    messages: [...system, { role: 'user', content: image ? [image, { type: 'text', text }] : text }],
    ...(!options.includes('max_tokens') && { max_completion_tokens: maxTokens + THINKING_TOKENS }),
    ...(revision && { sidewise_revision: revision }),
    ...(extraFields.includes('camera') && { camera }),
    ...(extraFields.includes('attention') && { attention }),
    ...(schema && {
      response_format: { type: 'json_schema', json_schema: { name: 'reply', schema: asObject(schema) } },
    }),
  };
  return Object.assign(request, ...options.map((option) => fields[option])) as object;
}

const subsetsLargestFirst = (options: Option[]): Option[][] =>
  options
    .reduce<Option[][]>((sets, option) => [...sets.map((set) => [...set, option]), ...sets], [[]])
    .sort((a, b) => b.length - a.length);

export function chatCompletionsClient(server: Endpoint, name: string, thinks: boolean): Client {
  const { url } = server;
  const root = url.replace(/\/chat\/completions$/, '');
  const api = { ...server, url: new URL(root).pathname === '/' ? `${root}/v1` : root };
  const switches: Option[] = thinks ? ['reasoning_effort', 'chat_template_kwargs'] : [];
  /** An option that the server rejects is left out of later requests. */
  let accepted: Option[] = [...switches, 'logprobs', 'temperature', 'max_tokens'];
  let listing: Listing = { extraFields: [] };

  async function complete(prompt: Prompt, signal: AbortSignal): Promise<unknown> {
    const unused: Option[] = prompt.schema ? accepted.filter((option) => option === 'logprobs') : [];
    let untried = subsetsLargestFirst(accepted.filter((option) => !unused.includes(option)));
    for (;;) {
      const options = untried.shift()!;
      try {
        const body = JSON.stringify(requestOf(name, prompt, options, listing));
        const text = await fetchText(api, '/chat/completions', { body, signal });
        accepted = [...options, ...unused];
        return JSON.parse(text);
      } catch (error) {
        if (!(error instanceof HttpError && [400, 422].includes(error.status))) throw error;
        // Most servers name the rejected field, so the other combinations with it can be skipped.
        const named = options.filter((option) => error.message.includes(option));
        if (named.length === 1) untried = untried.filter((set) => !set.includes(named[0]));
        if (untried.length === 0) throw error;
      }
    }
  }

  return {
    listing: () => listing,

    async check(signal) {
      try {
        const { data: list } = ModelList.safeParse(JSON.parse(await fetchText(api, '/models', { signal })));
        if (!list) return 'present';
        const own = list.data.find(({ id }) => id === name);
        listing = {
          extraFields: own?.sidewise ?? [],
          revision: own?.sidewise_revision,
          sideQuestion: own?.sidewise_side_question,
        };
        const capabilities = list.models?.length === 1 ? list.models[0].capabilities : undefined;
        if (capabilities && !capabilities.includes('multimodal')) return cannotSee(name);
        // llama-server serves its single model under any name.
        const isOnlyOne = list.data.length === 1 && list.data[0].owned_by === 'llamacpp';
        if (isOnlyOne || list.data.some(({ id }) => id === name || id === `${name}:latest`)) return 'present';
        const served = list.data.slice(0, 5).map(({ id }) => id.slice(0, 80));
        return fault(
          'model_unavailable',
          `${url} has no model ${name}; set model.name to one that it serves (${served.join(', ') || 'none'}).`,
        );
      } catch (error) {
        // Not every server has a list of models.
        return error instanceof HttpError && [404, 405].includes(error.status) ? 'present' : failureOf(url, error);
      }
    },

    async ask(prompt, signal) {
      try {
        const choice = Completion.safeParse(await complete(prompt, signal)).data?.choices[0];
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
