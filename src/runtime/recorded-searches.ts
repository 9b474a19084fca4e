// Records and replays the encoder's searches. The name is saved as the prompt, and the regions as a JSON reply.
import { z } from 'zod';
import { fault, isFault, type Fault } from '../core/contracts/fault.ts';
import type { RankedRegion, SearchQuestion, SearchReply } from '../core/contracts/question.ts';
import { renderPicture } from '../io/drawing/model-picture.ts';
import { parseJson } from '../core/language/words.ts';
import type { Prompt } from '../model/client.ts';
import { record, replyFrom, type Replies } from './recording.ts';

const Regions = z.array(
  z.object({
    /** Run-length encoding: the first cell of each run, and the run's length. */
    runs: z.array(
      z.tuple([
        z.int().min(0),
        z
          .int()
          .min(1)
          .max(2 ** 20),
      ]),
    ),
    box: z.tuple([z.number(), z.number(), z.number(), z.number()]),
    score: z.number(),
    resembles: z.string(),
  }),
);

const PICTURE_FORMAT = { sizePx: 384, gridPx: 16 };

async function promptOf({ name, wantsAll, frame: { image, turnRad } }: SearchQuestion): Promise<Prompt> {
  const picture = await renderPicture({ image, turnRad, mirror: false, format: PICTURE_FORMAT });
  return { context: '', text: `Find${wantsAll ? ' all' : ''}: ${name}`, picture, maxTokens: 0 };
}

/** The regions are cells of this grid, and the recorded picture is the same for any size of it. */
const gridOf = ({ frame: { depth } }: SearchQuestion): { grid: number[] } => ({
  grid: [depth.columns, depth.rows, depth.stride],
});

function runsOf(cells: Int32Array): [number, number][] {
  const runs: [number, number][] = [];
  for (const [i, cell] of cells.entries()) {
    if (cell === cells[i - 1] + 1) runs.at(-1)![1]++;
    else runs.push([cell, 1]);
  }
  return runs;
}

export async function recordSearch(
  folder: string,
  encoder: string,
  question: SearchQuestion,
  stampNs: bigint,
  regions: RankedRegion[],
): Promise<void> {
  const text = JSON.stringify(regions.map(({ cells, ...rest }) => ({ ...rest, runs: runsOf(cells) })));
  await record(
    folder,
    encoder,
    await promptOf(question),
    stampNs,
    { kind: 'answer', text, tokens: [] },
    gridOf(question),
  );
}

/** A run that was recorded without an encoder is replayed without one. */
export async function searchFrom(
  replies: Replies | Fault,
  question: SearchQuestion,
  stampNs: bigint,
): Promise<SearchReply | Fault> {
  if (!isFault(replies) && !replies.hasSearches) return { kind: 'no_encoder' };
  const reply = await replyFrom(replies, await promptOf(question), stampNs, gridOf(question));
  if (isFault(reply)) return reply;
  const { data } = Regions.safeParse(parseJson(reply.text));
  if (!data) return fault('bad_answer', `The recorded search for "${question.name}" is damaged; record the run again.`);
  const regions = data.map(({ runs, ...rest }) => ({
    ...rest,
    cells: new Int32Array(runs.flatMap(([first, count]) => Array.from({ length: count }, (_, i) => first + i))),
  }));
  return { kind: 'regions', regions };
}
