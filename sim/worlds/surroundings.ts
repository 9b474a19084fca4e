// What a robot on real topics senses in a furnished world, and the map that it has of it.
import { seededRandom } from '../../src/core/geometry/random.ts';
import { toPose, yawPose, type Rigid } from '../../src/core/geometry/rigid.ts';
import type { View } from '../camera-messages.ts';
import { addStereoFaults } from '../../src/evaluation/worlds/depth-noise.ts';
import type { FloorPose } from '../rooms/robot.ts';
import type { Surroundings } from '../ros/robot.ts';
import { headerAt } from '../world.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import { measuredM } from '../../src/evaluation/worlds/camera.ts';
import type { Episode } from './episode.ts';
import { rasterise } from '../../src/evaluation/worlds/rasteriser.ts';
import { shade } from '../../src/evaluation/worlds/shader.ts';

const MAP = { cellM: 0.05, marginM: 0.5 };
/** The points of a body are some 3 cm apart, so each must stop the beams within this distance. */
const SCAN = { beams: 360, pointRadiusM: 0.02 };

/** The x and y of each point that the robot could touch. */
const outlineOf = (bodies: Body[], belowM: number): number[][] =>
  bodies.flatMap(({ columns }) =>
    columns
      .keys()
      .filter((i) => i % 3 === 0 && columns[i + 2] < belowM)
      .map((i) => [columns[i], columns[i + 1]])
      .toArray(),
  );

function mapOf(points: number[][], world: Body[]): object {
  const { cellM, marginM } = MAP;
  const corner = [0, 1].map((axis) => Math.min(...world.map(({ low }) => low[axis])) - marginM);
  const cellsTo = (metres: number, axis: number): number => Math.floor((metres - corner[axis]) / cellM);
  const [width, height] = [0, 1].map((axis) =>
    cellsTo(Math.max(...world.map(({ high }) => high[axis])) + marginM, axis),
  );
  const data = new Int8Array(width * height);
  for (const [x, y] of points) data[cellsTo(y, 1) * width + cellsTo(x, 0)] = 100;
  const origin = toPose(yawPose([corner[0], corner[1], 0], 0));
  return { header: headerAt(0, 'map'), info: { resolution: cellM, width, height, origin }, data };
}

function scanOf(points: number[][], { x, y, yawRad }: FloorPose): Float32Array {
  const { beams, pointRadiusM } = SCAN;
  const beamsPerRad = beams / (2 * Math.PI);
  const ranges = new Float32Array(beams).fill(Infinity);
  for (const point of points) {
    const [dx, dy] = [point[0] - x, point[1] - y];
    const rangeM = Math.sqrt(dx * dx + dy * dy);
    const middle = (Math.atan2(dy, dx) - yawRad) * beamsPerRad;
    const half = Math.min(1, pointRadiusM / rangeM) * beamsPerRad;
    for (let beam = Math.round(middle - half); beam <= Math.round(middle + half); beam++) {
      const index = ((beam % beams) + beams) % beams;
      if (rangeM < ranges[index]) ranges[index] = rangeM;
    }
  }
  return ranges;
}

/**
 * The map was made of `world`, and lacks whatever has been moved or added since. Map and scan show all that is lower
 * than the robot, as those made from a 3D lidar do, since Nav2 would otherwise drive into table tops. The camera sees
 * through `glass`.
 */
export function surroundingsOf(episode: Episode, world: Body[], glass: Body[] = []): Surroundings {
  const { bodies, light, camera, robotHeightM } = episode;
  const mapped = bodies.filter((body) => world.some(({ columns }) => columns === body.columns));
  const opaque = bodies.filter((body) => !glass.includes(body));
  const outline = outlineOf(bodies, robotHeightM);
  const random = seededRandom(1);
  let last: (View & { pose: string }) | undefined;

  function viewFrom(worldFromOptical: Rigid): View {
    const pose = JSON.stringify(worldFromOptical);
    if (last?.pose !== pose) {
      const raster = rasterise(opaque, camera, worldFromOptical);
      last = { pose, color: shade(opaque, raster, light), depthM: raster.depthM.map(measuredM) };
    }
    const depthM = last.depthM.slice();
    addStereoFaults(depthM, camera, random);
    return { color: last.color, depthM };
  }

  return {
    ...episode,
    map: mapOf(outlineOf(mapped, robotHeightM), bodies),
    viewFrom,
    scanFrom: (pose) => scanOf(outline, pose),
  };
}
