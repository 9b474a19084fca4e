// One relation, asked from several points of view.
import { planarDistance } from '../../core/geometry/planar.ts';
import { dot, level, type Vec3 } from '../../core/geometry/rigid.ts';
import { uprightOf } from '../../core/geometry/upright.ts';
import { sideSeenBy } from '../../core/prompts/index.ts';
import type { TrueScene } from '../dataset.ts';
import { facingOf, leftwardM, type EvalQuestion, type Viewpoint } from '../question.ts';
import { balanced, evenlySpaced, MARGINS, MAX_COUNT, pairsOf, SIDES, type Pair, type Tally } from './choosing.ts';
import { inPicture } from './level-one.ts';

/** Whether the camera is turned so far that the picture's left differs from the robot's left. */
export function isTurned({ baseFromOptical, things }: TrueScene): boolean {
  const towards = things.find(({ position }) => position)?.position;
  if (!baseFromOptical || !towards) return false;
  const { ahead, turnRad } = uprightOf(baseFromOptical, level(towards));
  return Math.abs(turnRad) > 0.5 || dot(ahead, level(towards)) < Math.SQRT1_2;
}

/** Describes which way `who` faces, relative to the picture. A model needs this to take that point of view. */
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
  if (Math.abs(offsetM) < Math.max(0.05, MARGINS.angleShare * planarDistance(a.position, b.position))) return undefined;
  const [who, whose] = {
    base: ['The robot', 'the robot'],
    gripper: ['The gripper', 'the gripper'],
    across: ['A person who stands across from the robot', 'that person'],
  }[from];
  return {
    measure: ({ base: 'from the base', gripper: 'from the gripper', across: 'from across' } as const)[from],
    subject: { kind: 'side', from, a: a.name, b: b.name },
    text: `${facesInWords(who, facingOf(from, b.position, scene), scene)} ${sideSeenBy(whose, a.name, b.name)}`,
    words: SIDES,
    truth: SIDES[Number(offsetM < 0)],
  };
}

export function sideWithoutPose(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const withPose = sideFrom('base', scene, [a, b]);
  return (
    withPose && {
      ...withPose,
      measure: 'from the base, pose untold',
      text: sideSeenBy('the robot', a.name, b.name),
    }
  );
}

export function levelTwo(scene: TrueScene, tally: Tally): EvalQuestion[] {
  return evenlySpaced(pairsOf(scene.things), 2 * MAX_COUNT.pairs).flatMap(([first, second], index) => {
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
