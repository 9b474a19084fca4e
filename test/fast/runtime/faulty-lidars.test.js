// No evidence of free space is not free space. A box stands between the robot and its destination.
import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import {
  apply,
  compose,
  fromXyz,
  IDENTITY,
  invert,
  radians,
  scaled,
  turnAbout,
  yawPose,
} from '../../../src/core/geometry/rigid.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { mountPose } from '../../../src/evaluation/synthetic/render.ts';
import { noShared, shared, sidewise } from '../../support/files.js';
import { nearestApproachM } from '../../support/routes.js';
import { byDoctor, byNode, byReplay } from '../../../sim/shells.ts';
import { cloudMessage, pointsOf, scanIn, scanMessage, sweepIn, withLidar } from '../../../sim/lidars.ts';
import { gapToAny } from '../../../sim/rooms/geometry.ts';
import { driveThrough } from '../../../sim/rooms/drive.ts';
import { box, headerAt, START_S, tfInput, wall, World } from '../../../sim/world.ts';

const BOX = box('blue box', 2, 0, [0.4, 0.4, 0.4]);
const WALLS = [wall(5.5, 0, 0.1, 7), wall(-2.5, 0, 0.1, 7), wall(1.5, 3, 9, 0.1), wall(1.5, -3, 9, 0.1)];
const ROOM = [BOX, ...WALLS];
const AHEAD = { destination: parseDestination('4,0,base_link') };
const LASER = yawPose([0, 0, 0.2], 0);
const TINY = new World({ camera: pinhole(32, 24) });

const jobOf = (source, more) => ({ task: AHEAD, parameters: { 'depth.source': source, ...more } });
const pitched = (translation, deg) => ({ translation, rotation: turnAbout([0, 1, 0], radians(deg)) });
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** The i-th frame. `edit` gets each range and its bearing in degrees; `tfLaser` is the mount that TF claims. */
function scanned(i, { solids = ROOM, pose = IDENTITY, laser = LASER, tfLaser = laser, edit, fields } = {}) {
  const seconds = START_S + i / 10;
  const ranges = scanIn(solids, compose(pose, laser));
  const edited = edit ? ranges.map((metres, beam) => edit(metres, beam > 180 ? beam - 360 : beam)) : ranges;
  const shot = withLidar(TINY.shoot(seconds, [], pose), tfLaser, scanMessage(seconds, edited, fields));
  // The scan comes before the image, so that the frame gets this one.
  return { ...shot, inputs: shot.inputs.toSorted((a, b) => Number(a.kind === 'image') - Number(b.kind === 'image')) };
}

const covered =
  (value, halfDeg = 60, middleDeg = 0) =>
  (metres, bearingDeg) =>
    Math.abs(bearingDeg - middleDeg) <= halfDeg ? value : metres;

function expectRoundTheBox(decision) {
  expect(decision.status).toBe('ok');
  expect(nearestApproachM(decision, BOX.centre)).toBeGreaterThan(0.45);
}

const refusal = (cause) => ({ status: 'no_depth', detail: expect.stringMatching(cause) });

/** No frame gives a goal or reaches the grid, and a replay, the diagnostics and doctor all give the cause. */
async function expectRefused(shots, job, cause) {
  const error = expect.objectContaining({ level: 'error', check: 'lidar', text: expect.stringMatching(cause) });
  const replay = await byReplay(shots, job);
  const node = await byNode(shots, job);
  for (const decision of [...replay.decisions, ...node.decisions]) expect(decision).toMatchObject(refusal(cause));
  expect(replay.decisions[0].detail).toMatch(/lidar on \/(scan|points)/);
  expect(replay.worlds.filter(Boolean)).toEqual([]);
  expect(replay.said).toContainEqual(expect.stringMatching(cause));
  expect(node.findings).toContainEqual(error);
  expect(await byDoctor(shots, job)).toContainEqual(error);
}

const boxCellsOf = ({ occupied }) => occupied.filter((point) => planarDistance(point, BOX.centre) < 0.35).length;

describe('a scan that cannot be believed', () => {
  const random = seededRandom(1);
  const FAULTS = [
    ['all +Infinity', { edit: () => Infinity }, /almost nothing/],
    ['+Infinity but for some specks', { edit: (_, deg) => (deg % 40 ? Infinity : 3 + deg / 100) }, /almost nothing/],
    ['all at range_max', { edit: () => 12 }, /almost nothing/],
    ...[0, NaN, -Infinity, Infinity, 0.03, 0.15, 0.3].map((value) => [
      `${value} over the front 120°`,
      { edit: covered(value) },
      /nothing over 12\d° ahead/,
    ]),
    ['+Infinity over the front 40°', { edit: covered(Infinity, 20) }, /nothing over 4\d° ahead/],
    ['+Infinity over the front 20°', { edit: covered(Infinity, 10) }, /nothing over 2\d° ahead/],
    ['+Infinity over the front 200°', { edit: covered(Infinity, 100) }, /nothing over 20\d° ahead/],
    ...[0, 20, 150].map((openDeg) => [
      `+Infinity but for 5° around ${openDeg}°`,
      { edit: (metres, deg) => (Math.abs(deg - openDeg) <= 2 ? metres : Infinity) },
      /nothing over 355° ahead/,
    ]),
    ['zero over the front 240°', { edit: covered(0, 120) }, /nothing over 24\d° ahead/],
    ['covered ahead, and mounted backwards', { laser: yawPose([0, 0, 0.2], 2), edit: covered(0, 40, -115) }, /ahead/],
    ['in millimetres', { edit: (metres) => 1000 * metres }, /not in metres/],
    ['in centimetres', { edit: (metres) => 100 * metres }, /not in metres/],
    [
      'in centimetres, with its limits',
      { edit: (metres) => 100 * metres, fields: { range_min: 12, range_max: 1200 } },
      /not in metres/,
    ],
    ['in degrees', { fields: { angle_increment: 1 } }, /not in radians/],
    ['200 m up', { tfLaser: yawPose([0, 0, 200], 0) }, /200 m from the base/],
    ['2 m up', { tfLaser: yawPose([0, 0, 2], 0) }, /2.00 m up/],
    ['in a vertical plane', { tfLaser: pitched([0, 0, 0.2], 90) }, /90° off level/],
    ['stuck at 5 m', { edit: () => 5 }, /reads 5.00 m/],
    ['stuck at 1 m, with noise', { edit: () => 1 + 0.02 * random() }, /reads 1.00 m/],
    [
      'stuck at range_min, off the middle',
      { laser: yawPose([-0.12, 0, 0.2], 0), edit: () => 0.164, fields: { range_min: 0.164 } },
      /reads 0.16 m/,
    ],
  ];

  test.each(FAULTS)('gives no goal, and is named, if it is %s', (_, how, cause) =>
    expectRefused(
      times(4, (i) => scanned(i, how)),
      jobOf('scan'),
      cause,
    ),
  );

  test.each(FAULTS.filter(([, { laser, tfLaser }]) => !laser && !tfLaser))(
    'withdraws a running goal and leaves the grid alone while it is %s',
    async (_, how, cause) => {
      const frame = { firstFaulty: 2, firstRefused: 4, mended: 7 };
      const shots = times(frame.mended + 1, (i) => scanned(i, i >= frame.firstFaulty && i < frame.mended ? how : {}));
      const { decisions, worlds } = await byReplay(shots, jobOf('scan'));
      for (const decision of decisions.slice(0, frame.firstRefused)) expectRoundTheBox(decision);
      for (const decision of decisions.slice(frame.firstRefused, frame.mended))
        expect(decision).toMatchObject(refusal(cause));
      expect(worlds[frame.mended - 1].occupied).toEqual(worlds[frame.firstFaulty - 1].occupied);
      expectRoundTheBox(decisions.at(-1));
    },
  );

  test.each([
    ['drives', (i) => yawPose([0.05 * i, 0, 0], 0)],
    ['turns', (i) => yawPose([0, 0, 0], 0.05 * i)],
  ])('is stuck if it repeats its ranges while the robot %s, and after it has stopped', async (_, poseAt) => {
    const first = scanIn(ROOM, LASER);
    const edit = (_metres, deg) => first[(deg + 360) % 360];
    const shots = times(12, (i) => scanned(i, { pose: poseAt(Math.min(i, 8)), edit }));
    for (const run of [byReplay, byNode])
      for (const decision of (await run(shots, jobOf('scan'))).decisions.slice(6))
        expect(decision).toMatchObject(refusal(/repeats the very same ranges/));
    expect(await byDoctor(shots, jobOf('scan'))).toMatchObject([{ level: 'error', check: 'lidar' }]);
  });

  test('is not stuck if the robot came to rest while TF was silent', async () => {
    const stopped = yawPose([0, 0, 0], 0.5);
    const isTf = ({ kind, isStatic }) => kind === 'tf' && !isStatic;
    const withoutTf = (shot) => ({ ...shot, inputs: shot.inputs.filter((input) => !isTf(input)) });
    const shots = times(45, (i) => scanned(i, { pose: i < 3 ? IDENTITY : stopped }));
    const withGap = shots.map((shot, i) => (i >= 3 && i < 25 ? withoutTf(shot) : shot));
    expect((await byNode(withGap, jobOf('scan'))).findings.filter(({ check }) => check === 'lidar')).toEqual([]);
  });

  test('leaves no goal once its last scan is older than input.timeout, though frames have used that since', async () => {
    const withoutScan = (shot) => ({ ...shot, inputs: shot.inputs.filter(({ kind }) => kind !== 'lidar') });
    const shots = times(25, (i) => (i < 3 ? scanned(i) : withoutScan(scanned(i))));
    const { decisions } = await byNode(shots, jobOf('scan'));
    expect([decisions[15].status, decisions.at(-1).status]).toEqual(['ok', 'stale_input']);
  });

  test('withdraws the goal when most of a room turns to +Infinity at once', async () => {
    const shots = times(8, (i) => scanned(i, { edit: i >= 2 ? covered(Infinity, 135) : undefined }));
    const { decisions } = await byReplay(shots, jobOf('scan'));
    expect(decisions.at(-1)).toMatchObject(refusal(/nothing over 27\d° ahead/));
  });

  test('does not erase a box in a sector that goes dead on an open floor', async () => {
    const solids = [BOX, box('green box', -2, 1)];
    const shots = times(10, (i) => scanned(i, { solids, edit: i >= 2 ? covered(Infinity) : undefined }));
    const { decisions, worlds } = await byReplay(shots, jobOf('scan'));
    expect(boxCellsOf(worlds[9])).toBe(boxCellsOf(worlds[1]));
    expectRoundTheBox(decisions[9]);
  });

  test.each([0, Infinity])('does not take a side that reads %f for free, and names it', async (value) => {
    const shots = times(3, (i) => scanned(i, { edit: covered(value, 30, 100) }));
    const { decisions, worlds, said } = await byReplay(shots, jobOf('scan'));
    expectRoundTheBox(decisions.at(-1));
    expect(worlds.at(-1).groundAt([0, 1.5, 0])).toBe('unseen');
    expect(said).toEqual([expect.stringMatching(/61° around 100° to the robot's left/)]);
  });

  test.each([20, -20])('shows only the floor near it if TF tilts it by %d°', async (deg) => {
    const { worlds, said } = await byReplay([scanned(0, { tfLaser: pitched([0, 0, 0.2], deg) })], jobOf('scan'));
    expect(worlds[0].groundAt([1.5, 0.5, 0])).not.toBe('seen');
    expect(said).toEqual([expect.stringMatching(/20° off level/)]);
  });
});

describe('a sound scan', () => {
  const corridor = (lengthM) => [wall(0, 1.5, lengthM, 0.1), wall(0, -1.5, lengthM, 0.1)];
  const shortRange = { edit: (metres) => (metres < 3.5 ? metres : Infinity), fields: { range_max: 3.5 } };

  test.each([
    ['on an open floor with one box', { solids: [BOX] }],
    ['in a hall with one wall in range', { solids: [BOX, wall(0, -2, 10, 0.1)] }],
    ['in an aisle with open ends', { solids: [BOX, ...corridor(7)] }],
    ['in a room that is larger than its range', shortRange],
    ...[0, NaN].map((value) => [
      `with ${value} for out of range`,
      { ...shortRange, edit: (metres) => (metres < 3.5 ? metres : value) },
    ]),
    ['with posts that hide a few beams', { edit: (metres, deg) => ((deg + 360) % 30 < 4 ? 0.13 : metres) }],
  ])('gives a route round the box %s, and no warning', async (_, how) => {
    const shots = times(3, (i) => scanned(i, how));
    const { decisions, said } = await byReplay(shots, jobOf('scan'));
    expectRoundTheBox(decisions[2]);
    expect(said).toEqual([]);
    expect(await byDoctor(shots, jobOf('scan'))).toEqual([]);
  });

  test('gives a route from the nose of the robot, with half a turn', async () => {
    const laser = yawPose([0.35, 0, 0.2], -Math.PI / 2);
    const message = scanMessage(START_S, scanIn(ROOM, laser).subarray(0, 181), { angle_increment: radians(1) });
    const shot = withLidar(TINY.shoot(START_S, []), laser, message);
    expectRoundTheBox((await byReplay([shot], jobOf('scan'))).decisions[0]);
  });

  test('may repeat its ranges along an endless corridor', async () => {
    const shots = times(10, (i) => scanned(i, { solids: corridor(100), pose: yawPose([0.0625 * i, 0, 0], 0) }));
    const { decisions } = await byReplay(shots, jobOf('scan'));
    expect(new Set(decisions.map(({ status }) => status))).toEqual(new Set(['ok']));
  });

  test('is believed about the mouth of a garage once the robot has turned', async () => {
    const solids = [wall(-1, 0, 0.1, 3), wall(0.5, 1.5, 3, 0.1), wall(0.5, -1.5, 3, 0.1)];
    const shots = times(8, (i) => scanned(i, { solids, pose: yawPose([0, 0, 0], 0.2 * Math.min(i, 5)) }));
    const { decisions } = await byReplay(shots, jobOf('scan'));
    expect(decisions[0]).toMatchObject(refusal(/turn the robot so that those beams pass over something/));
    expect(decisions.at(-1).status).toBe('ok');
  });

  test('clears the trail of a walker on an open floor', async () => {
    const shots = times(21, (i) => scanned(i, { solids: [box('person', 2, 1 - 0.1 * i, [0.4, 0.4, 1.7])] }));
    const { worlds } = await byReplay(shots, jobOf('scan'));
    expect(worlds.at(-1).occupied.filter(([, y]) => y > -0.6)).toEqual([]);
  });
});

describe('beams ahead that have never met anything', () => {
  const withRanges = (edit, fields) => (scan) => ({
    ...scan,
    ...fields,
    ranges: scan.ranges.map((metres, beam) => edit(metres, beam > 180 ? beam - 360 : beam)),
  });
  const upTo = (maxM, beyond) => withRanges((metres) => (metres < maxM ? metres : beyond), { range_max: maxM });
  const threeQuarters = (scan) => ({
    ...scan,
    angle_min: radians(-135),
    ranges: times(271, (beam) => scan.ranges[(beam + 225) % 360]),
  });

  async function drive(solids, editScan, task) {
    const goal = task ? { task } : { task: { destination: parseDestination('4,0,odom') }, destination: [4, 0] };
    const mount = { position: [0.15, 0, 0.4], pitch: 6 };
    const room = { ...goal, solids, editScan, mount, camera: pinhole(160, 120, 70), pits: [], walkers: [] };
    return driveThrough({ ...room, random: seededRandom(1) }, { parameters: { 'depth.source': 'scan' } });
  }

  const DOOR = [wall(-2, 0, 0.1, 6), ...[1, -1].flatMap((y) => [wall(0, 3 * y, 4, 0.1), wall(2, 1.95 * y, 0.1, 2.1)])];
  test.each([
    ['from the corner of a hall', [wall(-1, 0, 0.1, 60), wall(0, -1, 60, 0.1)]],
    ['through a wide door into a hall', DOOR],
    [
      'out of a corridor, with three quarters of a turn',
      [wall(-4, 1, 10, 0.1), wall(-4, -1, 10, 0.1), wall(3, 8, 6, 0.1)],
      threeQuarters,
    ],
    ['with only a pillar behind it', [box('pillar', -3, 1, [0.3, 0.3, 2])]],
    ['to the one small thing in a hall', [box('blue box', 5, 0.2, [0.3, 0.3, 0.5])], undefined, { target: 'blue box' }],
    ['round a box, with 0 for out of range', [box('blue box', 3, 0.6), ...WALLS], upTo(3.5, 0)],
    ['with NaN for out of range', WALLS, upTo(4, NaN)],
  ])('are proved by a turn, and the robot drives %s', async (_, solids, editScan, task) => {
    expect((await drive(solids, editScan, task)).verdict).toBe('reached');
  });

  test.each([
    ['+Infinity over the front 200°', ROOM, withRanges(covered(Infinity, 100))],
    ['+Infinity but for 5° at the rear', ROOM, withRanges((metres, deg) => (deg > 175 ? metres : Infinity))],
    ['+Infinity over the front 30°, in a hall', [BOX, wall(0, -2, 10, 0.1)], withRanges(covered(Infinity, 15))],
    ['zero ahead and for out of range', ROOM, (scan) => withRanges(covered(0))(upTo(3.5, 0)(scan))],
  ])('fail the turn, and the robot stays as it stood, with %s', async (_, solids, editScan) => {
    const { decision, drivenM, trail } = await drive(solids, editScan);
    expect(decision).toMatchObject(refusal(/lidar on \/scan measures nothing over \d+° ahead/));
    expect(drivenM).toBe(0);
    expect(Math.abs(Math.sin(trail.at(-1).yawRad / 2))).toBeLessThan(0.16);
  });

  test('give a parked robot the cause, a turn on the spot for a while, and the cause again', async () => {
    const shots = times(20, (i) => scanned(5 * i, { edit: covered(Infinity, 100) }));
    for (const run of [byReplay, byNode]) {
      const { decisions } = await run(shots, jobOf('scan'));
      expect(decisions[5]).toMatchObject(refusal(/nothing over 201° ahead/));
      expect(decisions[8]).toMatchObject({ status: 'ok', vias: [], goal: { position: { x: 0, y: 0 } } });
      expect(decisions[19]).toMatchObject(refusal(/nothing over 201° ahead/));
    }
  });

  test('do not move a robot that is at its goal', async () => {
    const shots = times(12, (i) => scanned(5 * i, { edit: i > 0 ? covered(Infinity) : undefined }));
    const { decisions } = await byReplay(shots, {
      ...jobOf('scan'),
      task: { destination: parseDestination('0,0,odom') },
    });
    expect(new Set(decisions.map(({ status }) => status))).toEqual(new Set(['reached', 'no_depth']));
  });
});

describe('a cloud', () => {
  const UPWARD_DEG = times(24, (ring) => -7 + 2.5 * ring);

  /** Heights are over the floor. `odomFromBase` is the robot's pose; `frame` is that of the points. */
  function swept(i, how = {}) {
    const { solids = ROOM, baseM = 0, lidarM = 0.5, rings, odomFromBase = IDENTITY, frame = 'laser' } = how;
    const seconds = START_S + i / 10;
    const laser = yawPose([0, 0, lidarM - baseM], 0);
    const frameFromLaser = { laser: IDENTITY, base_link: laser, odom: compose(odomFromBase, laser) }[frame];
    const points = sweepIn(solids, yawPose([0, 0, lidarM], 0), rings).map((point) => apply(frameFromLaser, point));
    const message = { ...cloudMessage(seconds, how.edit?.(points) ?? points), header: headerAt(seconds, frame) };
    return withLidar(TINY.shoot(seconds, [], odomFromBase), how.tfLaser ?? laser, message);
  }
  const inUnit = (factor) => ({ edit: (points) => points.map((point) => scaled(point, factor)) });

  test.each([
    ['in odom, 15 m from its origin', { frame: 'odom', odomFromBase: yawPose([14, 6, 0], 1) }],
    ['in odom, 3 km from its origin and 40 m up', { frame: 'odom', odomFromBase: yawPose([-3000, 200, 40], -2) }],
    ['in odom, at its origin', { frame: 'odom' }],
    ['in the base frame', { frame: 'base_link' }],
    ['on an open floor', { solids: [BOX] }],
    ['with the base 0.32 m up, and a lidar that looks upwards', { baseM: 0.32, lidarM: 0.44, rings: UPWARD_DEG }],
    ['with the base 0.55 m up', { baseM: 0.55, lidarM: 0.7 }],
    ['with the base 0.9 m up, over the lidar', { baseM: 0.9, lidarM: 0.6 }],
    ['with the base 0.55 m up, in odom', { baseM: 0.55, frame: 'odom', odomFromBase: yawPose([20, 0, 0], 0) }],
  ])('gives a route round the box %s', async (_, how) => {
    const shots = times(2, (i) => swept(i, how));
    const { decisions, said } = await byReplay(shots, jobOf('points'));
    expectRoundTheBox(decisions[1]);
    expect(said).toEqual([]);
  });

  test('keeps the height of the base while the floor is out of sight', async () => {
    const how = { baseM: 0.5, lidarM: 0.6, rings: UPWARD_DEG };
    const noFloor = { ...how, edit: (points) => points.filter(([, , z]) => z > -0.5) };
    const { decisions, worlds } = await byReplay(
      times(5, (i) => swept(i, i === 0 ? how : noFloor)),
      jobOf('points'),
    );
    expectRoundTheBox(decisions.at(-1));
    expect(worlds.at(-1).support.offset).toBeCloseTo(-0.5, 1);
  });

  const SMALL_ROOM = [BOX, wall(4.6, 0, 0.1, 4), wall(-1, 0, 0.1, 4), wall(2, 1.5, 7, 0.1), wall(2, -1.5, 7, 0.1)];
  test.each([
    ['in millimetres', inUnit(1000), /not in metres/],
    ['in centimetres', inUnit(100), /not in metres/],
    ['200 m up', { tfLaser: yawPose([0, 0, 200], 0) }, /200 m from the base/],
    ['turned into a vertical plane', { tfLaser: pitched([0, 0, 0.5], 90) }, /correct the lidar's transform/],
    ['tilted by 15° in TF', { tfLaser: pitched([0, 0, 0.5], 15) }, /correct the lidar's transform/],
    ['covered ahead', { edit: (points) => points.filter(([x, y]) => x < Math.abs(y)) }, /nothing over \d+° ahead/],
    ['stuck at one range', { edit: (all) => all.map((one) => scaled(one, 3 / Math.hypot(...one))) }, /reads 3.00 m/],
    ['under a base that is 2 m up', { baseM: 2, lidarM: 0.7 }, /frames.base/],
    [
      'over a floor that it never sees',
      { baseM: 0.7, lidarM: 0.8, rings: UPWARD_DEG, solids: SMALL_ROOM },
      /frames.base/,
    ],
  ])('gives no goal, and is named, if it is %s', (_, how, cause) =>
    expectRefused(
      times(3, (i) => swept(i, how)),
      jobOf('points'),
      cause,
    ),
  );

  test('is stuck if it repeats its points while the robot drives', async () => {
    const shots = times(8, (i) => swept(i, { odomFromBase: yawPose([0.06 * i, 0, 0], 0) }));
    expect((await byReplay(shots, jobOf('points'))).decisions.at(-1)).toMatchObject(refusal(/repeats the very same/));
  });

  test('of a depth camera is refused in millimetres', () => {
    const world = new World({ camera: pinhole(80, 60) });
    const shots = times(3, (i) => {
      const shot = world.shoot(START_S + i / 10, ROOM);
      const metres = new Float32Array(shot.depth.data.buffer);
      const { camera, baseFromOptical } = world;
      const metresAt = (u, v) => 1000 * metres[v * 80 + u];
      const points = pointsOf({ camera, baseFromOptical, metresAt }, baseFromOptical);
      return withLidar(shot, world.baseFromOptical, cloudMessage(shot.seconds, points));
    });
    return expectRefused(shots, jobOf('points'), /not in metres/);
  });
});

describe('a depth camera on a base that is high above the floor', () => {
  /** The floor is at z = 0 of odom. */
  function shotOf(i, { baseM, cameraM = baseM + 0.05, solids = ROOM }) {
    const mount = { position: [0.3, 0, cameraM], pitch: 15 };
    const shot = new World({ mount }).shoot(START_S + i / 10, solids);
    const odomFromBase = yawPose([0, 0, baseM], 0);
    shot.inputs[0] = tfInput('base_link', 'optical', compose(invert(odomFromBase), mountPose(mount)));
    shot.inputs[1] = tfInput('odom', 'base_link', odomFromBase, shot.seconds);
    return shot;
  }

  test.each([0.3, 0.45])('gives a route round the box from %d m', async (baseM) => {
    const { decisions } = await byReplay(
      times(2, (i) => shotOf(i, { baseM })),
      { task: AHEAD },
    );
    for (const decision of decisions) expectRoundTheBox(decision);
  });

  // One view cannot tell such a floor from the ground under a loading dock.
  test.each([
    ['a base 0.55 m up', { baseM: 0.55 }],
    ['a base 0.8 m up', { baseM: 0.8 }],
    ['a base 1.1 m up', { baseM: 1.1 }],
    ['a base 1.6 m up', { baseM: 1.6, solids: [] }],
    ['a camera on top of the robot', { baseM: 0.7, cameraM: 1.1, solids: [] }],
  ])('names frames.base for %s', async (_, how) => {
    const { decisions } = await byReplay([shotOf(0, how)], {
      task: { destination: parseDestination('4,0,odom') },
    });
    expect(decisions).toMatchObject([{ status: 'bad_calibration', detail: expect.stringMatching(/frames.base/) }]);
  });

  test('does not take the ground under a dock for its floor', async () => {
    const dock = (edgeM) => ({ baseM: 0.7, cameraM: 0.9, solids: [box('dock', edgeM - 4, 0, [8, 20, 0.7])] });
    const { decisions } = await byReplay([shotOf(0, dock(6)), shotOf(1, dock(0.4))], { task: AHEAD });
    expect(decisions[0].status).toBe('ok');
    expect(decisions[1].route.poses).toEqual([]);
  });

  test('does not take depth in a wrong unit for a high base', async () => {
    const shot = shotOf(0, { baseM: 0, cameraM: 0.2 });
    const quarterMillimetres = Uint16Array.from(new Float32Array(shot.depth.data.buffer), (metres) => metres * 4000);
    const data = new Uint8Array(quarterMillimetres.buffer);
    Object.assign(shot.depth, { encoding: '16UC1', step: 2 * shot.depth.width, data });
    expect((await byReplay([shot], { task: AHEAD })).decisions[0].detail).toMatch(/depth.unit/);
  });
});

describe('a scan with specks of sunlight', () => {
  const sunlit = (share, solids) => {
    const random = seededRandom(7);
    const edit = (metres) => (random() < share ? Math.min(metres, 0.15 + 1.3 * random()) : metres);
    return byReplay(
      times(30, (i) => scanned(i, { solids, edit })),
      jobOf('scan'),
    );
  };

  test.each([0.01, 0.03])('gives the route round the box after the first few, with a share of %s', async (share) => {
    for (const decision of (await sunlit(share, ROOM)).decisions.slice(5)) expectRoundTheBox(decision);
  });

  test('still shows a dark person who comes nearer, and returns every other beam', async () => {
    const edit = (metres, deg) => (metres < 2.5 && deg % 2 ? NaN : metres);
    const shots = times(8, (i) =>
      scanned(i, { solids: [box('person', 2.2 - 0.12 * i, 0, [0.3, 0.5, 1.7]), ...WALLS], edit }),
    );
    const { observation } = (await byReplay(shots, jobOf('scan'))).worlds.at(-1);
    expect(
      observation.occupied.points.filter((point) => planarDistance(point, [1.2, 0, 0]) < 0.3).length,
    ).toBeGreaterThan(5);
  });

  test('still shows a pole of 2 cm', async () => {
    const { decisions } = await sunlit(0.01, [box('pole', 0.9, 0.01, [0.02, 0.02, 1]), ...WALLS]);
    for (const decision of decisions.slice(5)) expect(nearestApproachM(decision, [0.9, 0.01])).toBeGreaterThan(0.27);
  });
});

test("the robot's own posts, which a simulator reports as -Infinity, are no obstacle", async () => {
  const scene = { laser: yawPose([-0.04, 0, 0.2], 0), edit: covered(-Infinity, 3, 135), fields: { range_min: 0.164 } };
  const job = jobOf('scan', { 'robot.radius': 0.18 });
  const { decisions } = await byReplay(
    times(5, (i) => scanned(i, { ...scene, solids: WALLS })),
    job,
  );
  expect(decisions.at(-1).clearance).toBeGreaterThan(1);
});

test.each([1.5, -1.5])('each beam is placed at its own time while the robot turns at %s rad/s', async (radPerS) => {
  const poseAt = (seconds) => yawPose([0, 0, 0], radPerS * seconds);
  const shots = times(12, (i) => {
    const ranges = times(360, (beam) => scanIn(ROOM, compose(poseAt(i / 10 + beam / 3600), LASER))[beam]);
    return scanned(i, { pose: poseAt(i / 10), edit: (_, deg) => ranges.at(deg), fields: { time_increment: 1 / 3600 } });
  });
  const { occupied } = (await byReplay(shots, jobOf('scan'))).worlds.at(-2);
  const near = occupied.filter((point) => planarDistance(point, [0, 0, 0]) < 2.3);
  expect(near.length).toBeGreaterThan(5);
  for (const [, y] of near) expect(Math.abs(y)).toBeLessThan(0.23);
});

test.each([
  ['stamps its first beam', (share) => share],
  ['lists its beams against the order of time', (share) => 1 - share],
  ['stamps its last beam', (share) => share - 1],
  ['does both', (share) => -share],
])('a driver that %s is told from the first turn, and places every beam', async (_, scansAfterStamp) => {
  const poseAt = (seconds) => yawPose([0, 0, 0], 1.5 * Math.max(0, seconds - 0.4));
  const shots = times(14, (i) => {
    const poseOf = (beam) => compose(poseAt((i + scansAfterStamp(beam / 359)) / 10), LASER);
    const scans = times(36, (tenth) => scanIn(ROOM, poseOf(10 * tenth + 5)));
    const edit = (_, deg) => scans.at(Math.floor(deg / 10)).at(deg);
    return scanned(i, { pose: poseAt(i / 10), edit, fields: { time_increment: 1 / 3600 } });
  });
  for (const { observation } of (await byReplay(shots, jobOf('scan'))).worlds.slice(6, -1)) {
    const gapsM = observation.occupied.points.map(([x, y]) => gapToAny(ROOM, x, y));
    expect(gapsM.length).toBeGreaterThan(100);
    expect(Math.max(...gapsM)).toBeLessThan(0.04);
  }
});

describe.skipIf(noShared)('the recorded lidars', () => {
  const lastOf = async (name, flags) => {
    const bag = shared('faulty-lidars/bags', name);
    return (await sidewise(['replay', bag, '--destination', '4,0,base_link', '--json', ...flags])).messages.at(-1);
  };

  test.each([
    ['cloud-in-odom', ['--points', '/points']],
    ['high-base-cloud', ['--points', '/points']],
    ['high-base-upward-lidar', ['--points', '/points']],
    ['uphill-cloud', ['--points', '/points']],
    ['sunlight-scan', ['--scan', '/scan']],
  ])('%s gives a route round the box', async (name, flags) => expectRoundTheBox(await lastOf(name, flags)));

  test.each([
    ['downhill-scan', '--scan', '/scan'],
    ['downhill-cloud', '--points', '/points'],
  ])('%s gives a route round the box, on the floor that the robot stands on', async (name, ...flags) => {
    const { status, vias, goal } = await lastOf(name, [...flags, '--destination', '4.5,0,base_link']);
    expect(status).toBe('ok');
    expect(Math.abs(vias[0].position.y)).toBeGreaterThan(0.5);
    expect(goal.position.z).toBeCloseTo(0, 1);
  });

  test.each([
    ['ramp-up', []],
    ['ramp-down', []],
    ['door-sill', ['--set', 'robot.step_height=0.04']],
  ])('%s gives the straight way', async (name, flags) =>
    expect(await lastOf(name, flags)).toMatchObject({ status: 'ok', vias: [] }),
  );

  test('turning-scan places each box within 15 cm, and none moves', async () => {
    const bag = shared('faulty-lidars/bags/turning-scan');
    const { messages } = await sidewise(['replay', bag, '--scan', '/scan', '--objects', '--json']);
    const boxes = [
      [2, 0, 0],
      [-1.5, 0.1, 0],
      [0, 1.7, 0],
    ];
    const objects = messages.flatMap((message) => message.objects);
    expect(objects.length).toBeGreaterThan(40);
    for (const { pose, velocity } of objects) {
      expect(Math.min(...boxes.map((at) => planarDistance(at, fromXyz(pose.position))))).toBeLessThan(0.15);
      expect(velocity).toEqual({ x: 0, y: 0, z: 0 });
    }
  });

  test('high-base-depth names frames.base', async () =>
    expect(await lastOf('high-base-depth', [])).toMatchObject({
      status: 'bad_calibration',
      detail: expect.stringContaining('frames.base'),
    }));

  test('scan-stuck names the lidar', async () =>
    expect(await lastOf('scan-stuck', ['--scan', '/scan', '--set', 'robot.radius=0.18'])).toMatchObject(
      refusal(/lidar on \/scan/),
    ));
});
