// The user's own instruction data, mixed in so that fine-tuning does not erase the model's general skills.
import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { InputError, reasonOf } from '../../core/contracts/index.ts';
import { parseJson } from '../../core/language/index.ts';

const Part = z.looseObject({ type: z.string() });
// Content is always a list: loaders that make a table of the rows refuse a mix of strings and lists.
const Content = z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(Part)]).pipe(z.array(Part));
const Example = z.object({
  messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: Content })).min(2),
  images: z.array(z.string()).max(1).default([]),
});

export type Example = z.infer<typeof Example>;

const MAX_EXAMPLES = 2e6;

export async function readGeneral(path: string): Promise<Example[]> {
  const form = 'write one {"messages": [{"role": …, "content": …}, …], "images": […]} a line, in UTF-8';
  const examples: Example[] = [];
  let number = 0;
  try {
    for await (const line of (await open(path)).readLines()) {
      number++;
      if (!line.trim()) continue;
      const { data } = Example.safeParse(parseJson(line.trim()));
      if (data?.messages.at(-1)!.role !== 'assistant')
        throw new InputError(
          `${path}, line ${number} is not a conversation that ends with the assistant and has at most one picture; ${form}.`,
        );
      if (data.images.length > 0 && data.messages.every(({ content }) => content.every(({ type }) => type === 'text')))
        data.messages.find(({ role }) => role === 'user')?.content.unshift({ type: 'image' });
      if (examples.push({ ...data, images: data.images.map((image) => resolve(dirname(path), image)) }) > MAX_EXAMPLES)
        throw new InputError(`${path} has over ${MAX_EXAMPLES} conversations; give a sample of it.`);
    }
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Cannot read ${path} (${reasonOf(error)}); ${form}.`);
  }
  if (examples.length === 0) throw new InputError(`${path} is empty; ${form}.`);
  return examples;
}
