// `./run demo [FOLDER]`: the real node and models steer a simulated robot through a living room, while a person crosses it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loopbackOnly } from '../sim/loopback.ts';
import { SimulatedRobot } from '../sim/ros/robot.ts';
import { ROOT } from '../sim/shared.ts';
import { fetchModels } from '../src/cli/model-fetch.ts';
import { describeDecision, print, warn } from '../src/cli/output.ts';
import { reasonOf } from '../src/core/contracts/fault.ts';
import type { RawImage } from '../src/core/contracts/images.ts';
import type { Decision, PoseStamped } from '../src/core/contracts/messages.ts';
import { stampToNs } from '../src/core/geometry/time.ts';
import { TYPES } from '../src/io/bag/cdr.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import { qosOf, startRos, type Node, type Rcl } from '../src/ros/client/rcl.ts';
import { Film } from './film.ts';
import { Scene } from './scene.ts';

const INSTRUCTION = 'Go round the cardboard box to the plant, then go to the sofa.';
const NODE_PARAMETERS = ['use_sim_time:=true', 'side.source:=model'];
const FAILED = ['not_found', 'ambiguous', 'bad_task', 'model_unavailable', 'bad_answer'];
/** The clock stands still between two steps, so a busy machine changes nothing but the time that the demo takes. */
const STEP_S = 0.2;
/** In simulated time. The task starts when the person has been walking for `crossingS`. */
const SCRIPT = { crossingS: 2.4, limitS: 60 };
/** In real time. A frame may be lost, as all are before the node is up. */
const PATIENCE_MS = { frame: 5000, model: 120_000, start: 300_000 };

interface Heard {
  decision?: Decision;
  goal?: PoseStamped;
  debug_image?: RawImage;
  prompt?: { data: string };
}

/** Holds the last message of each topic. */
function listen(rcl: Rcl, node: Node): Heard {
  const heard: Heard = {};
  const types = {
    decision: 'sidewise_msgs/msg/Decision',
    goal: 'geometry_msgs/msg/PoseStamped',
    debug_image: TYPES.image,
    prompt: 'std_msgs/msg/String',
  };
  for (const [topic, type] of Object.entries(types))
    node.createSubscription(type, `sidewise/${topic}`, qosOf(rcl, 'reliable', 10), (message) =>
      Object.assign(heard, { [topic]: message }),
    );
  return heard;
}

/** Returns the least clearance, in metres. */
async function drive(rcl: Rcl, node: Node, film: Film, isRunning: () => boolean): Promise<number> {
  const scene = new Scene();
  const robot = new SimulatedRobot(rcl, node, scene.surroundings);
  const heard = listen(rcl, node);
  const tasks = node.createPublisher<{ data: string }>('std_msgs/msg/String', 'sidewise/instruction');
  node.spin();

  function stop(): never {
    const { status = 'no decision', detail = '' } = heard.decision ?? {};
    throw new Error(`it stopped at ${status}. ${detail}`);
  }
  async function until(isDone: () => unknown, patienceMs: number): Promise<boolean> {
    for (const endMs = performance.now() + patienceMs; performance.now() < endMs; await sleep(10)) {
      if (!isRunning() || FAILED.includes(heard.decision?.status ?? '')) stop();
      if (isDone()) return true;
    }
    return false;
  }
  /** The clock waits for the node, for the models and for the follower. False if the frame was lost. */
  async function step(): Promise<boolean> {
    robot.advance(STEP_S);
    scene.advance(robot.pose, robot.nowS, STEP_S);
    const stampNs = stampToNs(robot.sense().stamp);
    const isDrawn = (): unknown => heard.debug_image && stampToNs(heard.debug_image.header.stamp) === stampNs;
    if (!(await until(isDrawn, PATIENCE_MS.frame))) return false;
    // The node draws no faster than this.
    const paced = sleep(1000 * STEP_S);
    await until(() => heard.decision?.status !== 'thinking', PATIENCE_MS.model);
    // The first may be for an older goal.
    const awaited = robot.commandCount + 2;
    await until(() => robot.commandCount >= awaited, PATIENCE_MS.frame);
    await paced;
    return true;
  }

  const isUp = (): unknown => heard.decision && tasks.subscriptionCount > 0 && robot.commandCount > 0;
  if (!(await until(isUp, PATIENCE_MS.start))) stop();
  const startS = robot.nowS;
  while (!(await step())) if (robot.nowS - startS > SCRIPT.limitS) stop();
  scene.isCrossing = true;
  for (let timeS = 0; timeS < SCRIPT.crossingS; timeS += STEP_S) await step();

  await print(`"${INSTRUCTION}" The camera faces the robot, and the model chooses the side.`);
  tasks.publish({ data: INSTRUCTION });
  if (!(await until(() => heard.goal, PATIENCE_MS.model))) stop();
  await print(`~/prompt    ${heard.prompt?.data.replaceAll('\n', '\n  ')}`);
  for (let printedStep = 0; heard.decision!.status !== 'reached';) {
    const { decision, goal } = heard as Required<Heard>;
    if (decision.status === 'ok' && decision.step > printedStep) {
      const { x, y } = goal.pose.position;
      await print(`~/decision  ${describeDecision(decision)}`);
      await print(`~/goal      x ${x.toFixed(2)}, y ${y.toFixed(2)} in ${goal.header.frame_id}`);
      printedStep = decision.step;
    }
    if (robot.nowS - startS > SCRIPT.limitS) stop();
    if (await step()) await film.add(robot.nowS, heard.debug_image!, heard.prompt?.data ?? '');
  }
  await print(`~/decision  ${describeDecision(heard.decision!)}`);
  // The last picture may be from before the last look.
  if (await step()) await film.add(robot.nowS, heard.debug_image!, heard.prompt?.data ?? '');
  return scene.clearanceM;
}

async function demo(folder: string): Promise<void> {
  // Here rather than in the node, so that a first download shows its progress bar.
  await fetchModels(settingsFrom().model, () => Promise.resolve());

  // Its own namespace, TF and the clock included, so that it cannot disturb a robot on the same network.
  const rules = [`__ns:=/demo_${process.pid}`, '/tf:=tf', '/tf_static:=tf_static', '/clock:=clock'];
  const remaps = ['--ros-args', ...rules.flatMap((rule) => ['-r', rule])];
  Object.assign(process.env, {
    FASTRTPS_DEFAULT_PROFILES_FILE: join(ROOT, 'config/fastdds.xml'),
    ...loopbackOnly(),
  });
  const rcl = await startRos(remaps);
  let running = true;
  process.on('SIGINT', () => (running = false)).on('SIGTERM', () => (running = false));
  const children: { stop(): Promise<unknown> }[] = [];
  function start(command: string, ...words: string[]): void {
    const child = spawn(command, [...words, ...remaps], { stdio: ['ignore', 2, 2] });
    const exited = once(child, 'exit').finally(() => (running = false));
    children.push({ stop: () => (child.kill('SIGINT'), exited) });
  }

  try {
    const parameters = NODE_PARAMETERS.flatMap((parameter) => ['-p', parameter]);
    start(join(ROOT, 'bin/sidewise'), 'node', '--ros-args', '--log-level', 'error', ...parameters, '--');
    start('python3', join(ROOT, 'demo/follower.py'));
    const film = new Film(INSTRUCTION);
    const clearanceM = await drive(rcl, new rcl.Node('simulator'), film, () => running);
    if (clearanceM < 0) throw new Error('the robot touched something');
    await film.save(folder);
    await print(
      `The robot crossed the room with ${clearanceM.toFixed(2)} m to spare. Pictures: ${join(folder, 'demo.png')} and demo.gif`,
    );
  } finally {
    await Promise.allSettled(children.map((child) => child.stop()));
    rcl.shutdown();
  }
}

await demo(process.argv[2] ?? join(ROOT, 'out')).catch((error: unknown) => {
  warn(`The demo failed: ${reasonOf(error)}`);
  process.exitCode = 1;
});
