// Places with no depth image, by the real models. The scan and the lidar's rings are cut from each frame's depth.
import { isFault } from '../../src/core/contracts/fault.ts';
import type { Decision, Role, Task, TrackedObject } from '../../src/core/contracts/messages.ts';
import { planarDistance } from '../../src/core/geometry/planar.ts';
import { fromXyz, yawPose } from '../../src/core/geometry/rigid.ts';
import { quantile } from '../../src/evaluation/report/statistics.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { readFrameFolder } from '../../src/io/frame-folder.ts';
import { decodeCapture, type Capture } from '../../src/io/sensors/capture.ts';
import { decodeDepth } from '../../src/io/sensors/depth.ts';
import type { LidarCapture } from '../../src/io/sensors/lidar.ts';
import { cloudMessage, pointsOf, rangesOf, ringsOf, scanMessage } from '../../sim/lidars.ts';
import { shared } from '../../sim/shared.ts';
import { mountTruth, objectsIn, ROOMS } from '../../sim/truth.ts';
import { decide, engineAfter } from '../still-frame.ts';
import { note, type Line, type Workbench } from '../workbench.ts';
import { sampleOf, scaledMin } from './cases.ts';

const SOURCES = ['floor', 'scan', 'points'] as const;
type Source = (typeof SOURCES)[number];

const MOUNTS_THAT_LOOK_AHEAD = ['forward', 'low', 'rolled', 'upside-down'];
const MAX_OFF_M = 0.03;
const MAX_MEDIAN_SHARE_OF_RANGE = 0.18;
const MIN_OF_ALL_THINGS = { placed: 14, insideError: 12 };

/** Of the labelled things, these stand on the floor with their feet in the picture. */
const ON_THE_FLOOR: Record<string, string[]> = {
  'copy-room': ['brown trash can', 'grey trash can', 'black recycling bin'],
  'five-people': ['person in a white T-shirt', 'person in a grey shirt'],
  lounge: ['sofa'],
  corridor: ['row of filing cabinets'],
  'floor-bottles': ['blue detergent bottle', 'milk carton', 'bleach bottle'],
  'floor-laptop': ['laptop', 'white box', 'large brown box'],
  'lab-empty': ['office chair', 'yellow wheel', 'wooden table'],
  'lab-person': ['person', 'grey office chair', 'black office chair', 'wooden table'],
};

async function lidarCutFrom({ depth, ...capture }: Capture, source: Source): Promise<LidarCapture> {
  const { fixedFromOptical, fixedFromBase } = capture.placement!;
  const fixedFromSensor = yawPose([0, 0, source === 'scan' ? 0.2 : 0.5], 0);
  const decoded = await decodeCapture(capture, 0.001);
  if (isFault(decoded)) throw new Error(decoded.detail);
  const depthImage = await decodeDepth(depth!, 0.001);
  if (isFault(depthImage)) throw new Error(depthImage.detail);
  const view = { camera: decoded.camera, metresAt: depthImage.metresAt, baseFromOptical: fixedFromOptical };
  const points = pointsOf(view, fixedFromSensor);
  const message = source === 'scan' ? scanMessage(0, rangesOf(points)) : cloudMessage(0, ringsOf(points));
  return { stampNs: 0n, topic: source, message, fixedFromSensor, fixedFromBase };
}

/** Returns a function that decides a task about the frame. */
async function open(
  workbench: Workbench,
  frame: string,
  source: Source,
): Promise<(task: Partial<Task>) => Promise<Decision>> {
  const { answer } = await workbench.oracle();
  const settings = settingsFrom({ 'side.source': 'geometry', ...workbench.parameters, 'depth.source': source });
  const { capture } = await readFrameFolder(shared(frame), settingsFrom());
  const lidar = source === 'floor' ? undefined : await lidarCutFrom(capture, source);
  const engine = await engineAfter({ ...capture, depth: undefined, lidar }, settings);
  return (task) => decide(engine, task, answer);
}

const objectAs = (role: Role, { objects }: Decision): TrackedObject | undefined =>
  objects.find((object) => object.role === role);

async function simulatedMounts(workbench: Workbench): Promise<Line> {
  const all = MOUNTS_THAT_LOOK_AHEAD.flatMap((mount) => SOURCES.map((source) => ({ mount, source })));
  const cases = sampleOf(all, workbench.flags.count);
  const { radius } = settingsFrom(workbench.parameters).robot;
  let passed = 0;
  let worstOffM = 0;
  for (const { mount, source } of cases) {
    const { task, side, things, gapOf } = mountTruth(mount);
    const decision = await (await open(workbench, `simulated/${mount}`, source))(task);
    const obstacle = objectAs('obstacle', decision);
    const { centre } = things.find(({ name }) => name === task.obstacle)!;
    worstOffM = Math.max(worstOffM, obstacle ? planarDistance(fromXyz(obstacle.pose.position), centre) : Infinity);
    const gapM = gapOf(decision);
    if (decision.status === 'ok' && decision.side === side && gapM > radius) passed++;
    else note(`${mount}, ${source}: ${decision.status}, ${decision.side}, ${gapM.toFixed(2)} m from the obstacle`);
  }
  return {
    what: 'Simulated mounts that look ahead, with the floor, a scan or a cloud',
    measured: `the right side and a clear route in ${passed} of ${cases.length}; the obstacle within ${worstOffM.toFixed(3)} m`,
    target: `all, within ${MAX_OFF_M} m`,
    held: passed === cases.length && worstOffM <= MAX_OFF_M,
  };
}

async function realRooms(workbench: Workbench): Promise<Line> {
  const all = Object.entries(ON_THE_FLOOR).flatMap(([room, names]) =>
    objectsIn(`real/rooms/${room}`)
      .filter(({ name }) => names.includes(name))
      .map(({ name, point_m }) => ({ room, name, point: point_m! })),
  );
  const cases = sampleOf(all, workbench.flags.count);
  const placed: { half: string; shareOfRange: number; isInsideError: boolean }[] = [];
  for (const [room, some] of Map.groupBy(cases, (one) => one.room)) {
    const decideTask = await open(workbench, `real/rooms/${room}`, 'floor');
    for (const { name, point } of some) {
      const decision = await decideTask({ target: name });
      const thing = objectAs('target', decision);
      if (!thing) {
        note(`${room}: ${name}: ${decision.status}`);
        continue;
      }
      const offM = planarDistance(fromXyz(thing.pose.position), point);
      placed.push({
        half: ROOMS.tuned.includes(room) ? 'tuned' : 'held out',
        shareOfRange: offM / Math.hypot(point[0], point[1]),
        isInsideError: offM < thing.position_error,
      });
    }
  }

  const medians = [...Map.groupBy(placed, ({ half }) => half)].map(([half, some]) => {
    const shares = some.map(({ shareOfRange }) => shareOfRange);
    return { half, share: quantile(shares, 0.5) };
  });
  const errors = medians.map(
    ({ half, share }) => `${half}: ${(100 * share).toFixed(0)}% of the range off at the median`,
  );
  const insideError = placed.filter(({ isInsideError }) => isInsideError).length;
  const minPlaced = scaledMin(MIN_OF_ALL_THINGS.placed, cases.length, all.length);
  const minInsideError = scaledMin(MIN_OF_ALL_THINGS.insideError, cases.length, all.length);
  // The median of a few says nothing about that of all.
  const maxShare = cases.length === all.length ? MAX_MEDIAN_SHARE_OF_RANGE : Infinity;
  return {
    what: 'Things that stand on the floor in real rooms, placed by the floor',
    measured: [
      `${placed.length} of ${cases.length} placed, ${insideError} inside their position_error`,
      ...errors,
    ].join('; '),
    target: `at least ${minPlaced} placed and ${minInsideError} inside; without --count, at most ${100 * MAX_MEDIAN_SHARE_OF_RANGE}% off`,
    held:
      placed.length >= minPlaced && insideError >= minInsideError && medians.every(({ share }) => share <= maxShare),
  };
}

export async function* plainCamera(workbench: Workbench): AsyncGenerator<Line> {
  yield await simulatedMounts(workbench);
  yield await realRooms(workbench);
}
