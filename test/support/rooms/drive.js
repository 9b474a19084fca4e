// Drives a robot through a seeded room, with a scripted model that is always right, and judges the run.
import { isFault } from '../../../src/core/contracts/fault.ts';
import { Engine } from '../../../src/core/engine.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { compose, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { emptyGrid } from '../../../src/core/perception/frame.ts';
import { bareFloor, perceive } from '../../../src/core/perception/perceive.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { LidarReader } from '../../../src/runtime/lidar-reader.ts';
import { mountPose } from '../../../src/evaluation/synthetic/render.ts';
import { scriptedEncoder, scriptedModel } from '../scripted.js';
import { settingsWith, taskWith } from '../world.js';
import { addFineNoise, addStereoFaults, scanOf, shoot } from './camera.js';
import { closedSide, FAMILIES, forbiddenSide, levelEnd, onTheWay } from './families.js';
import {
  endOf,
  gapTo,
  gapToAny,
  inBodyBand,
  isWallBetween,
  partsOf,
  relativeToObstacle,
  ROBOT,
  shortestWayM,
  windingRad,
} from './truth.js';

const LIMITS = { restS: 15, totalS: 90, reachedM: 0.8 };
const MIN_PIXELS = 50;
const LIDAR_HEIGHT_M = 0.18;
const COLORS = { red: [225, 40, 35], blue: [40, 85, 225], wall: [230, 230, 225] };
const FLOOR_COLOR = [200, 186, 164];

function photograph(room, solids, { x, y, yawRad }) {
  const { position, pitch } = room.mount;
  const eye = [x + position[0] * Math.cos(yawRad), y + position[0] * Math.sin(yawRad), position[2]];
  const pitchRad = ((pitch + (room.tiltErrorDeg ?? 0)) * Math.PI) / 180;
  return { ...shoot(room, solids, room.camera, eye, yawRad, pitchRad), solids, eye };
}

/** A room's `editScan` changes each message, as another lidar or a faulty one would. */
function scanIn(solids, { x, y, yawRad }, { stampNs, fixedFromBase }, { random, editScan = (scan) => scan }) {
  const ranges = scanOf(solids, [x, y, LIDAR_HEIGHT_M], yawRad).map((metres) => metres + 0.02 * (random() - 0.5));
  const message = { ranges, angle_min: 0, angle_increment: Math.PI / 180, range_min: 0.12, range_max: 12 };
  const fixedFromSensor = compose(fixedFromBase, yawPose([0, 0, LIDAR_HEIGHT_M], 0));
  return { stampNs, topic: '/scan', message: editScan(message), fixedFromSensor, fixedFromBase };
}

/** Whether some part of each thing that the robot could touch crosses the scan's plane. */
export function isSeenByScan({ solids, pits }) {
  const crosses = ({ centre, size }) => Math.abs(centre[2] - LIDAR_HEIGHT_M) < size[2] / 2;
  const isSeen = (solid) =>
    crosses(solid) || (solid.name !== 'carton' && solids.some((part) => part.name === solid.name && crosses(part)));
  return pits.length === 0 && solids.filter(inBodyBand).every(isSeen);
}

/** The task's things as a model would see them. */
function thingsIn({ solidAt, solids, eye }, { task, camera: { width } }) {
  const named = [task.target, task.obstacle, task.avoid].filter(Boolean);
  return (named.length > 0 ? named : ['person', 'blue box']).flatMap((name) => {
    const shows = (pixel) => solids[solidAt[pixel]]?.name === name;
    const pixels = [...solidAt.keys()].filter(shows);
    if (pixels.length < MIN_PIXELS) return [];
    const [us, vs] = [pixels.map((pixel) => pixel % width), pixels.map((pixel) => Math.floor(pixel / width))];
    const box = [Math.min(...us), vs[0], Math.max(...us) + 1, vs.at(-1) + 1];
    return { name, box, shows, rangeM: gapToAny(partsOf({ solids }, name), eye[0], eye[1]) };
  });
}

function pictureOf({ solidAt, solids }, { width, height }) {
  const colors = solids.map(({ name }) => COLORS[name.split(' ')[0]] ?? [60 + 12 * name.length, 150, 90]);
  const data = new Uint8Array(3 * solidAt.length);
  for (const [pixel, index] of solidAt.entries()) data.set(colors[index] ?? FLOOR_COLOR, 3 * pixel);
  return { width, height, data };
}

/** Rooms that are drawn by name. In a closed one, the robot must stop. */
export const KINDS = {
  'closed side': { draw: closedSide, isClosed: true },
  'forbidden side': { draw: forbiddenSide, isClosed: true },
  'level end': { draw: levelEnd },
};

/** Draws until the things show in the first frame, and the asked side is open with room to spare, or really closed. */
export function roomOf(seed, kind) {
  const names = Object.keys(FAMILIES);
  const family = kind || names[seed % names.length];
  const { draw, isClosed = false } = KINDS[kind] ?? { draw: FAMILIES[family] };
  const random = seededRandom(seed * 7919 + (isClosed ? 5 : 1));
  const between = (low, high) => low + (high - low) * random();
  for (;;) {
    const dice = { between, variant: Math.floor(seed / names.length) % 3, sign: random() < 0.5 ? 1 : -1 };
    const room = { pits: [], walkers: [], ...draw(dice), seed, family, isClosed, random };
    room.mount = { position: [between(0.1, 0.2), 0, between(0.3, 0.5)], pitch: between(0, 12) };
    room.camera = pinhole(160, 120, between(70, 87));
    room.obstacleAt = partsOf(room, room.task.obstacle)[0]?.centre;
    if (room.destination)
      room.task = { ...room.task, destination: parseDestination(`${room.destination.join()},odom`) };
    if (room.obstacleAt && room.task.target) {
      room.side ??= random() < 0.5 ? 'left' : 'right';
      // Where the target is clearly on that side, half of the tasks leave the side to be found.
      const { leftM } = relativeToObstacle(room, ...partsOf(room, room.task.target)[0].centre);
      const isImplied = leftM * (room.side === 'left' ? 1 : -1) > 0.6 && random() < 0.5;
      if (!isImplied) room.task = { ...room.task, side: room.side };
    }
    const seen = thingsIn(photograph(room, room.solids, { x: 0, y: 0, yawRad: 0 }), room).map(({ name }) => name);
    if (room.task.target && seen.includes(room.task.target) === Boolean(room.needsSearch)) continue;
    if ([room.task.obstacle, room.task.avoid].some((name) => name && !seen.includes(name))) continue;
    if (gapToAny([...room.solids.filter(inBodyBand), ...room.pits], 0, 0) < ROBOT.radiusM + 0.15) continue;
    const nearM = room.task.target === 'red vase' ? 0.7 : 0.5;
    const isOpen = (spareM) => shortestWayM(room, room.side, ROBOT.radiusM + spareM, nearM) < Infinity;
    if (isClosed ? !isOpen(-0.05) : isOpen(0.1)) return room;
  }
}

export function roomOnTheWay(seed, kind) {
  const random = seededRandom(seed * 7919 + 9);
  const between = (low, high) => low + (high - low) * random();
  const room = onTheWay({ between, sign: seed % 2 ? 1 : -1 }, kind);
  const mount = { position: [0.15, 0, between(0.3, 0.5)], pitch: between(0, 12) };
  const task = { destination: parseDestination(`${room.destination.join()},odom`) };
  return { ...room, task, pits: [], seed, family: kind, random, mount, camera: pinhole(160, 120, between(70, 87)) };
}

/** Walks to and fro. Someone who finds the robot in the way stops, waits, and turns back. */
function walk(person, robot, nowS, stepS) {
  if (nowS < person.startS) return;
  const [dx, dy] = [person.to[0] - person.at[0], person.to[1] - person.at[1]];
  const leftM = Math.hypot(dx, dy);
  const ahead = (metres) => [person.at[0] + (dx * metres) / leftM, person.at[1] + (dy * metres) / leftM];
  const [x, y] = ahead(0.35);
  const isBlocked = Math.hypot(x - robot.x, y - robot.y) < 0.65;
  person.waitedS = isBlocked ? (person.waitedS ?? 0) + stepS : 0;
  if (leftM < 0.15 || person.waitedS > 2)
    Object.assign(person, { from: person.to, to: person.from, waitedS: 0, startS: nowS + 1.5 });
  else if (!isBlocked) person.at = ahead(person.speed * stepS);
}

/** The robot turns to the next pose and drives to it. A pose on the spot tells it to look that way. */
function commandFor(decision, stepS) {
  if (decision.status !== 'ok') return { turnRad: 0, forwardM: 0 };
  const { position, orientation } = decision.vias[0] ?? decision.goal;
  const awayM = Math.hypot(position.x, position.y);
  const wanted = awayM > 0.05 ? Math.atan2(position.y, position.x) : 2 * Math.atan(orientation.z / orientation.w);
  const turnRad = Math.max(-ROBOT.turnRate * stepS, Math.min(ROBOT.turnRate * stepS, wanted));
  return { turnRad, forwardM: awayM > 0.05 && Math.abs(wanted) < 0.3 ? Math.min(awayM, ROBOT.speed * stepS) : 0 };
}

function move(pose, { turnRad, forwardM }, error = { distance: 0, turn: 0, radPerM: 0 }) {
  const yawRad = pose.yawRad + turnRad * (1 + error.turn) + forwardM * error.radPerM;
  const metres = forwardM * (1 + error.distance);
  return { x: pose.x + metres * Math.cos(yawRad), y: pose.y + metres * Math.sin(yawRad), yawRad };
}

/** How the run ends at this step, if it does. */
function verdictAt(room, solids, run, { status }) {
  const { x, y } = run.trail.at(-1);
  if (gapToAny(solids.filter(inBodyBand), x, y) < ROBOT.radiusM) return 'collision';
  if (room.pits.some((pit) => gapTo(pit, x, y) < 0.8 * ROBOT.radiusM)) return 'fall';
  if (room.side && !run.isAbreast) {
    const person = room.destination && solids.find(({ name }) => name === 'person');
    const { pastM, leftM } = person
      ? { pastM: x - person.centre[0], leftM: y - person.centre[1] }
      : relativeToObstacle(room, x, y);
    run.isAbreast = pastM > 0;
    if (run.isAbreast && leftM > 0 !== (room.side === 'left')) return 'wrong side';
  }
  if (status !== 'reached')
    return run.restS > LIMITS.restS || run.timeS > LIMITS.totalS ? `gave up: ${status}` : undefined;
  // A robot can get to its end without ever coming abreast of the obstacle.
  const isWoundLeft = room.task.obstacle && windingRad(room, run.trail) > 0;
  if (room.task.obstacle && isWoundLeft !== (room.side === 'left')) return 'wrong side';
  if (room.destination)
    return Math.hypot(x - room.destination[0], y - room.destination[1]) < 0.4 ? 'reached' : 'false reached';
  const target = partsOf(room, room.task.target);
  // The robot cannot get as near to a thing on a table, so there the distance is from its edge.
  const limitM = LIMITS.reachedM + (target[0].name === 'red vase' ? ROBOT.radiusM : 0);
  return gapToAny(target, x, y) > limitM || isWallBetween(room, x, y) ? 'false reached' : 'reached';
}

export async function driveThrough(room, { parameters, onStep, restS = LIMITS.restS } = {}) {
  const settings = settingsWith({ 'search.enabled': Boolean(room.needsSearch), ...parameters });
  const engine = new Engine(settings, { encoder: true });
  const shots = new WeakMap();
  const lidar = new LidarReader();
  const stepS = room.walkers.length > 0 ? 0.1 : 0.2;
  const people = room.walkers.map((walker) => ({ ...walker, at: walker.from }));
  const [baseFromOptical, workspace] = [mountPose(room.mount), new Map()];
  let [pose, odometry, asked] = [{ x: 0, y: 0, yawRad: 0 }, { x: 0, y: 0, yawRad: 0 }, undefined];
  const model = scriptedModel(() => (asked.things ??= thingsIn(asked, room)), undefined, scriptedEncoder());
  async function answer(question) {
    if (question.kind !== 'decode') return model(question);
    asked = shots.get(question.image);
    return { kind: 'pixels', image: pictureOf(asked, room.camera) };
  }
  const run = { room, engine, trail: [pose], timeS: 0, restS: LIMITS.restS - restS, drivenM: 0, stepsMs: [] };
  engine.step({ kind: 'task', atNs: toNs(100), task: taskWith(room.task) });

  for (; !run.verdict; run.timeS += stepS) {
    const bodies = people.map(({ at }) => ({
      name: 'person',
      shape: 'cylinder',
      centre: [...at, 0.85],
      size: [0.4, 0.4, 1.7],
    }));
    const shot = photograph(room, [...room.solids, ...bodies], pose);
    if (room.isStereo) addStereoFaults(shot.depthM, room.camera, room.random);
    else addFineNoise(shot.depthM, room.random);
    const [atNs, fixedFromBase] = [toNs(100 + run.timeS), yawPose([odometry.x, odometry.y, 0], odometry.yawRad)];
    const frame = {
      stampNs: atNs,
      camera: room.camera,
      depth: { ...emptyGrid(room.camera), depthM: shot.depthM },
      color: {},
      fixedFromBase,
      fixedFromOptical: compose(fixedFromBase, baseFromOptical),
      body: [],
      workspace,
    };
    shots.set(frame.color, shot);
    const hasLidar = settings.depth.source === 'scan';
    const swept = hasLidar ? lidar.sweep(scanIn(shot.solids, pose, frame, room), settings) : undefined;
    const sweep = isFault(swept) ? undefined : swept;
    if (hasLidar) frame.depth = emptyGrid(room.camera);
    const observation = sweep ? bareFloor(frame) : (swept ?? perceive(frame, settings));
    const startMs = performance.now();
    let step = engine.step({ kind: 'seen', atNs, frame, observation, sweep });
    run.stepsMs.push(performance.now() - startMs);
    while (step.ask) step = engine.step({ kind: 'replied', atNs, id: step.ask.id, reply: await answer(step.ask) });
    run.decision = step.decision;
    onStep?.(run);
    run.verdict = verdictAt(room, shot.solids, run, step.decision);

    const command = commandFor(step.decision, stepS);
    [pose, odometry] = [move(pose, command), move(odometry, command, room.odometry)];
    run.trail.push(pose);
    run.drivenM += command.forwardM;
    run.restS = command.forwardM > 0 ? LIMITS.restS - restS : run.restS + stepS;
    for (const person of people) walk(person, pose, run.timeS, stepS);
  }
  return run;
}

/** The way driven, over the shortest one on that side that ends as near to the target. */
export function detourOf({ room, trail, drivenM }) {
  const { x, y } = trail.at(-1);
  return drivenM / shortestWayM(room, room.side, ROBOT.radiusM, gapToAny(endOf(room), x, y));
}
