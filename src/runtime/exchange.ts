// One line of a recording: a question to the model or a search by the encoder, with its reply.
import { z } from 'zod';
import type { Embedding, SearchReply } from '../core/contracts/index.ts';
import { AttentionMap } from '../model/client.ts';

const MAX_RUN_CELLS = 2 ** 20;
/** An embedding is stored as 16-bit integers in base64, with this for 1. */
const EMBEDDING_UNIT = 2 ** 15 - 1;

/** Run-length encoding: the first cell of each run, and the run's length. */
const Runs = z.array(z.tuple([z.int().min(0), z.int().min(1).max(MAX_RUN_CELLS)]));
type Runs = z.infer<typeof Runs>;

const Region = z.object({
  runs: Runs,
  box: z.tuple([z.number(), z.number(), z.number(), z.number()]),
  score: z.number(),
  resembles: z.string(),
  is_rendering: z.boolean().optional(),
  max_size_m: z.number().optional(),
});

const Thing = z.object({ runs: Runs, embedding: z.base64(), label: z.string(), score: z.number() });

const Common = z.object({
  format: z.literal(2),
  model: z.string(),
  /** The stamp of the frame that was asked about. */
  stamp_ns: z.string().regex(/^\d+$/),
  /** The name of a file beside the recording. */
  picture: z.string(),
  /** The rest of the request. */
  sent: z.record(z.string(), z.unknown()).default({}),
});

const ModelExchange = Common.extend({
  kind: z.literal('model'),
  context: z.string(),
  /** The block's directions were the picture's, and are now the base's, so it cannot be compared. */
  has_older_block: z.boolean().optional(),
  text: z.string(),
  max_tokens: z.number(),
  reply: z.string(),
  tokens: z.array(z.object({ token: z.string(), top: z.array(z.object({ token: z.string(), logprob: z.number() })) })),
  attention: AttentionMap.optional(),
});
export type ModelExchange = z.infer<typeof ModelExchange>;

const SearchExchange = Common.extend({
  kind: z.literal('search'),
  name: z.string(),
  wants_all: z.boolean(),
  regions: z.array(Region),
  things: z.array(Thing).optional(),
  name_embedding: z.base64().optional(),
});
export type SearchExchange = z.infer<typeof SearchExchange>;

const Exchange = z.discriminatedUnion('kind', [ModelExchange, SearchExchange]);
export type Exchange = z.infer<typeof Exchange>;

const Format1 = ModelExchange.omit({ kind: true }).extend({ format: z.literal(1) });

/** Format 1 has no `kind`. A search is a question for no tokens there, with its regions as JSON in the reply. */
function fromFormat1(line: z.infer<typeof Format1>): object {
  if (line.max_tokens > 0) {
    const { taught_side_question, ...sent } = line.sent;
    const has_older_block = line.context !== '' && line.text.startsWith('As the robot sees it');
    return {
      ...line,
      format: 2,
      kind: 'model',
      has_older_block,
      sent: { ...sent, side_question: taught_side_question },
    };
  }
  const [, all, name] = /^Find( all)?: (.*)$/s.exec(line.text) ?? [];
  return { ...line, format: 2, kind: 'search', name, wants_all: all !== undefined, regions: JSON.parse(line.reply) };
}

/** Throws if the line is damaged. */
export function exchangeOf(line: string): Exchange {
  const value: unknown = JSON.parse(line);
  const { data: format1 } = Format1.safeParse(value);
  return Exchange.parse(format1 ? fromFormat1(format1) : value);
}

function runsOf(cells: Int32Array): Runs {
  const runs: Runs = [];
  for (const [i, cell] of cells.entries()) {
    if (cell === cells[i - 1] + 1) runs.at(-1)![1]++;
    else runs.push([cell, 1]);
  }
  return runs;
}

const cellsOf = (runs: Runs): Int32Array =>
  new Int32Array(runs.flatMap(([first, count]) => Array.from({ length: count }, (_, i) => first + i)));

const textOf = (embedding: Embedding): string =>
  Buffer.from(Int16Array.from(embedding, (value) => Math.round(value * EMBEDDING_UNIT)).buffer).toString('base64');

function embeddingOf(text: string): Embedding {
  const bytes = Buffer.from(text, 'base64');
  return Float32Array.from({ length: bytes.length >> 1 }, (_, i) => bytes.readInt16LE(2 * i) / EMBEDDING_UNIT);
}

type Found = Pick<SearchExchange, 'regions' | 'things' | 'name_embedding'>;

export const encodeFound = ({ regions, things, nameEmbedding }: SearchReply): Found => ({
  regions: regions.map(({ cells, box, score, resembles, isRendering, maxSizeM }) => ({
    box,
    score,
    resembles,
    is_rendering: isRendering,
    max_size_m: maxSizeM,
    runs: runsOf(cells),
  })),
  things: things?.map(({ cells, embedding, label, score }) => ({
    label,
    score,
    runs: runsOf(cells),
    embedding: textOf(embedding),
  })),
  name_embedding: nameEmbedding && textOf(nameEmbedding),
});

export const decodeFound = ({ regions, things, name_embedding }: Found): SearchReply => ({
  kind: 'regions',
  regions: regions.map(({ runs, is_rendering, max_size_m, ...rest }) => ({
    ...rest,
    cells: cellsOf(runs),
    isRendering: is_rendering,
    maxSizeM: max_size_m,
  })),
  things: things?.map(({ runs, embedding, ...rest }) => ({
    ...rest,
    cells: cellsOf(runs),
    embedding: embeddingOf(embedding),
  })),
  nameEmbedding: name_embedding === undefined ? undefined : embeddingOf(name_embedding),
});
