// Seeded scenes, and a differential-drive robot that only ever follows the next pose.
import { distanceToPolygon, footprint, planarDistance } from '../../src/core/geometry/planar.ts';
import { seededRandom } from '../../src/core/geometry/random.ts';
import { dot, heading, leftOf, level, minus, plus, yawPose } from '../../src/core/geometry/rigid.ts';
import { ball, box, START_S, wall, World } from './world.js';

const MOUNTS = {
  forward: { position: [0.16, 0.02, 0.61], pitch: 15 },
  low: { position: [-0.06, 0, 0.24] },
  rolled: { position: [0.05, 0, 1.32], pitch: 25, roll: 90 },
  'upside-down': { position: [0.2, 0, 0.7], pitch: 12, roll: 180 },
  high: { position: [0.16, 0.02, 1.06], pitch: 20 },
};
const ROBOT = { radiusM: 0.25, speed: 0.35, turnRate: 1.2 };
const STEP_S = 0.1;
const DRIVE_LIMIT_S = 60;
const BLOCKED_FOR_S = 10;

const gapTo = (solid, point) =>
  solid.shape === 'box'
    ? distanceToPolygon(point, footprint(solid))
    : planarDistance(point, solid.centre) - solid.size[0] / 2;

/** Of nine scenes, four are open, three have a moving obstacle, one has the target's side closed, and one has no way through. */
function drawScene(seed, random) {
  const between = (low, high) => low + (high - low) * random();
  const kind = ['open', 'moving', 'open', 'one-way', 'moving', 'open', 'closed', 'moving', 'open'][seed % 9];
  const sign = random() < 0.5 ? 1 : -1;
  const walled = kind === 'closed' || kind === 'one-way';
  const width = random() < 0.3 ? between(1.2, 2) : between(0.3, 1.2);
  const size = [between(0.3, 0.9), width, walled ? between(0.3, 0.45) : between(0.3, 0.9)];
  const [x, y] = [between(2, 2.8) + width / 4, between(-0.25, 0.25)];
  const obstacle = box('blue box', x, y, size, walled ? 0 : between(-0.5, 0.5));
  const [targetX, targetY] = [
    x + size[0] / 2 + between(1.1, 2),
    y + sign * between(0, walled ? width / 2 : width / 2 + 0.9),
  ];
  const target =
    random() < 0.5 && !walled
      ? ball('red thing', targetX, targetY, between(0.3, 0.5))
      : box('red thing', targetX, targetY, [0.3, 0.3, between(0.5, 1.2)], between(0, 1.5));

  const others = [wall(x + 5, 0, 0.1, 14)];
  if (walled) {
    const gaps = [between(0.05, 0.35), kind === 'closed' ? between(0.05, 0.35) : between(1, 1.6)];
    others.push(...gaps.map((gap, i) => wall(3, y + (i === 0 ? sign : -sign) * (width / 2 + gap + 0.05), 12, 0.1)));
  } else if (kind === 'open' && random() < 0.6) {
    others.push(
      box(
        'green thing',
        x + between(-0.5, 0.8),
        y - sign * (width / 2 + between(0.7, 1.2)),
        [0.35, 0.35, 0.5],
        between(0, 1.5),
      ),
    );
  }
  const delayS = between(0, 15);
  const motion = {
    fromS: delayS + between(-2, 3),
    forS: between(3, 6),
    velocity: [between(-0.05, 0.05), between(0.12, 0.25) * (random() < 0.5 ? 1 : -1), 0],
  };
  const movedS = (t) => (kind === 'moving' ? Math.max(0, Math.min(motion.forS, t - Math.max(0, motion.fromS))) : 0);
  return {
    kind,
    delayS,
    solidsAt: (t) => [{ ...obstacle, centre: plus(obstacle.centre, motion.velocity, movedS(t)) }, target, ...others],
  };
}

/** Draws until the target shows in the first frame and the robot has room to stand. */
function sceneOf(seed) {
  const random = seededRandom(seed * 7919 + 1);
  const mount = Object.keys(MOUNTS)[seed % 5];
  const world = new World({ mount: MOUNTS[mount], random });
  for (;;) {
    const scene = drawScene(seed, random);
    const [obstacle, target, ...others] = scene.solidsAt(0);
    const roomy = others.every((other) => gapTo(other, [0, 0, 0]) > 0.4 && gapTo(other, target.centre) > 0.45);
    if (roomy && world.shoot(START_S, [obstacle, target, ...others]).things[1].pixels >= 60)
      return { ...scene, mount, world };
  }
}

function drive({ position, yawRad }, decision) {
  if (decision.route.poses.length === 0) return { position, yawRad };
  const { x, y } = (decision.vias[0] ?? decision.goal).position;
  const bearing = Math.atan2(y, x);
  const turned = yawRad + Math.max(-ROBOT.turnRate, Math.min(ROBOT.turnRate, 3 * bearing)) * STEP_S;
  return {
    position: plus(position, heading(turned), Math.abs(bearing) < 0.3 ? ROBOT.speed * STEP_S : 0),
    yawRad: turned,
  };
}

export async function runScene(seed, onStep) {
  const { kind, mount, delayS, solidsAt, world } = sceneOf(seed);
  const result = { seed, kind, mount, leastGapM: Infinity, wrongSide: false, status: '', detail: '' };
  let robot = { position: [0, 0, 0], yawRad: 0 };
  let [t, movedAtS, line, passed] = [0, delayS, undefined, false];
  function* shots() {
    for (; t < delayS + DRIVE_LIMIT_S; t += STEP_S)
      yield world.shoot(START_S + t, solidsAt(t), yawPose(robot.position, robot.yawRad));
  }

  for await (const { decision, engine } of world.replay(
    shots(),
    { target: 'red thing', obstacle: 'blue box' },
    { delayS },
  )) {
    const solids = solidsAt(t);
    const [obstacle, target] = solids;
    const { status, side, detail } = decision;
    Object.assign(result, {
      status,
      detail,
      leastGapM: Math.min(result.leastGapM, ...solids.map((solid) => gapTo(solid, robot.position) - ROBOT.radiusM)),
    });
    onStep?.({ t, robot, decision, engine, solids });
    if (status === 'ok') line ??= level(obstacle.centre);
    const acrossM = (point) => dot(minus(point, obstacle.centre), leftOf(line));
    const sideOf = (point) => (acrossM(point) > 0 ? 'left' : 'right');
    // In a still, open scene the side must be the target's, unless that is dead behind. Anywhere, it must be the one driven.
    if (status === 'ok' && kind === 'open' && Math.abs(acrossM(target.centre)) > 0.2 && side !== sideOf(target.centre))
      result.wrongSide = true;
    if (line && !passed && dot(minus(robot.position, obstacle.centre), line) > 0) {
      passed = true;
      if (side !== 'none' && side !== sideOf(robot.position)) result.wrongSide = true;
    }
    if (status === 'reached')
      return { ...result, status: gapTo(target, robot.position) < 1 ? 'reached' : 'reached the wrong place' };
    if (status === 'ok') movedAtS = t;
    if (status === 'blocked' && t - movedAtS > BLOCKED_FOR_S) break;
    robot = drive(robot, decision);
  }
  return result;
}

export const wentWell = ({ kind, status, leastGapM, wrongSide }) =>
  leastGapM > 0 && !wrongSide && status === (kind === 'closed' ? 'blocked' : 'reached');
