// Other camera poses for a scene's picture: true ones for a robot that stands elsewhere, and wrong ones as a control.
import {
  angleBetween,
  apply,
  compose,
  distance,
  invert,
  minus,
  plus,
  rotate,
  yawPose,
} from '../core/geometry/index.ts';
import type { Rigid, Vec3 } from '../core/geometry/index.ts';
import type { TrueScene } from './dataset.ts';

const SAME_POSE = { metres: 0.1, rad: 0.2 };

export function middleOfThings({ things }: TrueScene): Vec3 {
  const places = things.flatMap(({ position }) => (position ? [position] : []));
  return places.reduce<Vec3>((sum, place) => plus(sum, place, 1 / places.length), [0, 0, 0]);
}

/** The same picture, for a base that stands at this place of the old one's frame. The scene must have a pose. */
export function withBaseAt(scene: TrueScene, position: Vec3, yawRad: number): TrueScene {
  const newFromOld = invert(yawPose(position, yawRad));
  return {
    ...scene,
    baseFromOptical: compose(newFromOld, scene.baseFromOptical!),
    gripperYawRad: scene.gripperYawRad - yawRad,
    things: scene.things.map((thing) => ({
      ...thing,
      position: thing.position && apply(newFromOld, thing.position),
      velocity: thing.velocity && rotate(newFromOld, thing.velocity),
    })),
  };
}

/** With the robot taken round the things by this angle. */
export function withBaseTurned(scene: TrueScene, turnRad: number): TrueScene {
  const middle = middleOfThings(scene);
  return withBaseAt(scene, minus(middle, rotate(yawPose([0, 0, 0], turnRad), middle)), turnRad);
}

/** Evenly spaced round the circle, so that what follows the pose is as often wrong as right. None is 0. */
export const turnsRad = (count: number): number[] =>
  Array.from({ length: count }, (_, i) => (2 * Math.PI * (i + (count % 4 === 0 ? 0.5 : 0.25))) / count);

const isSamePose = (a: Rigid, b: Rigid): boolean =>
  distance(a.translation, b.translation) < SAME_POSE.metres && angleBetween(a, b) < SAME_POSE.rad;

/** The lender's pose. Frames of a fixed camera all have one pose, so there the robot is taken round the things. */
export function wrongPosesOf(scenes: TrueScene[], lenders: Map<TrueScene, TrueScene>): Map<TrueScene, TrueScene> {
  const alike = scenes.filter((scene) =>
    isSamePose(scene.baseFromOptical!, (lenders.get(scene) ?? scene).baseFromOptical!),
  );
  const turned = turnsRad(alike.length).map((turnRad, i) => [alike[i], withBaseTurned(alike[i], turnRad)] as const);
  return new Map([...lenders, ...turned]);
}
