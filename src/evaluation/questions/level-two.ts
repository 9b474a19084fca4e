// One relation, asked from several points of view.
import { dot, level, planarDistance, uprightOf, type Vec3 } from '../../core/geometry/index.ts';
import { sideSeenBy } from '../../core/prompts/index.ts';
import type { TrueScene } from '../dataset.ts';
import { facingOf, leftwardM, type EvalQuestion, type Viewpoint } from '../question.ts';
import { balanced, either, evenlySpaced, MARGINS, MAX_COUNT, pairsOf, SIDES } from './choosing.ts';
import type { Pair, Tally } from './choosing.ts';
import { directionOf } from './level-one.ts';

const VIEWERS = {
  base: { measure: 'from the base', who: 'The robot', whose: 'the robot' },
  gripper: { measure: 'from the gripper', who: 'The gripper', whose: 'the gripper' },
  across: { measure: 'from across', who: 'A person who stands across from the robot', whose: 'that person' },
} as const;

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
  const away = dot(facing, ahead);
  const leftward = dot(facing, left);
  const lengthwise = away > 0 ? 'the way the camera looks' : 'the camera';
  const way = Math.abs(away) > Math.abs(leftward) ? lengthwise : `the camera's ${leftward > 0 ? 'left' : 'right'}`;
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
  const { measure, who, whose } = VIEWERS[from];
  const text = `${facesInWords(who, facingOf(from, b.position, scene), scene)} ${sideSeenBy(whose, a.name, b.name)}`;
  return either(measure, { kind: 'side', from, a: a.name, b: b.name }, text, SIDES, offsetM > 0);
}

export function sideWithoutPose(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const withPose = sideFrom('base', scene, [a, b]);
  const text = sideSeenBy('the robot', a.name, b.name);
  return withPose && { ...withPose, measure: 'from the base, pose untold', text };
}

export function levelTwo(scene: TrueScene, tally: Tally): EvalQuestion[] {
  return evenlySpaced(pairsOf(scene.things), 2 * MAX_COUNT.pairs).flatMap(([first, second], index) => {
    const [chosen] = balanced([first, second], (pair) => sideFrom('base', scene, pair), tally);
    if (!chosen) return [];
    const pair: Pair = chosen.subject.a === second.name ? [second, first] : [first, second];
    const others = [sideFrom('gripper', scene, pair), sideFrom('across', scene, pair)];
    const all = [chosen, directionOf(scene, pair, 'in the picture'), ...others];
    return all.flatMap((one) => (one ? { ...one, relation: String(index) } : []));
  });
}
