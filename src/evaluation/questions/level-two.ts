// One relation, asked from several points of view.
import { planarDistance } from '../../core/geometry/planar.ts';
import { dot, level, type Vec3 } from '../../core/geometry/rigid.ts';
import { uprightOf } from '../../core/prompts/upright.ts';
import type { TrueScene } from '../dataset.ts';
import { facingOf, leftwardM, type EvalQuestion, type Viewpoint } from '../question.ts';
import { type Pair, type Tally, MOST, CLEAR, SIDES, TO_SIDE, pairsOf, some, balanced } from './choosing.ts';
import { inPicture } from './level-one.ts';

/** Whether the picture's left is not simply the robot's. */
export function isTurned({ baseFromOptical, things }: TrueScene): boolean {
  const towards = things.find(({ position }) => position)?.position;
  if (!baseFromOptical || !towards) return false;
  const { ahead, turnRad } = uprightOf(baseFromOptical, level(towards));
  return Math.abs(turnRad) > 0.5 || dot(ahead, level(towards)) < Math.SQRT1_2;
}

/** What a model must be told to take another's point of view: which way they face, in terms of the picture. */
export function facesInWords(who: string, facing: Vec3, scene: TrueScene): string {
  const { ahead, left, turnRad } = uprightOf(scene.baseFromOptical!, facing);
  const [away, leftward] = [dot(facing, ahead), dot(facing, left)];
  const way =
    Math.abs(away) > Math.abs(leftward)
      ? away > 0
        ? 'the way the camera looks'
        : 'the camera'
      : `the camera's ${leftward > 0 ? 'left' : 'right'}`;
  const quarters = (Math.round(turnRad / (Math.PI / 2)) + 4) % 4;
  const turn = [
    '',
    'Turn the picture a quarter clockwise to see it upright. ',
    'The picture is upside down. ',
    'Turn the picture a quarter anticlockwise to see it upright. ',
  ][quarters];
  return `${turn}${who} faces ${way}.`;
}

function sideFrom(from: Viewpoint, scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  if (!scene.baseFromOptical || !a.position || !b.position) return undefined;
  const offsetM = leftwardM(from, a.position, b.position, scene);
  if (Math.abs(offsetM) < Math.max(0.05, CLEAR.angleShare * planarDistance(a.position, b.position))) return undefined;
  const [who, whose] = {
    base: ['The robot', 'the robot'],
    gripper: ['The gripper', 'the gripper'],
    across: ['A person who stands across from the robot', 'that person'],
  }[from];
  return {
    measure: ({ base: 'from the base', gripper: 'from the gripper', across: 'from across' } as const)[from],
    subject: { kind: 'side', from, a: a.name, b: b.name },
    text: `${facesInWords(who, facingOf(from, b.position, scene), scene)} As ${whose} sees it, is the ${a.name} ${TO_SIDE} the ${b.name}?`,
    words: SIDES,
    truth: SIDES[Number(offsetM < 0)],
  };
}

export function poseUntold(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const told = sideFrom('base', scene, [a, b]);
  return (
    told && {
      ...told,
      measure: 'from the base, pose untold',
      text: `As the robot sees it, is the ${a.name} ${TO_SIDE} the ${b.name}?`,
    }
  );
}

export function levelTwo(scene: TrueScene, tally: Tally): EvalQuestion[] {
  return some(pairsOf(scene.things), 2 * MOST.pairs).flatMap(([first, second], index) => {
    const chosen = balanced(
      [sideFrom('base', scene, [first, second]), sideFrom('base', scene, [second, first])],
      tally,
    );
    const pair: Pair = chosen[0]?.subject.a === second.name ? [second, first] : [first, second];
    const others = [
      inPicture(scene, pair, 0, 'in the picture') ?? inPicture(scene, pair, 1, 'in the picture'),
      sideFrom('gripper', scene, pair),
      sideFrom('across', scene, pair),
    ];
    return chosen.length === 0
      ? []
      : [...chosen, ...others.filter((one) => one !== undefined)].map((one) => ({ ...one, relation: String(index) }));
  });
}
