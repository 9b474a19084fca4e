// Questions about what an action would do.
import { distance, leftOf, level, planarDistance, plus, scaled } from '../../core/geometry/index.ts';
import { TO_SIDE } from '../../core/prompts/index.ts';
import type { TrueScene, TrueThing } from '../dataset.ts';
import { leftwardM, type EvalQuestion } from '../question.ts';
import { cameraPositionOf, either, evenlySpaced, MAX_COUNT, SIDES, type Pair } from './choosing.ts';
import { facesInWords } from './level-two.ts';

/** Asked only if the spot is free, and the answer is the same whether `a` is put close to `b` or further away. */
function afterMove(scene: TrueScene, [a, b]: Pair, c: TrueThing, side: 'left' | 'right'): EvalQuestion | undefined {
  if (!scene.baseFromOptical || !a.position || !b.position || !c.position) return undefined;
  const reachM = ({ size, box, position }: TrueThing): number =>
    (size
      ? Math.hypot(size[0], size[1])
      : ((box[2] - box[0]) * distance(position!, cameraPositionOf(scene))) / scene.camera.fx) / 2;
  const towards = scaled(leftOf(level(b.position)), side === 'left' ? 1 : -1);
  const spots = [1, 1.6].map((times) => plus(b.position!, towards, times * (reachM(a) + reachM(b)) + 0.05));
  const offsetsM = spots.map((spot) => leftwardM('base', spot, c.position!, scene));
  const others = scene.things.filter((other) => other !== a && other !== b && other.position);
  const isFree = others.every((other) => planarDistance(other.position!, spots[0]) > reachM(a) + reachM(other));
  const isClear = offsetsM[0] * offsetsM[1] > 0 && offsetsM.every((offsetM) => Math.abs(offsetM) >= reachM(a));
  if (!isFree || !isClear) return undefined;
  const subject = { kind: 'moved', side, a: a.name, b: b.name, c: c.name } as const;
  const text = `${facesInWords('The robot', level(b.position), scene)} It moves the ${a.name} to just ${side} of the ${b.name}. As the robot sees it, is the ${a.name} then ${TO_SIDE} the ${c.name}?`;
  return either('after a move', subject, text, SIDES, offsetsM[0] > 0);
}

export function afterMoves(scene: TrueScene): EvalQuestion[] {
  const { things } = scene;
  const triples = things.flatMap((a) =>
    things.flatMap((b) => things.filter((c) => new Set([a, b, c]).size === 3).map((c) => [a, b, c])),
  );
  // The side that is named must not hint at the answer either.
  const keyOf = ({ subject, truth }: EvalQuestion): string => `moved ${'side' in subject ? subject.side : ''} ${truth}`;
  const open = triples.flatMap(([a, b, c]) =>
    (['left', 'right'] as const).flatMap((side) => afterMove(scene, [a, b], c, side) ?? []),
  );
  const groups = [...Map.groupBy(open, keyOf).values()];
  const each = Math.min(MAX_COUNT.moves / 4, ...groups.map((group) => group.length + 2));
  return groups.flatMap((group) => evenlySpaced(group, each));
}
