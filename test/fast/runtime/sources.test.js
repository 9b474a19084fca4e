// A lidar beside the depth camera, and the robot's map.
import { describe, expect, test } from 'vitest';
import { planarDistance } from '../../../src/core/geometry/planar.ts';
import { compose, IDENTITY, yawPose } from '../../../src/core/geometry/rigid.ts';
import { settingsFrom } from '../../../src/io/config/settings.ts';
import { parseDestination } from '../../../src/io/config/tasks.ts';
import { scanIn, scanMessage } from '../../../sim/lidars.ts';
import { mapInput, officesAt } from '../../../sim/maps.ts';
import { byDoctor, byNode, byReplay } from '../../../sim/shells.ts';
import { box, START_S, tfInput, wall, World } from '../../../sim/world.ts';
import { nearestApproachM, wayOf } from '../../support/routes.js';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const to = (x, y) => ({ destination: parseDestination(`${x}, ${y}, odom`) });
const after = (inputs, shot) => ({ ...shot, inputs: [...inputs, ...shot.inputs] });
const cellsAt = ({ occupied }, [x, y]) => occupied.filter((point) => planarDistance(point, [x, y, 0]) < 0.35).length;

describe('a lidar beside the depth camera', () => {
  const LASER = yawPose([0, 0, 0.3], 0);
  const WALLS = [wall(5.5, 0, 0.1, 7), wall(-3.5, 0, 0.1, 7), wall(1, 3, 9, 0.1), wall(1, -2.5, 9, 0.1)];
  const parameters = { 'lidar.source': 'scan' };
  function shotOf(i, solids, { forLidar = solids, tfLaser = LASER, pose = IDENTITY } = {}) {
    const seconds = START_S + i / 10;
    const message = scanMessage(seconds, scanIn([...forLidar, ...WALLS], compose(pose, LASER)));
    const inputs = [tfInput('base_link', 'laser', tfLaser), { kind: 'lidar', message }];
    return after(inputs, new World().shoot(seconds, [...solids, ...WALLS], pose));
  }

  test.each([byReplay, byNode])('shows what is behind the robot', async (shell) => {
    const shots = times(4, (i) => shotOf(i, [box('box', -1.3, 0)]));
    const decision = (await shell(shots, { task: to(-2.6, 0), parameters })).decisions.at(-1);
    expect(decision.status).toBe('ok');
    expect(nearestApproachM(decision, [-1.3, 0])).toBeGreaterThan(0.4);
  });

  test('does not clear a low box that it passes over, after the camera has turned away', async () => {
    const low = box('low box', 2, 0, [0.4, 0.4, 0.2]);
    const shots = times(20, (i) => shotOf(i, [low], { pose: yawPose([0, 0, 0], i / 10) }));
    expect(cellsAt((await byReplay(shots, { parameters })).worlds.at(-1), [2, 0])).toBeGreaterThan(5);
  });

  test('does not vouch for floor that the camera has not seen', async () => {
    const { worlds } = await byReplay(
      times(3, (i) => shotOf(i, [])),
      { parameters },
    );
    expect(worlds.at(-1).groundAt([-2, 0, 0])).toBe('mapped');
    expect(worlds.at(-1).groundAt([2, 0, 0])).toBe('seen');
  });

  test('keeps a pane that the camera sees through', async () => {
    const shots = times(5, (i) => shotOf(i, [], { forLidar: [box('pane', 2, 0, [0.02, 0.6, 1])] }));
    const { decisions } = await byReplay(shots, { task: to(4, 0), parameters });
    for (const decision of decisions) expect(nearestApproachM(decision, [2, 0])).toBeGreaterThan(0.5);
  });

  test('clears what has left its own view', async () => {
    const shots = times(6, (i) => shotOf(i, i < 3 ? [box('box', -1.3, 0)] : []));
    const { worlds } = await byReplay(shots, { parameters });
    expect(cellsAt(worlds[2], [-1.3, 0])).toBeGreaterThan(3);
    expect(cellsAt(worlds[5], [-1.3, 0])).toBe(0);
  });

  test('withdraws the goal when it falls silent', async () => {
    const shots = times(45, (i) => (i < 3 ? shotOf(i, []) : new World().shoot(START_S + i / 10, WALLS)));
    const { decisions } = await byReplay(shots, { task: to(4, 0), parameters });
    expect(decisions.at(-1)).toMatchObject({ status: 'stale_input', detail: expect.stringContaining('/scan') });
  });

  test('is named by doctor if its mount disagrees with the camera', async () => {
    const doctorWith = (tfLaser) =>
      byDoctor(
        times(5, (i) => shotOf(i, [box('box', 2, 0, [0.4, 1, 0.8])], { tfLaser })),
        { parameters },
      );
    expect(await doctorWith(LASER)).toEqual([]);
    expect(await doctorWith(yawPose([0, 0, 0.3], Math.PI))).toMatchObject([
      { check: 'lidar', text: expect.stringContaining('yaw') },
    ]);
  });

  test('needs a depth image', () =>
    expect(() => settingsFrom({ ...parameters, 'depth.source': 'scan' })).toThrow(/beside a depth image/));
});

const mapOf = (isWall, cellM) => mapInput((x, y) => (isWall(x, y) ? 100 : 0), { cellM });

const localised = (i, inputs, mapFromOdom = IDENTITY, solids = []) =>
  after([tfInput('map', 'odom', mapFromOdom, START_S + i / 5), ...inputs], new World().shoot(START_S + i / 5, solids));

describe("the robot's map", () => {
  const wallWithDoorAt = (doorY) => (x, y) => Math.abs(x - 8) < 0.11 && Math.abs(y - doorY) > 0.6;
  const crossingOf = (decision, atX = 8) => wayOf(decision).find(([x]) => x > atX)[1];
  const FAR = { task: to(10, 0) };

  test.each([0.025, 0.05, 0.2])('leads through a door beyond the camera, with cells of %s m', async (resolution) => {
    const { decisions } = await byReplay([localised(0, [mapOf(wallWithDoorAt(5), resolution)])], FAR);
    expect(Math.abs(crossingOf(decisions[0]) - 5)).toBeLessThan(0.4);
  });

  test.each([
    [0.01, 0.25],
    [0.2, 0.25],
    [0.05, 0.1],
  ])('leads through offices, with a turned origin, cells of %s m and a radius of %s m', async (cellM, radius) => {
    const map = mapInput(officesAt, { cellM, sideM: 16, yawRad: 2 });
    const world = new World({ mount: { position: [0.1, 0, 0.4], pitch: 60 } });
    const shot = after([tfInput('map', 'odom', IDENTITY), map], world.shoot(START_S, []));
    const [decision] = (await byReplay([shot], { task: to(2, 5), parameters: { 'robot.radius': radius } })).decisions;
    expect(decision.status).toBe('ok');
    // The door to the next office is 1.5 m from either corner of the wall between them.
    expect(Math.abs(Math.abs(wayOf(decision).find(([, y]) => y > 2.45)[0] + 0.95) - 1.5)).toBeLessThan(0.5 - radius);
  });

  test('does not hold a robot that stands where it has a thing', async () => {
    const map = mapOf((x, y) => Math.hypot(x, y) < 0.15);
    expect((await byReplay([localised(0, [map])], FAR)).decisions[0]).toMatchObject({ status: 'ok' });
  });

  test('is followed when it changes', async () => {
    const shots = [localised(0, [mapOf(wallWithDoorAt(2))]), localised(1, [mapOf(wallWithDoorAt(-2))])];
    const { decisions } = await byNode(shots, FAR);
    expect(decisions.map((decision) => Math.round(crossingOf(decision)))).toEqual([2, -2]);
  });

  test('moves with a jump of the localisation, and leaves no wall behind', async () => {
    const shots = [localised(0, [mapOf(wallWithDoorAt(2))]), localised(1, [], yawPose([1, 0, 0], 0))];
    const { worlds } = await byReplay(shots, FAR);
    for (const [x] of worlds[1].mapWalls) expect(Math.abs(x - 7)).toBeLessThan(0.15);
  });

  test('gives way to the sensors: a door that is now open, and a box that is new', async () => {
    const map = mapOf((x) => Math.abs(x - 3.2) < 0.06);
    const { decisions } = await byReplay([localised(0, [map], IDENTITY, [box('box', 2, 0)])], { task: to(4.5, 0) });
    expect(decisions[0].status).toBe('ok');
    expect(nearestApproachM(decisions[0], [2, 0])).toBeGreaterThan(0.45);
  });

  describe.each([byReplay, byNode])('after a restart of the odometry', (shell) => {
    const DRIVEN = yawPose([3, 1, 0], 0);
    const task = { destination: parseDestination('6, 1, map') };
    const shotAt = (i, odomFromBase, inputs = []) =>
      after(inputs, new World().shoot(START_S + i / 5, [], odomFromBase));
    const mapTf = (i, mapFromOdom) => tfInput('map', 'odom', mapFromOdom, START_S + i / 5);
    const aheadOf = ({ status, goal }) => (status === 'ok' ? Math.round(goal.position.x) : status);

    test.each([0, 5])('waits for the localisation, which stamps %i frames ahead', async (lead) => {
      const shots = [
        shotAt(0, DRIVEN, [mapOf(() => false), mapTf(0, IDENTITY), mapTf(lead, IDENTITY)]),
        shotAt(1, IDENTITY),
        shotAt(2, IDENTITY),
        shotAt(3, IDENTITY, [mapTf(3 + lead, DRIVEN)]),
      ];
      expect((await shell(shots, { task })).decisions.map(aheadOf)).toEqual([3, 'no_transform', 'no_transform', 3]);
    });

    test('goes on if the new transform came first', async () => {
      const shots = [shotAt(0, DRIVEN, [mapTf(0, IDENTITY)]), shotAt(1, IDENTITY, [mapTf(1, DRIVEN)])];
      expect((await shell(shots, { task })).decisions.map(aheadOf)).toEqual([3, 3]);
    });
  });

  test('is not used until the robot is localised', async () => {
    const { worlds } = await byReplay([after([mapOf(() => true)], new World().shoot(START_S, []))], FAR);
    expect(worlds[0].mapWalls).toBeUndefined();
  });

  test.each([
    [{ width: 20_000, height: 20_000 }, /limit is 100 million/],
    [{ width: 7 }, /not 7x600/],
    [{ resolution: 0 }, /resolution is 0/],
  ])('is refused with its cause: %j', async (info, cause) => {
    const map = mapOf(wallWithDoorAt(2));
    Object.assign(map.grid.info, info);
    const { said, decisions } = await byReplay([localised(0, [map])], FAR);
    expect(said).toEqual([expect.stringMatching(cause)]);
    expect(decisions[0].status).toBe('ok');
  });
});

describe('a named place', () => {
  const parameters = { 'map.places': 'Kitchen: 5, 1, 90; loading dock: -2, 0' };
  const SHOT = localised(0, [], yawPose([1, 1, 0], 0));
  const decide = async (task, shot = SHOT, answer) =>
    (await byReplay([shot], { task, parameters, answer })).decisions[0];

  test.each([{ target: 'kitchen' }, { instruction: 'Go to the kitchen.' }])('is a destination: %j', async (task) => {
    const { status, goal } = await decide(task);
    expect(status).toBe('ok');
    expect(goal.position).toMatchObject({ x: expect.closeTo(4), y: expect.closeTo(0) });
    expect(goal.orientation.z).toBeCloseTo(Math.SQRT1_2);
  });

  test("is taken back in a decision's task", async () => {
    const { task } = await decide({ instruction: 'go to the kitchen' });
    expect((await decide(task)).status).toBe('ok');
  });

  test.each([
    ['keeping left of people', 'left'],
    ['keeping people on your left', 'right'],
  ])('"%s" holds for any that are met, and needs none', async (words, side) => {
    const task = { instruction: `go to the kitchen, ${words}` };
    expect(await decide(task)).toMatchObject({ status: 'ok', vias: [] });
    const world = new World();
    const inputs = [tfInput('map', 'odom', yawPose([1, 1, 0], 0))];
    const shot = after(inputs, world.shoot(START_S, [box('person', 2.2, 0, [0.4, 0.4, 1.2])]));
    expect(await decide(task, shot, world.model)).toMatchObject({ status: 'ok', side, side_reason: 'rule' });
  });

  test.each([
    ['kitchen 4, 2', /is not a place/],
    ['kitchen: 4', /is not a place/],
    ['kitchen: 4, 2; the kitchen: 1, 1', /two places are called "kitchen"/],
  ])('that is badly written is refused: %s', (places, cause) =>
    expect(() => settingsFrom({ 'map.places': places })).toThrow(cause),
  );
});
