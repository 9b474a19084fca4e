// Nav2's own planner, controller and navigator drive a simulated robot. The model is scripted.
// SIDEWISE_NAV2_SCENES sets the number of scenes. SIDEWISE_NAV2_OUT names a file to which each run is added as JSON.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { distanceToPolygon, footprint, planarDistance } from '../../src/core/geometry/planar.ts';
import { between, seededRandom } from '../../src/core/geometry/random.ts';
import { toPose, yawPose } from '../../src/core/geometry/rigid.ts';
import { TYPES } from '../../src/io/bag/cdr.ts';
import { GOAL_STATUS, qosOf, startRos } from '../../src/ros/client/rcl.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { simulateRobot } from '../support/nav2/robot.js';
import { hasNav2, NAV2_ENV, startNav2, startSidewise } from '../support/nav2/stack.js';
import { box, headerAt, taskWith } from '../../sim/world.ts';

const RADIUS_M = 0.22;
const RULES = 'pass blue boxes on the left; pass green boxes on the right';

const random = seededRandom(22);
const within = (low, high) => between(random, low, high);

/** The box stands towards the asked side of the straight way, which makes that side the longer one. */
const SCENES = Array.from({ length: Number(process.env.SIDEWISE_NAV2_SCENES ?? 2) }, (_, number) => {
  const [name, side, other, leftward] =
    number % 2 ? ['green box', 'right', 'left', -1] : ['blue box', 'left', 'right', 1];
  const x = within(2.3, 3.2);
  const goal = [within(5, 5.8), within(-0.4, 0.4), 0];
  const size = [within(0.3, 0.7), within(0.4, 1.1), within(0.4, 1)];
  const obstacle = box(name, x, (goal[1] * x) / goal[0] + leftward * within(0.2, 0.4), size, within(-0.5, 0.5));
  const bystanders = number % 3 === 2 ? [box('red box', within(3, 4.5), -leftward * within(1.7, 2.2))] : [];
  return { number, side, other, goal, obstacle, solids: [obstacle, ...bystanders] };
});

describe.skipIf(!hasNav2)('with the real Nav2', () => {
  let rcl, node, robot, nav2, navigator, tasks, decision, objects, mask, wall;
  const until = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 50 });
  const inMap = (point) => ({ header: headerAt(0, 'map'), pose: toPose(yawPose(point, 0)) });
  const isClosed = () => mask.data.includes(100);

  async function call(type, name, request = {}) {
    const client = node.createClient(type, name);
    // A reply can be lost while the two ends are still being matched.
    return await until(() => {
      expect(client.isServiceServerAvailable(), `${name}\n${nav2.log()}`).toBe(true);
      return client.sendRequestAsync(request, { timeout: 2000 });
    }).finally(() => node.destroyClient(client));
  }

  beforeAll(async () => {
    Object.assign(process.env, NAV2_ENV);
    rcl = await startRos([]);
    node = new rcl.Node('robot');
    robot = simulateRobot(rcl, node);
    navigator = new rcl.ActionClient(node, 'nav2_msgs/action/NavigateToPose', 'navigate_to_pose');
    tasks = node.createPublisher('sidewise_msgs/msg/Task', 'sidewise/task');
    node.createSubscription('sidewise_msgs/msg/Decision', 'sidewise/decision', (message) => (decision = message));
    node.createSubscription(TYPES.grid, 'sidewise/keepout', qosOf(rcl, 'latched', 1), (message) => {
      mask = message;
      if (isClosed()) wall = { ...mask, data: [...mask.data.keys()].filter((cell) => mask.data[cell] === 100) };
    });
    node.createSubscription('sidewise_msgs/msg/TrackedObjects', 'sidewise/objects', (message) => (objects = message));
    node.spin();
    nav2 = startNav2();
    await until(async () =>
      expect((await call('std_srvs/srv/Trigger', 'lifecycle_manager/is_active')).success, nav2.log()).toBe(true),
    );
  }, 120_000);

  afterAll(async () => {
    await nav2?.stop();
    robot?.stop();
    rcl?.shutdown();
  });

  const untilStill = () => until(() => expect(Date.now() / 1000 - robot.drivenS).toBeGreaterThan(0.5));

  /** Discovery can take seconds on a busy machine. The costmap subscribes once it has the filter's info. */
  async function untilConnected() {
    await until(() => expect(node.countSubscribers('/sidewise/keepout')).toBe(2));
    objects = undefined;
    await until(() => expect(Date.now() / 1000 - objects.header.stamp.sec).toBeLessThan(1.5));
  }

  async function enter({ solids }, hasSidewise = false) {
    await untilStill();
    robot.restart(solids);
    wall = undefined;
    await sleep(500);
    for (const name of ['global', 'local'])
      await call('nav2_msgs/srv/ClearEntireCostmap', `${name}_costmap/clear_entirely_${name}_costmap`);
    await sleep(1500);
    if (hasSidewise) await untilConnected();
  }

  async function sidewise(mode, parameters = {}) {
    decision = undefined;
    const { url } = await fakeOllama();
    const run = startSidewise({
      'nav2.mode': mode,
      'model.url': url,
      'robot.radius': RADIUS_M,
      ...parameters,
    });
    onTestFinished(({ task }) => {
      if (task.result.state === 'fail') console.log(run.log, nav2.log());
      return run.stop();
    });
    await until(() => {
      expect(decision?.status, run.log).toBe('idle');
      expect(tasks.subscriptionCount, run.log).toBe(1);
    });
    await untilConnected();
    return run;
  }

  const sendTask = ({ obstacle, side, goal }) =>
    tasks.publish(taskWith({ obstacle: obstacle.name, side, destination: inMap(goal) }));

  /** Sends a goal as the robot's own mission would. */
  async function mission({ goal }) {
    const handle = await navigator.sendGoal({ pose: inMap(goal), behavior_tree: '' });
    onTestFinished(() => void handle.cancelGoal());
    await handle.getResult();
    return handle.status;
  }

  function sideOf(path, { obstacle: { centre } }) {
    const abreast = path.find(([x]) => x >= centre[0]);
    return abreast && (abreast[1] > centre[1] ? 'left' : 'right');
  }

  async function plannedSide(scene) {
    const planner = new rcl.ActionClient(node, 'nav2_msgs/action/ComputePathToPose', 'compute_path_to_pose');
    await planner.waitForServer();
    await sleep(300);
    const handle = await planner.sendGoal({ start: inMap([0, 0, 0]), use_start: true, goal: inMap(scene.goal) });
    const { path } = await handle.getResult();
    planner.destroy();
    return sideOf(
      path.poses.map(({ pose: { position } }) => [position.x, position.y]),
      scene,
    );
  }

  function expectArrival(mode, scene, side) {
    const { path, at } = robot;
    const gaps = scene.solids.flatMap((solid) => path.map((point) => distanceToPolygon(point, footprint(solid))));
    const run = {
      side: sideOf(path, scene),
      lengthM: path.slice(1).reduce((sum, point, i) => sum + planarDistance(point, path[i]), 0),
      offM: planarDistance(at, scene.goal),
      clearanceM: Math.min(...gaps) - RADIUS_M,
    };
    const out = process.env.SIDEWISE_NAV2_OUT;
    if (out) appendFileSync(out, `${JSON.stringify({ mode, scene, ...run, path, wall })}\n`);
    const where = `scene ${scene.number}`;
    expect.soft(run.side, where).toBe(side);
    expect.soft(run.offM, where).toBeLessThan(0.35);
    expect.soft(run.clearanceM, where).toBeGreaterThan(0);
  }

  const slow = { timeout: (SCENES.length + 1) * 90_000 };

  test('Nav2 alone takes the shorter side', slow, async () => {
    for (const scene of SCENES) {
      await enter(scene);
      expect(await mission(scene)).toBe(GOAL_STATUS.succeeded);
      expectArrival('alone', scene, scene.other);
    }
  });

  test('with advise, the mission succeeds on the side of the rule', slow, async () => {
    await sidewise('advise', { 'side.rules': RULES });
    for (const scene of SCENES) {
      await enter(scene, true);
      expect.soft(await mission(scene), `scene ${scene.number}`).toBe(GOAL_STATUS.succeeded);
      expectArrival('advise', scene, scene.side);
      await until(() => {
        expect(decision.status).toBe('idle');
        expect(isClosed()).toBe(false);
      }, 5000);
    }
  });

  test('with drive, the robot arrives on the side of the task', slow, async () => {
    await sidewise('drive');
    for (const scene of SCENES) {
      await enter(scene, true);
      sendTask(scene);
      await until(() => expect(decision).toMatchObject({ status: 'reached' }));
      await untilStill();
      expectArrival('drive', scene, scene.side);
      tasks.publish(taskWith({}));
      await until(() => expect(decision.status).toBe('idle'));
    }
  });

  test('with advise, a thing that walks towards the robot is passed on the side of the rule', async () => {
    const walker = box('blue box', 4.5, 0.2, [0.35, 0.45, 1.6]);
    const meeting = { obstacle: walker, solids: [walker], goal: [6.3, 0, 0] };
    await enter(meeting);
    await sidewise('advise', { 'side.rules': RULES });
    const startMs = performance.now();
    const offsets = [];
    const timer = setInterval(() => {
      walker.centre[0] = 4.5 - 0.2 * Math.min(20, (performance.now() - startMs) / 1000);
      const gapM = distanceToPolygon(robot.at, footprint(walker));
      offsets.push({ aheadM: robot.at[0] - walker.centre[0], leftM: robot.at[1] - walker.centre[1], gapM });
    }, 50);
    onTestFinished(() => clearInterval(timer));
    expect(await mission(meeting)).toBe(GOAL_STATUS.succeeded);
    expect(offsets.find(({ aheadM }) => aheadM > 0).leftM).toBeGreaterThan(0);
    expect(Math.min(...offsets.map(({ gapM }) => gapM))).toBeGreaterThan(RADIUS_M);
  });

  test('with advise, a mission beyond the look-ahead passes two things, each on the side of its own rule', async () => {
    const solids = [box('blue box', 1.4, 0.2), box('green box', 5, 0.3)];
    await enter({ solids });
    robot.at = [-0.9, 0, 0];
    await sidewise('advise', { 'side.rules': RULES });
    expect(await mission({ goal: [6.3, 0.3, 0] })).toBe(GOAL_STATUS.succeeded);
    expect(solids.map((obstacle) => sideOf(robot.path, { obstacle }))).toEqual(['left', 'right']);
  });

  const [scene] = SCENES;

  test('drive: the robot stops when the camera dies, and goes on when it is back', async () => {
    await enter(scene);
    await sidewise('drive');
    sendTask(scene);
    await until(() => expect(robot.at[0]).toBeGreaterThan(0.3));
    const diedS = Date.now() / 1000;
    const diedAt = robot.at;
    robot.hasCamera = false;
    await sleep(6000);
    const seconds = robot.drivenS - diedS;
    const metres = planarDistance(diedAt, robot.at);
    console.log(`Stopped ${seconds.toFixed(2)} s and ${metres.toFixed(2)} m after the camera died.`);
    expect(decision.status).toBe('stale_input');
    expect(seconds).toBeLessThan(3);
    robot.hasCamera = true;
    await until(() => expect(decision).toMatchObject({ status: 'reached' }));
    expect(sideOf(robot.path, scene)).toBe(scene.side);
  });

  test('the other side opens when the task ends or the node stops, and after a kill when it starts again', async () => {
    await enter(scene);
    const plans = (side) => until(async () => expect(await plannedSide(scene)).toBe(side), 15_000);
    async function close() {
      sendTask(scene);
      await plans(scene.side);
    }
    let run = await sidewise('off');
    await plans(scene.other);
    await close();
    tasks.publish(taskWith({}));
    await plans(scene.other);

    await close();
    await run.stop();
    await plans(scene.other);

    run = await sidewise('off');
    await close();
    await run.stop('SIGKILL');
    await sleep(3000);
    expect(await plannedSide(scene)).toBe(scene.side);
    await sidewise('off');
    await plans(scene.other);
  }, 180_000);
});
