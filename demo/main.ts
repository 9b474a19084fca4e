// `./run demo [FOLDER]`: the real node and model steer a simulated robot through a furnished room, round a box to a ball.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { TYPES } from '../src/io/bag/cdr.ts';
import { describeDecision, print, warn } from '../src/cli/output.ts';
import { fetchModels } from '../src/cli/model-fetch.ts';
import { settingsFrom } from '../src/io/config/settings.ts';
import { reasonOf } from '../src/core/contracts/fault.ts';
import type { RawImage } from '../src/core/contracts/images.ts';
import type { Decision, PoseStamped } from '../src/core/contracts/messages.ts';
import { loopbackOnly } from '../sim/loopback.ts';
import { qosOf, startRos, type Node, type Rcl } from '../src/ros/client/rcl.ts';
import { simulate } from '../sim/on-topics.ts';
import { gapToRoomM } from '../sim/scenes/demo-room.ts';
import { ROOT } from '../sim/shared.ts';

const INSTRUCTION = 'Go round the blue box to the red ball.';
const ROBOT_RADIUS_M = 0.25;
const LIMIT_MS = 600_000;
const FAILED = ['not_found', 'ambiguous', 'bad_task', 'model_unavailable', 'bad_answer'];

async function savePictures(folder: string, frames: RawImage[]): Promise<void> {
  const [{ width, height }] = frames;
  const open = ({ data }: RawImage): ReturnType<typeof sharp> => sharp(data, { raw: { width, height, channels: 4 } });
  await mkdir(folder, { recursive: true });
  await open(frames[0]).toFile(join(folder, 'demo.png'));
  const small = await Promise.all(frames.map((frame) => open(frame).resize(840).png().toBuffer()));
  const delay = small.map((_, i) => (i === 0 || i === small.length - 1 ? 1500 : 150));
  await sharp(small, { join: { animated: true } })
    .gif({ delay, colours: 96, dither: 0, interFrameMaxError: 6, effort: 4 })
    .toFile(join(folder, 'demo.gif'));
}

/** Returns the debug images from the first goal to the last. */
async function watch(
  rcl: Rcl,
  node: Node,
  startFollower: () => void,
  stillRunning: () => boolean,
): Promise<RawImage[]> {
  const latest: { decision?: Decision; goal?: PoseStamped; prompt?: string } = {};
  const listen = <Message>(type: string, topic: string, callback: (message: Message) => void): object =>
    node.createSubscription(type, `sidewise/${topic}`, qosOf(rcl, 'reliable', 10), callback);
  listen<Decision>('sidewise_msgs/msg/Decision', 'decision', (decision) => (latest.decision = decision));
  listen<PoseStamped>('geometry_msgs/msg/PoseStamped', 'goal', (goal) => (latest.goal = goal));
  listen<{ data: string }>('std_msgs/msg/String', 'prompt', ({ data }) => warn(`asking: ${data.split('\n').at(-1)}`));
  const tasks = node.createPublisher<{ data: string }>('std_msgs/msg/String', 'sidewise/instruction');
  const deadlineMs = performance.now() + LIMIT_MS;
  async function until(done: () => unknown): Promise<void> {
    for (; !done(); await sleep(50)) {
      const { status = 'no decision', detail = '' } = latest.decision ?? {};
      if (FAILED.includes(status) || !stillRunning() || performance.now() > deadlineMs)
        throw new Error(`it stopped at ${status}. ${detail}`);
    }
  }

  await until(() => latest.decision && tasks.subscriptionCount > 0);
  await print(`"${INSTRUCTION}" The camera faces the robot, and the model chooses the side.`);
  tasks.publish({ data: INSTRUCTION });
  await until(() => latest.goal && latest.decision!.image_side);
  const { header, pose } = latest.goal!;
  await print(`~/decision  ${describeDecision(latest.decision!)}`);
  await print(`~/goal      x ${pose.position.x.toFixed(2)}, y ${pose.position.y.toFixed(2)} in ${header.frame_id}`);

  const frames: RawImage[] = [];
  listen<RawImage>(TYPES.image, 'debug_image', (image) => frames.length < 300 && frames.push(image));
  await until(() => frames.length > 0);
  startFollower();
  await until(() => latest.decision!.status === 'reached');
  await sleep(1500);
  await print(`~/decision  ${describeDecision(latest.decision!)}`);
  return frames;
}

async function demo(folder: string): Promise<void> {
  // Here rather than in the node, so that a first download shows its progress bar.
  await fetchModels(settingsFrom().model, () => Promise.resolve());

  // Its own namespace, TF included, so that it cannot disturb a robot on the same network.
  const remaps = ['--ros-args', '-r', `__ns:=/demo_${process.pid}`, '-r', '/tf:=tf', '-r', '/tf_static:=tf_static'];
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

  const node = new rcl.Node('simulator');
  const world = simulate(rcl, node);
  try {
    node.spin();
    start(join(ROOT, 'bin/sidewise'), 'node', '--ros-args', '--log-level', 'error', '-p', 'side.source:=model', '--');
    const frames = await watch(
      rcl,
      node,
      () => start('python3', join(ROOT, 'demo/follower.py')),
      () => running,
    );
    const clearanceM = Math.min(...world.path.map(gapToRoomM)) - ROBOT_RADIUS_M;
    if (clearanceM < 0) throw new Error('the robot touched something');
    await savePictures(folder, frames);
    await print(
      `The robot crossed the room with ${clearanceM.toFixed(2)} m to spare. Pictures: ${join(folder, 'demo.png')} and demo.gif`,
    );
  } finally {
    world.stop();
    await Promise.allSettled(children.map((child) => child.stop()));
    rcl.shutdown();
  }
}

await demo(process.argv[2] ?? join(ROOT, 'out')).catch((error: unknown) => {
  warn(`The demo failed: ${reasonOf(error)}`);
  process.exitCode = 1;
});
