// What goes wrong around the real Nav2. Each test has its own robot and Nav2, in a namespace with its TF.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { planarDistance } from '../../src/core/geometry/planar.ts';
import { toPose, yawPose } from '../../src/core/geometry/rigid.ts';
import { GOAL_STATUS, qosOf, startRos } from '../../src/ros/client/rcl.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { simulateRobot } from '../support/nav2/robot.js';
import { hasNav2, NAV2_ENV, startNav2, startSidewise } from '../support/nav2/stack.js';
import { box, headerAt, taskWith, wall } from '../../sim/world.ts';

const OBSTACLE = box('blue box', 2.6, 0.3);
const GOAL = [5.3, 0, 0];
const EXECUTING = 2;

const until = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 50 });
const poseIn = (frame, point) => ({ header: headerAt(0, frame), pose: toPose(yawPose(point, 0)) });
const PASS_LEFT = { obstacle: 'blue box', side: 'left', destination: poseIn('map', GOAL) };

describe.skipIf(!hasNav2)('with the real Nav2 in a namespace', { timeout: 240_000 }, () => {
  let rcl;
  let started = 0;
  beforeAll(async () => {
    Object.assign(process.env, NAV2_ENV);
    rcl = await startRos([]);
  });
  afterAll(() => rcl?.shutdown());

  /** `nav2Words` are further arguments for Nav2. */
  async function robotWith(mode, { parameters = {}, isLocalised = true, nav2Words = [] } = {}) {
    const namespace = `/robot_${started++}`;
    const node = new rcl.Node('robot', namespace);
    const robot = simulateRobot(rcl, node, { isLocalised });
    robot.solids = [OBSTACLE];
    const tasks = node.createPublisher('sidewise_msgs/msg/Task', 'sidewise/task');
    const { url } = await fakeOllama();
    const rig = {
      node,
      robot,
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
      startNav2: () => (rig.nav2 = startNav2(namespace, nav2Words)),
      async startSidewise() {
        rig.decisions = [];
        const all = {
          'nav2.mode': mode,
          'model.url': url,
          'robot.radius': 0.22,
          ...parameters,
        };
        rig.sidewise = startSidewise(all, namespace);
        await rig.reaches({ status: 'idle' });
        await until(() => expect(tasks.subscriptionCount).toBeGreaterThan(0));
      },
      /** Sends a goal as the robot's own mission would. */
      async mission(action, type, goal) {
        const client = new rcl.ActionClient(node, `nav2_msgs/action/${type}`, action);
        await client.waitForServer();
        await sleep(500);
        return client.sendGoal({ ...goal, behavior_tree: '' });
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
      if (task.result.state === 'fail') console.log(rig.sidewise?.log, rig.nav2.log());
      await Promise.all([rig.sidewise?.stop(), rig.nav2.stop('SIGKILL')]);
      robot.stop();
      node.destroy();
    });
    if (isLocalised)
      await until(async () => {
        const { success } = await rig.call('std_srvs/srv/Trigger', 'lifecycle_manager/is_active');
        expect(success).toBe(true);
      });
    await rig.startSidewise();
    return rig;
  }

  const toGoal = (rig) => rig.mission('navigate_to_pose', 'NavigateToPose', { pose: poseIn('map', GOAL) });
  const isDriven = ({ drivenS }) => Date.now() / 1000 - drivenS < 1;
  const sideOf = ({ path }) => (path.find(([x]) => x >= OBSTACLE.centre[0])[1] > OBSTACLE.centre[1] ? 'left' : 'right');
  const blockedIn = (decisions) => decisions.filter(({ status }) => status === 'blocked');

  async function driving() {
    const rig = await robotWith('drive');
    rig.send(PASS_LEFT);
    await until(() => expect(rig.robot.at[0]).toBeGreaterThan(0.2));
    return rig;
  }

  test('a closed terminal stops the robot', async () => {
    const rig = await driving();
    await rig.sidewise.stop('SIGHUP');
    await until(() => expect(isDriven(rig.robot)).toBe(false));
    expect(rig.goals.at(-1)).toBe(GOAL_STATUS.cancelled);
    expect(rig.robot.at[0]).toBeLessThan(2);
  });

  test('a node that is back after a kill cancels the goal that it left, and not that of a mission', async () => {
    const rig = await driving();
    rig.robot.isJackedUp = true;
    await rig.sidewise.stop('SIGKILL');
    expect(rig.goals).toContain(EXECUTING);
    await rig.startSidewise();
    await until(() => expect(rig.goals.at(-1)).toBe(GOAL_STATUS.cancelled), 20_000);

    await rig.sidewise.stop('SIGKILL');
    const mission = await toGoal(rig);
    await rig.startSidewise();
    rig.robot.isJackedUp = false;
    await mission.getResult();
    expect(mission.status).toBe(GOAL_STATUS.succeeded);
  });

  test('after Nav2 is killed and started again, the robot goes on, on its side', async () => {
    const rig = await driving();
    await rig.nav2.stop('SIGKILL');
    await until(() => expect(rig.decisions.at(-1).status).toBe('blocked'), 10_000);
    rig.startNav2();
    await until(() => expect(rig.decisions.at(-1).status).toBe('reached'), 120_000);
    expect(sideOf(rig.robot)).toBe('left');
  });

  test('tasks in quick succession are all followed', async () => {
    const rig = await robotWith('drive');
    rig.robot.solids = [];
    rig.robot.isJackedUp = true;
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
    expect(sideOf(rig.robot)).toBe('left');
  });

  test('a task from before localisation is followed once the robot is localised', async () => {
    // The planner does not become active without a pose in the map, so the navigator goes first.
    const order = 'node_names:=[controller_server,behavior_server,bt_navigator,planner_server]';
    const rig = await robotWith('drive', { isLocalised: false, nav2Words: ['-p', order] });
    await sleep(2000);
    rig.send({ destination: poseIn('base_link', [1.2, 0, 0]) });
    await until(() => expect(rig.goals).toContain(GOAL_STATUS.aborted));
    await rig.reaches({ status: 'blocked', detail: expect.stringMatching(/localised/) });
    rig.robot.localise();
    await rig.reaches({ status: 'reached' });
    expect(planarDistance(rig.robot.at, [1.2, 0, 0])).toBeLessThan(0.35);
  });

  test('a filter that listens but draws no wall keeps the robot standing', async () => {
    const rig = await robotWith('drive', { nav2Words: ['-p', 'side.enabled:=false'] });
    rig.send(PASS_LEFT);
    await rig.reaches({ status: 'blocked', detail: expect.stringMatching(/does not show the wall/) });
    await until(() => expect(isDriven(rig.robot)).toBe(false));
    expect(rig.robot.at[0]).toBeLessThan(1);
  });

  test('a task waits while another navigator runs', async () => {
    const rig = await robotWith('drive');
    rig.robot.isJackedUp = true;
    const poses = [poseIn('map', [1.5, -1, 0])];
    const mission = await rig.mission('navigate_through_poses', 'NavigateThroughPoses', { poses });
    await until(() => expect(isDriven(rig.robot)).toBe(true));
    rig.send(PASS_LEFT);
    await until(() => expect(rig.goals).toContain(GOAL_STATUS.aborted));
    await mission.cancelGoal();
    rig.robot.isJackedUp = false;
    await rig.reaches({ status: 'reached' });
    expect(sideOf(rig.robot)).toBe('left');
  });

  test('with advise, a mission succeeds although the asked side turns out to be closed', async () => {
    const rig = await robotWith('advise', { parameters: { 'side.rules': 'pass blue boxes on the left' } });
    rig.robot.panes = [wall(2.6, 1.7, 0.1, 2.6)];
    await sleep(2000);
    const mission = await toGoal(rig);
    await mission.getResult();
    expect(mission.status).toBe(GOAL_STATUS.succeeded);
    expect(sideOf(rig.robot)).toBe('right');
    expect(blockedIn(rig.decisions).map(({ detail }) => detail)).toContainEqual(
      expect.stringMatching(/no way on the left/),
    );
  });
});
