// The real Nav2 with its stock parameters, and a scripted model. Each test has its own robot and Nav2, in a namespace with its TF.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { distanceToPolygon, footprint, planarDistance } from '../../src/core/geometry/planar.ts';
import { toPose, yawPose } from '../../src/core/geometry/rigid.ts';
import { GOAL_STATUS, qosOf } from '../../src/ros/client/rcl.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { scratch } from '../support/files.js';
import { roomWith } from '../support/nav2-room.js';
import { missingNav2Packages, NAV2_ROBOT, sendMission, startNav2, untilActive } from '../../sim/ros/nav2.ts';
import { joinOwnDomain, startSidewise } from '../../sim/ros/processes.ts';
import { SimulatedRobot } from '../../sim/ros/robot.ts';
import { box, headerAt, taskWith, wall } from '../../sim/world.ts';

const OBSTACLE = box('blue box', 2.6, 0.3);
const GOAL = [5.3, 0, 0];
const EXECUTING = 2;
const RULES = 'pass blue boxes on the left; pass green boxes on the right';

const until = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 50 });
const pointOf = ({ pose: { x, y } }) => [x, y, 0];
const poseIn = (frame, point) => ({ header: headerAt(0, frame), pose: toPose(yawPose(point, 0)) });
const PASS_LEFT = { obstacle: 'blue box', side: 'left', destination: poseIn('map', GOAL) };

describe.skipIf(missingNav2Packages().length > 0)('with the real Nav2 in a namespace', { timeout: 240_000 }, () => {
  let rcl;
  let started = 0;
  beforeAll(async () => {
    rcl = await joinOwnDomain();
  });
  afterAll(() => rcl?.shutdown());

  async function robotWith(
    mode,
    { parameters = {}, solids = [OBSTACLE], startX = 0, isLocalised = true, nav2Parameters } = {},
  ) {
    const namespace = `/robot_${started++}`;
    const node = new rcl.Node('robot', namespace);
    const room = roomWith(solids, startX);
    const robot = new SimulatedRobot(rcl, node, room).start();
    const path = [];
    robot.onStep = () => path.push(pointOf(robot));
    if (!isLocalised) robot.lost.add('localisation');
    const tasks = node.createPublisher('sidewise_msgs/msg/Task', 'sidewise/task');
    const { url } = await fakeOllama();
    const rig = {
      node,
      room,
      robot,
      path,
      decisions: [],
      /** The status of each goal that Nav2 lists. */
      goals: [],
      send: (task) => tasks.publish(taskWith(task)),
      reaches: (shape) => until(() => expect(rig.decisions.at(-1)).toMatchObject(shape)),
      async call(type, name) {
        const client = node.createClient(type, name);
        const reply = await until(() => client.sendRequestAsync({}, { timeout: 2000 }));
        node.destroyClient(client);
        return reply;
      },
      startNav2: () => (rig.nav2 = startNav2({ namespace, scratch: scratch() }, nav2Parameters)),
      async startSidewise() {
        rig.decisions = [];
        const all = {
          'nav2.mode': mode,
          'model.url': url,
          'robot.radius': NAV2_ROBOT.radiusM,
          ...parameters,
        };
        rig.sidewise = startSidewise(all, namespace);
        await rig.reaches({ status: 'idle' });
        await until(() => expect(tasks.subscriptionCount).toBeGreaterThan(0));
      },
      async act(action, type, goal) {
        const client = new rcl.ActionClient(node, `nav2_msgs/action/${type}`, action);
        await client.waitForServer();
        await sleep(500);
        return client.sendGoal(goal);
      },
    };
    node.createSubscription('sidewise_msgs/msg/Decision', 'sidewise/decision', ({ status, detail }) =>
      rig.decisions.push({ status, detail }),
    );
    node.createSubscription(
      'action_msgs/msg/GoalStatusArray',
      'navigate_to_pose/_action/status',
      qosOf(rcl, 'latched', 1),
      ({ status_list }) => (rig.goals = status_list.map(({ status }) => status)),
    );
    node.spin();
    rig.startNav2();
    onTestFinished(async ({ task }) => {
      if (task.result.state === 'fail') console.log(rig.sidewise?.log, rig.nav2.log().slice(-8000));
      await Promise.all([rig.sidewise?.stop(), rig.nav2.stop('SIGKILL')]);
      robot.stop();
      node.destroy();
    });
    if (isLocalised) await untilActive(rig.nav2);
    await rig.startSidewise();
    return rig;
  }

  const toGoal = (rig, [x, y] = GOAL) => sendMission(rcl, rig.node, { x, y, yawRad: 0 });
  async function succeeds(mission) {
    await until(() => expect(mission.status).toBeGreaterThanOrEqual(GOAL_STATUS.succeeded), 120_000);
    expect(mission.status).toBe(GOAL_STATUS.succeeded);
  }
  const isDriven = ({ stillS }) => stillS < 1;
  const jackUp = ({ robot }, isUp = true) => (robot.isStuckAt = () => isUp);
  const sideOf = (path, { centre } = OBSTACLE) =>
    path.find(([x]) => x >= centre[0])[1] > centre[1] ? 'left' : 'right';
  const blockedIn = (decisions) => decisions.filter(({ status }) => status === 'blocked');

  async function driving() {
    const rig = await robotWith('drive');
    rig.send(PASS_LEFT);
    await until(() => expect(rig.robot.pose.x).toBeGreaterThan(0.2));
    return rig;
  }

  test('each step of a sentence ends where it should, also a turn on the spot', async () => {
    const rig = await robotWith('drive', { solids: [] });
    rig.send({ instruction: 'turn 45 degrees to the left, then go forward 1 m, then turn right' });
    await until(() => expect(rig.decisions.at(-1).status).toBe('reached'), 200_000);
    await until(() => expect(isDriven(rig.robot)).toBe(false));
    expect(planarDistance(pointOf(rig.robot), [Math.SQRT1_2, Math.SQRT1_2, 0])).toBeLessThan(0.35);
    expect(Math.abs(rig.robot.pose.yawRad + Math.PI / 4)).toBeLessThan(0.3);
    expect(blockedIn(rig.decisions)).toEqual([]);
  });

  test('the robot passes through the gap that it is sent to', async () => {
    const [near, far] = [box('blue box', 2.4, -0.1), box('green box', 2.4, 1.3)];
    const rig = await robotWith('drive', { solids: [near, far] });
    rig.send({ instruction: 'pass between the blue box and the green box' });
    await until(() => expect(rig.decisions.at(-1).status).toBe('reached'), 200_000);
    expect([near, far].map((solid) => sideOf(rig.path, solid))).toEqual(['left', 'right']);
  });

  test('the robot stops when the camera dies, and goes on when it is back', async () => {
    const rig = await driving();
    const { robot } = rig;
    const diedS = robot.nowS;
    robot.lost.add('color').add('depth');
    await until(() => expect(robot.nowS - diedS).toBeGreaterThan(6));
    expect(rig.decisions.at(-1).status).toBe('stale_input');
    expect(robot.drivenS - diedS).toBeLessThan(3);
    robot.lost.clear();
    await rig.reaches({ status: 'reached' });
    expect(sideOf(rig.path)).toBe('left');
  });

  test('the other side opens when the task ends or the node stops, and after a kill when it starts again', async () => {
    const rig = await robotWith('off');
    async function plannedSide() {
      const handle = await rig.act('compute_path_to_pose', 'ComputePathToPose', { goal: poseIn('map', GOAL) });
      const { path } = await handle.getResult();
      return sideOf(path.poses.map(({ pose: { position } }) => [position.x, position.y]));
    }
    const plans = (side) => until(async () => expect(await plannedSide()).toBe(side), 15_000);
    async function close() {
      rig.send(PASS_LEFT);
      await plans('left');
    }
    await plans('right');
    await close();
    rig.send({});
    await plans('right');

    await close();
    await rig.sidewise.stop();
    await plans('right');

    await rig.startSidewise();
    await close();
    await rig.sidewise.stop('SIGKILL');
    await sleep(3000);
    expect(await plannedSide()).toBe('left');
    await rig.startSidewise();
    await plans('right');
  });

  test('a closed terminal stops the robot', async () => {
    const rig = await driving();
    await rig.sidewise.stop('SIGHUP');
    await until(() => expect(isDriven(rig.robot)).toBe(false));
    expect(rig.goals.at(-1)).toBe(GOAL_STATUS.cancelled);
    expect(rig.robot.pose.x).toBeLessThan(2);
  });

  test('a node that is back after a kill cancels the goal that it left, and not that of a mission', async () => {
    const rig = await driving();
    jackUp(rig);
    await rig.sidewise.stop('SIGKILL');
    expect(rig.goals).toContain(EXECUTING);
    await rig.startSidewise();
    await until(() => expect(rig.goals.at(-1)).toBe(GOAL_STATUS.cancelled), 20_000);

    await rig.sidewise.stop('SIGKILL');
    const mission = await toGoal(rig);
    await rig.startSidewise();
    jackUp(rig, false);
    await succeeds(mission);
  });

  test('after Nav2 is killed and started again, the robot goes on, on its side', async () => {
    const rig = await driving();
    await rig.nav2.stop('SIGKILL');
    await until(() => expect(rig.decisions.at(-1).status).toBe('blocked'), 10_000);
    rig.startNav2();
    await until(() => expect(rig.decisions.at(-1).status).toBe('reached'), 120_000);
    expect(sideOf(rig.path)).toBe('left');
  });

  test('tasks in quick succession are all followed', async () => {
    const rig = await robotWith('drive', { solids: [] });
    jackUp(rig);
    await sleep(2000);
    for (let count = 0; count < 20; count++) {
      rig.send({ destination: poseIn('map', [2, count % 2 ? 0.3 : -0.3, 0]) });
      await sleep(700);
    }
    await until(() => expect(rig.goals).toContain(EXECUTING), 10_000);
    expect(blockedIn(rig.decisions)).toEqual([]);
    expect(rig.goals).not.toContain(GOAL_STATUS.aborted);
  });

  test('clearing the costmap does not stop the robot, or lose the side', async () => {
    const rig = await driving();
    rig.decisions = [];
    for (let count = 0; count < 25; count++) {
      await rig.call('nav2_msgs/srv/ClearEntireCostmap', 'global_costmap/clear_entirely_global_costmap');
      await sleep(100);
    }
    expect(blockedIn(rig.decisions)).toEqual([]);
    await rig.reaches({ status: 'reached' });
    expect(sideOf(rig.path)).toBe('left');
  });

  test('a task from before localisation is followed once the robot is localised', async () => {
    // The planner does not become active without a pose in the map, so the navigator goes first.
    const order = '[controller_server,behavior_server,velocity_smoother,collision_monitor,bt_navigator,planner_server]';
    const rig = await robotWith('drive', { isLocalised: false, nav2Parameters: { node_names: order } });
    await sleep(2000);
    rig.send({ destination: poseIn('base_link', [1.2, 0, 0]) });
    await until(() => expect(rig.goals).toContain(GOAL_STATUS.aborted));
    await rig.reaches({ status: 'blocked', detail: expect.stringMatching(/localised/) });
    rig.robot.lost.clear();
    await rig.reaches({ status: 'reached' });
    expect(planarDistance(pointOf(rig.robot), [1.2, 0, 0])).toBeLessThan(0.35);
  });

  test('a filter that listens but draws no wall keeps the robot standing', async () => {
    const rig = await robotWith('drive', { nav2Parameters: { 'side.enabled': false } });
    rig.send(PASS_LEFT);
    await rig.reaches({ status: 'blocked', detail: expect.stringMatching(/does not show the wall/) });
    await until(() => expect(isDriven(rig.robot)).toBe(false));
    expect(rig.robot.pose.x).toBeLessThan(1);
  });

  test('a task waits while another navigator runs', async () => {
    const rig = await robotWith('drive');
    jackUp(rig);
    const poses = [poseIn('map', [1.5, -1, 0])];
    const mission = await rig.act('navigate_through_poses', 'NavigateThroughPoses', { poses });
    await until(() => expect(isDriven(rig.robot)).toBe(true));
    rig.send(PASS_LEFT);
    await until(() => expect(rig.goals).toContain(GOAL_STATUS.aborted));
    await mission.cancelGoal();
    jackUp(rig, false);
    await rig.reaches({ status: 'reached' });
    expect(sideOf(rig.path)).toBe('left');
  });

  test('with advise, a thing that walks towards the robot is passed on the side of the rule', async () => {
    const walker = box('blue box', 4.5, 0.2, [0.35, 0.45, 1.6]);
    const rig = await robotWith('advise', { solids: [walker], parameters: { 'side.rules': RULES } });
    const { robot } = rig;
    const startS = robot.nowS;
    const offsets = [];
    robot.onStep = () => {
      walker.centre[0] = 4.5 - 0.2 * Math.min(20, robot.nowS - startS);
      const gapM = distanceToPolygon(pointOf(robot), footprint(walker));
      offsets.push({ aheadM: robot.pose.x - walker.centre[0], leftM: robot.pose.y - walker.centre[1], gapM });
    };
    await succeeds(await toGoal(rig, [6.3, 0]));
    expect(offsets.find(({ aheadM }) => aheadM > 0).leftM).toBeGreaterThan(0);
    expect(Math.min(...offsets.map(({ gapM }) => gapM))).toBeGreaterThan(NAV2_ROBOT.radiusM);
  });

  test('with advise, a mission beyond the look-ahead passes two things, each on the side of its own rule', async () => {
    const solids = [box('blue box', 1.4, 0.2), box('green box', 5, 0.3)];
    const rig = await robotWith('advise', { solids, startX: -0.9, parameters: { 'side.rules': RULES } });
    await succeeds(await toGoal(rig, [6.3, 0.3]));
    expect(solids.map((solid) => sideOf(rig.path, solid))).toEqual(['left', 'right']);
    await rig.reaches({ status: 'idle' });
  });

  test('with advise, a mission succeeds although the asked side turns out to be closed', async () => {
    const rig = await robotWith('advise', { parameters: { 'side.rules': RULES } });
    rig.room.panes = [wall(2.6, 1.7, 0.1, 2.6)];
    await sleep(2000);
    const mission = await toGoal(rig);
    await succeeds(mission);
    expect(sideOf(rig.path)).toBe('right');
    expect(blockedIn(rig.decisions).map(({ detail }) => detail)).toContainEqual(
      expect.stringMatching(/no way on the left/),
    );
  });
});
