// "Behind" and "in front of" a real person who walks, in a recording and in its mirror image.
import { isFault } from '../../src/core/contracts/fault.ts';
import { opposite } from '../../src/core/contracts/index.ts';
import type { PassingSide } from '../../src/core/contracts/messages.ts';
import { dot, leftOf, minus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { replayBag } from '../../sim/bags.ts';
import { readJson, shared } from '../../sim/shared.ts';
import type { Line, Workbench } from '../workbench.ts';

type Sighting = { frame: number; stamp_ns: number; torso_m: Vec3 };

/** By their labels in the bag's truth. Each task is given when its person is first labelled. */
const NAMES = { blue: 'person in blue', grey: 'person in grey' };

/** The side that the person walks away from, for a robot at `base`. */
function behindOf(sightings: Sighting[], base: Vec3): PassingSide {
  const [first, last] = [sightings[0].torso_m, sightings.at(-1)!.torso_m];
  return dot(minus(last, first), leftOf(minus(first, base))) > 0 ? 'right' : 'left';
}

export async function* walkers(workbench: Workbench): AsyncGenerator<Line> {
  const oracle = await workbench.oracle();
  const { people } = readJson<{ people: Record<string, Sighting[]> }>(shared('bags/people/truth.json'));
  const [{ capture }] = (await replayBag(shared('bags/people'))).frames;
  if (isFault(capture)) throw new Error(capture.detail);
  for (const [label, name] of Object.entries(NAMES)) {
    const behind = behindOf(people[label], capture.placement!.fixedFromBase.translation);
    for (const isMirrored of [false, true]) {
      for (const where of ['behind', 'in front of']) {
        const wanted = (where === 'behind') === isMirrored ? opposite(behind) : behind;
        const instruction = `pass ${where} the ${name}`;
        const { frames } = await replayBag(shared('bags/people'), {
          task: { instruction },
          taskFromS: people[label][0].stamp_ns / 1e9 - 0.01,
          answer: (question) => oracle.answer(question),
          parameters: await workbench.realParameters(),
          isMirrored,
        });
        const decisions = frames.slice(people[label][0].frame).map(({ decision }) => decision);
        const sided = decisions.filter(({ side }) => side !== 'none');
        const sides = [...new Set(sided.map(({ side }) => side))];
        const withGoal = sided.filter(({ status }) => status === 'ok').length;
        yield {
          what: `"${instruction}"${isMirrored ? ', mirrored' : ''}`,
          measured:
            sided.length > 0
              ? `${sides.join(' and ')} in ${sided.length} of ${decisions.length} frames, ${withGoal} with a goal`
              : decisions.at(-1)!.detail,
          target: wanted,
          held: sides.join() === wanted,
        };
      }
    }
  }
}
