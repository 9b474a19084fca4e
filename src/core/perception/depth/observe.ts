// A depth image as an Observation.
import { isFault, type DepthGrid, type Fault } from '../../contracts/index.ts';
import { once, plus, UP, type PlaneFit } from '../../geometry/index.ts';
import type { SceneOptions, View } from '../frame.ts';
import { emptyObservation, type Observation, type Ranges } from '../observation.ts';
import { pointAt, type Cloud } from '../segment.ts';
import { cellsInBox } from './cells-in-box.ts';
import { backProject } from './cloud.ts';
import { describeSegment } from './describe.ts';
import { fanOf } from './fan.ts';
import { findThings, type DepthScene } from './find-things.ts';
import { splitGround } from './ground.ts';
import { groupCells } from './grouping.ts';
import { measureCells } from './measure.ts';
import { isOfArm } from './own-body.ts';
import { paintSurfaces } from './paint-ground.ts';
import { DepthProbe } from './probe.ts';
import { SURFACE } from './surfaces.ts';
import { DEPTH } from './thresholds.ts';

/** In a function of its own, so that it keeps neither the colour image nor the segments in memory. */
function rangesOf({ stampNs, camera, depth, fixedFromOptical }: View): Ranges {
  return {
    stampNs,
    fixedFromSensor: fixedFromOptical,
    cellCount: depth.depthM.length,
    probe: (slack) => new DepthProbe({ camera, depth, fixedFromOptical }, slack),
  };
}

function clearingTest(probe: DepthProbe, { columns }: DepthGrid, surfaces: Uint8Array): Observation['clears'] {
  const around = [0, -1, 1, -columns, columns];
  const isGround = (offset: number): boolean => surfaces[probe.cell + offset] === SURFACE.ground;
  return (point, rangeM, mayBeNoise) => {
    if (probe.test(point) === 'empty') return true;
    // A flying pixel lies along an edge, so a neighbouring cell would keep it for good.
    if (mayBeNoise && probe.seesPast) return true;
    // Behind a low point the ground is too near to tell by depth.
    return probe.cell >= 0 && probe.rangeM < DEPTH.clearingRangeShare * rangeM && around.every(isGround);
  };
}

/** Only the point's own cell counts, since one beside a hole or the border would never have ground all round it. */
function groundTest(view: View, surfaces: Uint8Array): Observation['showsGroundAt'] {
  const probe = new DepthProbe(view, {}, 0);
  return (point, maxRangeM) => surfaces[probe.locate(point)] === SURFACE.ground && probe.rangeM < maxRangeM;
}

/** Also beyond depth.max_range, since the picture goes on there. */
function groundPixelsOf(cloud: Cloud, view: View, support: PlaneFit, options: SceneOptions): Uint8Array {
  const { raised, sunken } = splitGround(cloud, view, support, options);
  const ground = new Uint8Array(view.depth.depthM.map((metres) => Number(metres > 0)));
  for (const cells of [raised, sunken]) for (const cell of cells) ground[cell] = 0;
  return ground;
}

export function observeDepth(view: View, found: DepthScene, options: SceneOptions): Observation {
  const { support, segments, surfaces, occupied, blindRadiusM, armVoxels } = found;
  const probe = new DepthProbe(view);
  const cloud = once(() => backProject(view, Infinity));
  const groundPixels = once(() => groundPixelsOf(cloud(), view, support, options));
  const measurable = once(() => ({
    ...found,
    view,
    cloud: backProject(view, options.depth.max_range),
    ground: groundPixels(),
  }));
  return {
    ...emptyObservation(view.stampNs, view.fixedFromOptical, view.fixedFromBase),
    ranges: rangesOf(view),
    support,
    segments,
    cloud,
    connect: (cells, minCells) => groupCells(cloud(), view, cells, minCells),
    describe: (group, points, indices) => describeSegment(group, points, view, support, indices),
    occupied,
    clears: clearingTest(probe, view.depth, surfaces),
    showsGroundAt: groundTest(view, surfaces),
    seesTopOf: (point) => probe.locate(plus(point, UP, DEPTH.aboveTopM)) >= 0,
    paintGround: (ground) => paintSurfaces(ground, view, found),
    fan: () => fanOf(view),
    blindRadiusM,
    isOfArm: (samples) => isOfArm(samples, armVoxels),
    showsNewThings: true,
    measure: ({ box, cells }, others) =>
      measureCells(cells ?? cellsInBox(box, others, measurable()), box, measurable()),
    groundPixels,
    wallPoints: once(() =>
      [...surfaces.keys()].filter((cell) => surfaces[cell] === SURFACE.wall).map((cell) => pointAt(cloud(), cell)),
    ),
  };
}

/** What a depth image shows. */
export function perceive(view: View, options: SceneOptions): Observation | Fault {
  const found = findThings(view, options);
  return isFault(found) ? found : observeDepth(view, found, options);
}
