// `./run node bench/plain-camera.js [simulated] [rooms] [NAME=VALUE...]`: places with no depth image, by the real models.
import { Engine } from '../src/core/engine.ts';
import { planarDistance } from '../src/core/geometry/planar.ts';
import { fromXyz, yawPose } from '../src/core/geometry/rigid.ts';
import { quantile } from '../src/evaluation/report/statistics.ts';
import { parseAssignment } from '../src/io/config/parameters.ts';
import { readFrameFolder } from '../src/io/frame-folder.ts';
import { decodeCapture } from '../src/io/sensors/capture.ts';
import { decodeDepth } from '../src/io/sensors/depth.ts';
import { openOracle, settle } from '../src/runtime/answer.ts';
import { eventOf, Observer } from '../src/runtime/observer.ts';
import { readJson, shared } from '../test/support/files.js';
import { cloudMessage, pointsOf, rangesOf, ringsOf, scanMessage } from '../test/support/lidars.js';
import { mountTruth, ROOMS } from '../test/support/truth.js';
import { settingsWith, taskWith } from '../test/support/world.js';

/** Of the labelled things, these stand on the floor with their feet in the picture. */
const ON_THE_FLOOR = {
  'copy-room': ['brown trash can', 'grey trash can', 'black recycling bin'],
  'five-people': ['person in a white T-shirt', 'person in a grey shirt'],
  lounge: ['sofa'],
  corridor: ['row of filing cabinets'],
  'floor-bottles': ['blue detergent bottle', 'milk carton', 'bleach bottle'],
  'floor-laptop': ['laptop', 'white box', 'large brown box'],
  'lab-empty': ['office chair', 'yellow wheel', 'wooden table'],
  'lab-person': ['person', 'grey office chair', 'black office chair', 'wooden table'],
};

const { parts = ['simulated', 'rooms'], assignments = [] } = Object.groupBy(process.argv.slice(2), (word) =>
  word.includes('=') ? 'assignments' : 'parts',
);
const given = Object.assign({ 'side.source': 'geometry' }, ...assignments.map(parseAssignment));
const oracle = openOracle(settingsWith(given).model, () => {}, console.error);

/** Returns a function that decides a task about the frame. */
async function open(folder, source) {
  const settings = settingsWith({ ...given, 'depth.source': source });
  const { depth, ...capture } = (await readFrameFolder(shared(folder), settingsWith())).capture;
  if (source !== 'floor') {
    const { fixedFromOptical, fixedFromBase } = capture.placement;
    const fixedFromSensor = yawPose([0, 0, source === 'scan' ? 0.2 : 0.5], 0);
    const [{ camera }, { metresAt }] = [await decodeCapture(capture, 0.001), await decodeDepth(depth, 0.001)];
    const points = pointsOf({ camera, metresAt, baseFromOptical: fixedFromOptical }, fixedFromSensor);
    const message = source === 'scan' ? scanMessage(0, rangesOf(points)) : cloudMessage(0, ringsOf(points));
    capture.lidar = { stampNs: 0n, topic: source, message, fixedFromSensor, fixedFromBase };
  }
  const engine = new Engine(settings, { encoder: true });
  engine.step({ ...eventOf(await new Observer().observe(capture, settings)), atNs: 0n });
  return async (task) =>
    (await settle(engine, engine.step({ kind: 'task', atNs: 0n, task: taskWith(task) }), oracle.answer, 0n)).decision;
}

for (const mount of parts.includes('simulated') ? ['forward', 'low', 'rolled', 'upside-down'] : []) {
  const { task, side, things, gapOf } = mountTruth(mount);
  for (const source of ['floor', 'scan', 'points']) {
    const decision = await (await open(`simulated/${mount}`, source))(task);
    const obstacle = decision.objects.find(({ role }) => role === 'obstacle');
    const offM =
      obstacle &&
      planarDistance(fromXyz(obstacle.pose.position), things.find(({ name }) => name === task.obstacle).centre);
    console.log(
      `${mount}, ${source}: ${decision.status}, ${decision.side} (true: ${side}); obstacle ${offM?.toFixed(2)} m off; route ${gapOf(decision).toFixed(2)} m from it`,
    );
  }
}

for (const [set, rooms] of parts.includes('rooms') ? Object.entries(ROOMS) : []) {
  const results = [];
  for (const room of rooms.filter((one) => ON_THE_FLOOR[one])) {
    const [decide, { objects }] = [
      await open(`real/rooms/${room}`, 'floor'),
      readJson(shared('real/rooms', room, 'objects.json')),
    ];
    for (const { name, point_m } of objects.filter((one) => ON_THE_FLOOR[room].includes(one.name))) {
      const decision = await decide({ target: name });
      const thing = decision.objects.find(({ role }) => role === 'target');
      const offM = thing && planarDistance(fromXyz(thing.pose.position), point_m);
      results.push(
        thing && { share: offM / Math.hypot(point_m[0], point_m[1]), isInside: offM < thing.position_error },
      );
      console.log(
        `  ${room}: ${name}: ${thing ? `${offM.toFixed(2)} m off, position_error ${thing.position_error.toFixed(2)}` : decision.status}`,
      );
    }
  }
  const placed = results.filter(Boolean);
  const median = quantile(
    placed.map(({ share }) => share),
    0.5,
  );
  console.log(
    `${set}: ${placed.length} of ${results.length} placed; ${(100 * median).toFixed(0)}% of the range off at the median; ${placed.filter(({ isInside }) => isInside).length} inside their position_error`,
  );
}
await oracle.close();
