// The API that vLLM, llama-server and most hosted models speak.
import { z } from 'zod';
import { fault, isFault } from '../contracts/fault.ts';
import {
  answerOf,
  AttentionMap,
  cannotSee,
  failureOf,
  fetchText,
  HttpError,
  Logprobs,
  malformed,
  TOP_LOGPROBS,
  type Client,
  type Prompt,
} from './client.ts';

const ModelList = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.string().nullish(), sidewise: z.array(z.string()).catch([]) })),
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

/** `takes` are the fields beyond the standard ones that the model's server knows. */
function requestOf(name: string, prompt: Prompt, takes: string[]): object {
  const { context, text, picture, maxTokens, schema, camera, attention } = prompt;
  const image = picture && {
    type: 'image_url',
    image_url: { url: `data:image/jpeg;base64,${Buffer.from(picture).toString('base64')}` },
  };
  return {
    model: name,
    messages: [
      ...(context ? [{ role: 'system', content: context }] : []),
      { role: 'user', content: image ? [image, { type: 'text', text }] : text },
    ],
    temperature: 0,
    seed: 0,
    max_tokens: maxTokens,
    ...(takes.includes('camera') && { camera }),
    ...(takes.includes('attention') && { attention }),
    ...(schema && { response_format: { type: 'json_schema', json_schema: { name: 'reply', schema } } }),
  };
}

export function chatCompletionsClient(url: string, name: string, thinks: boolean): Client {
  const root = url.replace(/\/chat\/completions$/, '');
  const api = new URL(root).pathname === '/' ? `${root}/v1` : root;
  // Each server has its own switch for thinking, and may refuse another's. What one refuses is left out from then on.
  const switches = thinks ? [{ reasoning_effort: 'none' }, { chat_template_kwargs: { enable_thinking: false } }] : [];
  const logprobs = { logprobs: true, top_logprobs: TOP_LOGPROBS };
  let accepted: object[] = [...switches, logprobs];
  let takes: string[] = [];

  async function complete(prompt: Prompt, signal: AbortSignal): Promise<unknown> {
    const unused = prompt.schema ? accepted.filter((extra) => extra === logprobs) : [];
    const subsets = accepted
      .filter((extra) => !unused.includes(extra))
      .reduce<object[][]>((sets, extra) => [...sets.map((set) => [...set, extra]), ...sets], [[]]);
    let refusal: unknown;
    for (const extras of subsets.sort((a, b) => b.length - a.length)) {
      try {
        const text = await fetchText(
          `${api}/chat/completions`,
          JSON.stringify(Object.assign(requestOf(name, prompt, takes), ...extras)),
          signal,
        );
        accepted = [...extras, ...unused];
        return JSON.parse(text);
      } catch (error) {
        if (!(error instanceof HttpError && [400, 422].includes(error.status))) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  return {
    async check(signal) {
      try {
        const { data: list } = ModelList.safeParse(JSON.parse(await fetchText(`${api}/models`, undefined, signal)));
        if (!list) return 'present';
        takes = list.data.find(({ id }) => id === name)?.sidewise ?? [];
        const capabilities = list.models?.length === 1 ? list.models[0].capabilities : undefined;
        if (capabilities && !capabilities.includes('multimodal')) return cannotSee(name);
        // llama-server answers to any name with the one model that it has.
        const isOnlyOne = list.data.length === 1 && list.data[0].owned_by === 'llamacpp';
        if (isOnlyOne || list.data.some(({ id }) => id === name || id === `${name}:latest`)) return 'present';
        const served = list.data.slice(0, 5).map(({ id }) => id.slice(0, 80));
        return fault(
          'model_unavailable',
          `${url} has no model ${name}; set model.name to one that it serves (${served.join(', ') || 'none'}).`,
        );
      } catch (error) {
        // The list is optional.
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
