// Chinese commands and questions in real frames, with the real models. The sentences are model-written.
import { labelledSet, readJsonLines } from '../../sim/shared.ts';
import type { Decision, SceneAnswer, TrackedObject } from '../../src/core/contracts/messages.ts';
import { fromXyz, planarDistance } from '../../src/core/geometry/index.ts';
import { answerQuestion } from '../../src/runtime/answer.ts';
import { decide } from '../still-frame.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { countOf, sampleOf, scaledMin } from './cases.ts';
import { engineFor, isRoom, labelsOf } from './real-frames.ts';

interface Case {
  frame: string;
  text: string;
  kind: 'command' | 'question' | 'stop';
  /** The labels of the target and the obstacle, or of the thing and its anchor. */
  things: string[];
  side?: string;
}

type Outcome = 'right' | 'wrong' | 'refused';

const TARGET = { right: 25, of: 30 };
/** Beyond the circle round a thing's box, which may hold only a part of it, such as a chair's feet. */
const SLACK = { roomM: 0.1, tableM: 0.03 };

function areTheThings({ frame, things }: Case, objects: TrackedObject[]): boolean {
  const slackM = isRoom(frame) ? SLACK.roomM : SLACK.tableM;
  return things.every((name, i) => {
    const { surface_m, point_m } = labelsOf(frame).find((label) => label.name === name)!;
    const { pose, size } = objects[i] ?? {};
    return (
      pose && planarDistance(fromXyz(pose.position), surface_m ?? point_m!) < Math.hypot(size.x, size.y) / 2 + slackM
    );
  });
}

function outcomeOf(one: Case, { status, side, objects }: Decision | SceneAnswer): Outcome {
  if (one.kind === 'stop') return status === 'idle' ? 'right' : status === 'ok' ? 'wrong' : 'refused';
  if (status !== 'ok' && status !== 'reached') return 'refused';
  const targetFirst = objects.toSorted((a, b) => Number(b.role === 'target') - Number(a.role === 'target'));
  return areTheThings(one, targetFirst) && side === (one.side ?? side) ? 'right' : 'wrong';
}

export async function* chinese(workbench: Workbench): AsyncGenerator<Line> {
  const { answer } = await workbench.oracle();
  for (const set of ['tuned', 'held-out']) {
    const cases = sampleOf(readJsonLines<Case>(labelledSet('chinese', `${set}.jsonl`)), workbench.flags.count);
    const outcomes: Outcome[] = [];
    for (const one of cases) {
      const engine = await engineFor(one.frame, workbench);
      const result = await (one.kind === 'question'
        ? answerQuestion(engine, one.text, answer, 0n)
        : decide(engine, { instruction: one.text }, answer));
      const outcome = outcomeOf(one, result);
      const said = 'answer' in result ? result.answer : result.detail;
      if (outcome !== 'right') note(`${one.frame}: ${one.text} ${outcome}, ${result.status}: ${said.slice(0, 160)}`);
      outcomes.push(outcome);
    }
    const [right, wrong] = [countOf(outcomes, 'right'), countOf(outcomes, 'wrong')];
    const minRight = scaledMin(TARGET.right, cases.length, TARGET.of);
    yield {
      what: `Chinese, ${set}`,
      measured: `${right} of ${cases.length} right, ${wrong} wrong`,
      target: `at least ${minRight} right, and none wrong`,
      held: right >= minRight && wrong === 0,
    };
  }
}
