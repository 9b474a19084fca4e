// "Go to the nearest person" with a real detector's boxes, on real topics, and with no encoder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CompressedImage, PixelBox } from '../../src/core/contracts/images.ts';
import { lerp, minBy, planarDistance, toNs, type Vec3 } from '../../src/core/geometry/index.ts';
import { openBag } from '../../src/io/bag/bag.ts';
import { findCamera } from '../../src/io/bag/camera-topics.ts';
import { decodeImage, encode, TYPES } from '../../src/io/bag/cdr.ts';
import type { Topics } from '../../src/io/sensors/intake.ts';
import { replayBag, type BagRecord } from '../../sim/bags.ts';
import { detectionsMessage } from '../../sim/detector.ts';
import { loopbackOnly } from '../../sim/loopback.ts';
import { withVisionMessages } from '../../sim/ros/interfaces.ts';
import { parseJsonLines, readJson, ROOT, shared } from '../../sim/shared.ts';
import type { Line, Workbench } from '../workbench.ts';

type Sighting = { frame: number; stamp_ns: number; torso_m: Vec3 };
type Report = { play: number; seconds: number; status: string; target: Vec3 | null };

const BAG = shared('bags/people');
const INSTRUCTION = 'go to the nearest person';
/** The frames at which everyone in view is labelled, and more than one is near. */
const STARTS = [15, 20, 25, 35, 40, 45];
/** As on a small GPU: it takes every second image, and answers later than the next one. */
const DETECTOR = { every: 2, delayNs: toNs(0.25) };
/** A track's box is centred behind the front of a torso. */
const MAX_OFF_M = 0.5;
const MIN_FOLLOWED_SHARE = 0.9;

async function readBag(): Promise<{ topics: Topics; records: BagRecord[] }> {
  const bag = await openBag(BAG, console.error);
  const types = new Map(bag.topics.map(({ name, type }) => [name, type]));
  const records: BagRecord[] = [];
  for await (const { topic, data, logTimeNs } of bag.read(new Set(types.keys())))
    records.push({ topic, type: types.get(topic)!, logTime: logTimeNs, data: Buffer.from(data) });
  await bag.close();
  return { topics: findCamera(bag.topics, {}), records };
}

function detect(images: BagRecord[], scratch: string): BagRecord[] {
  const taken = images.filter((_, i) => i % DETECTOR.every === 0);
  const messages = taken.map(({ type, data }) => decodeImage(type, data) as CompressedImage);
  const paths = messages.map((_, i) => join(scratch, `${i}.jpg`));
  for (const [i, { data }] of messages.entries()) writeFileSync(paths[i], data);
  const printed = execFileSync(join(ROOT, 'run'), ['torch', join(import.meta.dirname, 'detr.py'), ...paths]);
  return parseJsonLines<{ name: string; score: number; box: PixelBox }[]>(printed.toString()).map((boxes, i) => {
    const found = boxes.map(({ name, score, box }) => ({ box, classes: { [name]: score } }));
    const data = encode(TYPES.detections, detectionsMessage(messages[i].header, found));
    return { topic: '/detections', type: TYPES.detections, logTime: taken[i].logTime + DETECTOR.delayNs, data };
  });
}

function instructionAt(logTime: bigint, data: string): BagRecord {
  const type = 'std_msgs/msg/String';
  return { topic: '/sidewise/instruction', type, logTime, data: encode(type, { data }) };
}

/** Each play sets the clock back, which clears the node's memory. */
async function play(
  plays: BagRecord[][],
  topics: Topics,
  { scratch, parameters, flags }: Workbench,
): Promise<Report[]> {
  const playlist = join(scratch, 'plays.json');
  const lineOf = ({ topic, type, logTime, data }: BagRecord): object => {
    return { topic, type, ns: String(logTime), data: Buffer.from(data).toString('base64') };
  };
  const inOrder = plays.map((records) => records.toSorted((a, b) => Number(a.logTime - b.logTime)).map(lineOf));
  writeFileSync(playlist, JSON.stringify(inOrder));

  const env = { ...process.env, ...loopbackOnly(), ...withVisionMessages(), ROS_DOMAIN_ID: '74' };
  const { color: image, depth, colorInfo: camera_info, depthInfo: depth_camera_info } = topics;
  const given = { use_sim_time: true, 'model.locator': 'detections', 'model.encoder': '/no/encoder', ...parameters };
  const words = [
    ...Object.entries({ image, depth, camera_info, depth_camera_info }).flatMap((rule) => ['-r', rule.join(':=')]),
    ...Object.entries(given).flatMap((parameter) => ['-p', parameter.join(':=')]),
  ];
  const node = spawn(join(ROOT, 'bin/sidewise'), ['node', '--ros-args', '--log-level', 'error', ...words], {
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const player = spawn('python3', [join(import.meta.dirname, 'player.py'), `${flags.slower ?? 1}`, playlist], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(node, 'close').then(() => player.kill());
  const printed = Buffer.concat(await player.stdout.toArray()).toString();
  node.kill('SIGINT');
  await ended;
  if (!printed) throw new Error('The node published no tracks.');
  return parseJsonLines(printed);
}

/** Undefined before the first label, and after the last. */
function torsoAt(sightings: Sighting[], seconds: number): Vec3 | undefined {
  const next = sightings.findIndex(({ stamp_ns }) => stamp_ns / 1e9 > seconds - 1e-3);
  if (next < 1) return undefined;
  const [a, b] = [sightings[next - 1], sightings[next]];
  return lerp(a.torso_m, b.torso_m, (1e9 * seconds - a.stamp_ns) / (b.stamp_ns - a.stamp_ns));
}

export async function* detector(workbench: Workbench): AsyncGenerator<Line> {
  const { people } = readJson<{ people: Record<string, Sighting[]> }>(shared('bags/people/truth.json'));
  const { topics, records } = await readBag();
  const images = records.filter(({ topic }) => topic === topics.color);
  const withBoxes = [...records, ...detect(images, workbench.scratch)];
  const stop = instructionAt(records.at(-1)!.logTime - toNs(0.5), 'stop');
  const plays = STARTS.map((frame) => [...withBoxes, instructionAt(images[frame].logTime, INSTRUCTION), stop]);
  const reports = await play(plays, topics, workbench);

  const { frames } = await replayBag(BAG);
  for (const [index, frame] of STARTS.entries()) {
    const { capture } = frames[frame];
    const base = ('placement' in capture && capture.placement?.fixedFromBase.translation) as Vec3;
    const labelled = Object.entries(people).flatMap(([name, all]) =>
      all.filter((one) => one.frame === frame).map(({ torso_m }) => ({ name, torso_m })),
    );
    const { name } = minBy(labelled, ({ torso_m }) => planarDistance(torso_m, base));
    const own = reports.filter((report) => report.play === index && report.seconds > Number(capture.stampNs) / 1e9);
    const first = own.findIndex(({ target }) => target);
    const judged = first < 0 ? [] : own.slice(first).filter(({ seconds }) => torsoAt(people[name], seconds));
    const offsM = judged.flatMap(({ target, seconds }) =>
      target ? planarDistance(target, torsoAt(people[name], seconds)!) : [],
    );
    const followed = offsM.filter((offM) => offM < MAX_OFF_M).length;
    const withGoal = judged.filter(({ status }) => status === 'ok' || status === 'reached').length;
    yield {
      what: `"${INSTRUCTION}" at frame ${frame}`,
      measured:
        judged.length > 0
          ? `on ${name} in ${followed} of ${judged.length} frames, at most ${Math.max(...offsM).toFixed(2)} m off; ${withGoal} with a goal, from ${(own[first].seconds - Number(capture.stampNs) / 1e9).toFixed(1)} s on`
          : `no target: ${own.at(-1)?.status}`,
      target: `${100 * MIN_FOLLOWED_SHARE}% within ${MAX_OFF_M} m, and none farther`,
      held: withGoal > 0 && followed === offsM.length && followed >= MIN_FOLLOWED_SHARE * judged.length,
    };
  }
}
