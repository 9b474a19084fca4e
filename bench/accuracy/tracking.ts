// Positions and velocities in bags whose truth is known.
import type { TrackedObject } from '../../src/core/contracts/messages.ts';
import { planarDistance } from '../../src/core/geometry/planar.ts';
import { distance, fromXyz, length, plus, type Vec3 } from '../../src/core/geometry/rigid.ts';
import { replayBag } from '../../sim/bags.ts';
import { shared } from '../../sim/shared.ts';
import { bagTruth, objectsIn } from '../../sim/truth.ts';
import type { Line } from '../workbench.ts';

const FRAMES_A_SECOND = 10;
const MAX = { velocityErrorMps: 0.07, predictionErrorM: 0.1, betweenCamerasM: 0.002 };

const centreOf = ({ pose }: TrackedObject): Vec3 => fromXyz(pose.position);
const nearest = (objects: TrackedObject[], point: Vec3): TrackedObject =>
  objects.toSorted((a, b) => distance(centreOf(a), point) - distance(centreOf(b), point))[0];

function stillLine(where: string, objects: TrackedObject[]): Line {
  const fastestMps = Math.max(...objects.map(({ velocity }) => length(fromXyz(velocity))));
  return {
    what: `Still things, ${where}`,
    measured: `at most ${fastestMps.toFixed(3)} m/s`,
    target: 'no speed',
    held: fastestMps === 0,
  };
}

async function* crossing(): AsyncGenerator<Line> {
  const { frames } = await replayBag(shared('bags/crossing'));
  const truth = bagTruth('crossing').frames.map(({ objects }) => objects[1]);
  const { id } = nearest(frames[0].objects, truth[0].centre_m);
  let velocityErrorMps = 0;
  let predictionErrorM = 0;
  for (let frame = FRAMES_A_SECOND; frame < frames.length; frame++) {
    const ball = frames[frame].objects.find((object) => object.id === id);
    if (!ball) throw new Error(`The ball that crosses has lost its id by frame ${frame}.`);
    const { centre_m, velocity_mps } = truth[frame];
    const predicted = plus(centreOf(ball), fromXyz(ball.velocity));
    velocityErrorMps = Math.max(velocityErrorMps, distance(fromXyz(ball.velocity), velocity_mps));
    predictionErrorM = Math.max(predictionErrorM, planarDistance(predicted, plus(centre_m, velocity_mps)));
  }
  yield {
    what: 'A ball that crosses behind a box, after its first second',
    measured: `one id; velocity within ${velocityErrorMps.toFixed(3)} m/s; position 1 s on within ${predictionErrorM.toFixed(3)} m`,
    target: `within ${MAX.velocityErrorMps} m/s and ${MAX.predictionErrorM} m`,
    held: velocityErrorMps <= MAX.velocityErrorMps && predictionErrorM <= MAX.predictionErrorM,
  };
  const others = frames.flatMap(({ objects }) => objects).filter((object) => object.id !== id);
  yield stillLine('beside that ball', others);
}

async function drivePast(): Promise<Line> {
  const { frames } = await replayBag(shared('bags/drive-past'));
  const objects = frames.flatMap((frame) => frame.objects);
  return stillLine('from a moving robot', objects);
}

async function cameras(): Promise<Line> {
  const labelled = objectsIn('real/franka-table/00');
  const runs: Vec3[][] = [];
  for (const style of ['realsense', 'zed', 'compressed']) {
    const { frames } = await replayBag(shared('bags', `franka-${style}`), { parameters: { 'robot.kind': 'arm' } });
    runs.push(labelled.map(({ surface_m }) => centreOf(nearest(frames[0].objects, surface_m!))));
  }
  const apartM = Math.max(...runs.flatMap((centres) => centres.map((centre, i) => distance(centre, runs[0][i]))));
  return {
    what: 'One scene as RealSense, ZED and compressed topics',
    measured: `positions within ${apartM.toFixed(4)} m`,
    target: `within ${MAX.betweenCamerasM} m`,
    held: apartM <= MAX.betweenCamerasM,
  };
}

export async function* tracking(): AsyncGenerator<Line> {
  yield* crossing();
  yield await drivePast();
  yield await cameras();
}
