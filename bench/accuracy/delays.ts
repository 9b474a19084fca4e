// A recorded drive past a box, with the real model's answers made late.
import { distance, type Vec3 } from '../../src/core/geometry/rigid.ts';
import type { Answerer } from '../../src/runtime/answer.ts';
import { replayBag } from '../../sim/bags.ts';
import { picturesIn, type ScriptedModel } from '../../sim/scripted.ts';
import { shared } from '../../sim/shared.ts';
import { bagTruth, spreadOf } from '../../sim/truth.ts';
import type { Line, Workbench } from '../workbench.ts';

const TASK = { target: 'yellow duck', obstacle: 'blue box' };
const FRAMES_A_SECOND = 10;
const MAX = { goalOffM: 0.06, pictures: 2 };

export async function* delays(workbench: Workbench): AsyncGenerator<Line> {
  const oracle = await workbench.oracle();
  const { goalsOf } = bagTruth('drive-past');
  let undelayed: (Vec3 | undefined)[] | undefined;
  for (const delayS of [0, 2, 6]) {
    const asked: ScriptedModel['asked'] = [];
    const answer: Answerer = (question) => {
      if (question.kind === 'model') asked.push(question);
      return oracle.answer(question);
    };
    const parameters = await workbench.realParameters();
    const { frames } = await replayBag(shared('bags/drive-past'), { task: TASK, parameters, answer, delayS });
    const decisions = frames.map(({ decision }) => decision);
    const goals = goalsOf(decisions);
    const given = goals.filter((goal) => goal !== undefined);
    if (given.length === 0) throw new Error(`No goal came with a delay of ${delayS} s. ${decisions.at(-1)!.detail}`);

    const reference = (undelayed ??= goals);
    const sides = new Set(decisions.slice(FRAMES_A_SECOND * delayS).map(({ side }) => side));
    const spreadM = spreadOf(given);
    const apartM = Math.max(...goals.map((goal, i) => (goal && reference[i] ? distance(goal, reference[i]) : 0)));
    yield {
      what: `Driving past a box, with answers ${delayS} s late`,
      measured: `${[...sides].join(' and ')}; the goal within ${spreadM.toFixed(3)} m of its median and ${apartM.toFixed(3)} m of the undelayed one; ${picturesIn(asked)} pictures`,
      target: `one side, within ${MAX.goalOffM} m of both, at most ${MAX.pictures} pictures`,
      held: sides.size === 1 && Math.max(spreadM, apartM) <= MAX.goalOffM && picturesIn(asked) <= MAX.pictures,
    };
  }
}
