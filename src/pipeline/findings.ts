// What `doctor` makes of a survey. Every finding that is not `ok` says how to mend it.
import { isFault } from '../contracts/fault.ts';
import { degrees, radians, rotate, dot, leftOf, level, UP } from '../geometry/rigid.ts';
import { frameName } from '../geometry/tf-buffer.ts';
import { toSeconds } from '../geometry/time.ts';
import { backProject } from '../scene/cloud.ts';
import { fitPlane, heightOver, samplePatches } from '../scene/plane.ts';
import { baseUnderCamera, findSupport } from '../scene/support.ts';
import { doubtAbout } from '../sensing/calibration.ts';
import { decodeCapture } from '../sensing/capture.ts';
import type { DepthGrid, View } from '../sensing/frame.ts';
import type { Stream } from '../sensing/pairing.ts';
import type { Survey } from './survey.ts';

export interface Finding {
  level: 'ok' | 'warning' | 'error';
  check: string;
  text: string;
}

export const finding = (level: Finding['level'], check: string, text: string): Finding => ({ level, check, text });

const LOST_SHARE = 0.1;
const TILT_DEG = { warning: 2.5, error: 6 };
const LOST_FRAMES_FIX =
  'with Fast DDS, start the camera driver with FASTRTPS_DEFAULT_PROFILES_FILE set to config/fastdds.xml, or use compressed topics';

function streamFinding({ streams, topics }: Survey, stream: Stream): Finding {
  const { stampsNs, last } = streams[stream];
  const check = stream === 'color' ? 'colour' : 'depth';
  if (!last)
    return finding(
      'error',
      check,
      `Nothing came on ${topics[stream]}; check that the driver is streaming. If it is: ${LOST_FRAMES_FIX}.`,
    );
  const form = 'format' in last ? last.format || 'compressed' : `${last.width}x${last.height} ${last.encoding}`;
  const gapsS = stampsNs
    .slice(1)
    .map((stampNs, i) => toSeconds(stampNs - stampsNs[i]))
    .filter((gap) => gap > 0)
    .sort((a, b) => a - b);
  if (gapsS.length === 0)
    return finding('warning', check, `${topics[stream]}: ${form}, but only one stamp came; check the driver's rate.`);
  // The shortest common gap is the camera's own period; longer ones hide lost frames.
  const periodS = gapsS[Math.floor(gapsS.length / 10)];
  const lostShare = 1 - gapsS.length / gapsS.reduce((sum, gap) => sum + Math.max(1, Math.round(gap / periodS)), 0);
  const text = `${topics[stream]}: ${form} at ${(gapsS.length / gapsS.reduce((a, b) => a + b)).toFixed(1)} Hz`;
  return lostShare > LOST_SHARE
    ? finding('warning', check, `${text}, with ${Math.round(100 * lostShare)}% of the frames lost; ${LOST_FRAMES_FIX}.`)
    : finding('ok', check, `${text}.`);
}

function registrationFinding({ streams, intake, topics }: Survey): Finding {
  const [color, depth] = [streams.color, streams.depth].map(({ last }) => frameName(last!.header.frame_id));
  if (color === depth) return finding('ok', 'registration', `Depth is in the colour frame, ${color}.`);
  const cause = `Depth is not aligned: it is in ${depth}, colour in ${color}`;
  const fix =
    "switch on the driver's alignment (RealSense: align_depth.enable:=true; Orbbec: depth_registration:=true)";
  if (!intake.info.depth)
    return finding('error', 'registration', `${cause}, and ${topics.depthInfo} is missing; ${fix}.`);
  if (isFault(intake.tf.lookup(color, depth, 0n)))
    return finding('error', 'registration', `${cause}, and TF does not connect them; ${fix}.`);
  return finding('warning', 'registration', `${cause}. sidewise registers it; to save that work, ${fix}.`);
}

function clockFinding({ streams: { color }, newestTfNs, intake, settings }: Survey, live: boolean): Finding {
  const stampNs = color.stampsNs.at(-1)!;
  const clockOf = (ns: bigint): string =>
    `${toSeconds(ns) > 1e9 ? 'wall' : 'simulated'} time (${toSeconds(ns).toFixed(0)} s)`;
  if (stampNs === 0n) return finding('error', 'clocks', 'Images are stamped 0; have the driver stamp each at capture.');
  if (newestTfNs !== undefined && Math.abs(toSeconds(newestTfNs - stampNs)) > 60) {
    return finding(
      'error',
      'clocks',
      `TF is on ${clockOf(newestTfNs)} and the images on ${clockOf(stampNs)}; set use_sim_time alike on every node.`,
    );
  }
  if (intake.mismatch) return finding('error', 'clocks', intake.mismatch.detail);
  const ageS = toSeconds(color.atNs - stampNs);
  if (live && (ageS > settings.input.timeout || ageS < -1)) {
    return finding(
      'error',
      'clocks',
      `Images are on ${clockOf(stampNs)}, ${Math.abs(ageS).toFixed(1)} s from this machine's; synchronise the clocks, or publish /clock.`,
    );
  }
  return finding('ok', 'clocks', `Images${newestTfNs === undefined ? '' : ' and TF'} are on ${clockOf(stampNs)}.`);
}

function tfFinding({ intake: { tf }, settings: { frames, autoBase }, streams }: Survey): Finding {
  if (autoBase) return finding('ok', 'tf', 'Not needed: the base is put under the camera.');
  const optical = frameName(streams.color.last!.header.frame_id);
  const problem = [optical, frames.base, frames.tool]
    .filter(Boolean)
    .map((frame) => tf.lookup(frames.fixed, frame, 0n))
    .find((found) => isFault(found));
  if (!problem) return finding('ok', 'tf', `${tf.ancestors(optical).toReversed().join(' > ')}.`);
  return finding('error', 'tf', `${problem.detail} For a camera with no robot, set frames.base to auto.`);
}

function unitFinding({ depthM }: DepthGrid, maxRangeM: number): Finding {
  const known = depthM.filter((metres) => metres > 0).sort();
  const medianM = known[known.length >> 1];
  const text = `${Math.round((100 * known.length) / depthM.length)}% of the pixels have depth${medianM ? `, with a median of ${medianM.toPrecision(3)} m` : ''}`;
  if (medianM > 0.05 && medianM < 2 * maxRangeM)
    return finding(known.length > 0.2 * depthM.length ? 'ok' : 'warning', 'units', `${text}.`);
  return finding(
    'error',
    'units',
    `${text}; 32FC1 must be in metres, and for 16-bit depth that is not in millimetres set depth.unit.`,
  );
}

function floorFinding(view: View, { settings: { robot, depth } }: Survey): Finding {
  const cloud = backProject(view, depth.max_range);
  const plane = fitPlane(samplePatches(cloud, view), ({ normal }) => normal[2] > Math.cos(radians(45)));
  if (!plane || plane.share < 0.05) {
    const support = findSupport(cloud, view, robot.kind === 'mobile');
    return isFault(support)
      ? finding('error', 'floor', support.detail)
      : finding(
          'warning',
          'floor',
          'No floor or table is in view, so the extrinsics are unchecked; tilt the camera down.',
        );
  }
  const ahead = level(rotate(view.fixedFromOptical, UP));
  const [pitch, roll] = [ahead, leftOf(ahead)].map((axis) => -degrees(Math.asin(dot(plane.normal, axis))));
  const tilt = degrees(Math.acos(Math.min(1, plane.normal[2])));
  const belowM = heightOver(plane, view.fixedFromBase.translation);
  const height = `${Math.abs(belowM).toFixed(2)} m ${belowM < 0 ? 'above' : 'below'} the base`;
  if (tilt > TILT_DEG.warning) {
    const cause =
      Math.abs(pitch) > Math.abs(roll)
        ? `pitch is wrong: it looks ${Math.abs(pitch).toFixed(0)}° further ${pitch > 0 ? 'down' : 'up'} than TF says`
        : `roll is ${Math.abs(roll).toFixed(0)}° wrong`;
    return finding(
      tilt > TILT_DEG.error ? 'error' : 'warning',
      'floor',
      `The ground is ${tilt.toFixed(1)}° off level. The camera's ${cause}; correct its transform.`,
    );
  }
  // A base frame at axle height is usual; one under the floor is not.
  if (robot.kind === 'mobile' && (belowM < -0.04 || belowM > 0.15)) {
    return finding(
      'warning',
      'floor',
      `The ground is level but ${height}; unless that is so, correct the camera's height in TF, or depth.unit.`,
    );
  }
  return finding('ok', 'floor', `Level within ${tilt.toFixed(1)}°, ${height}.`);
}

async function frameFindings(survey: Survey): Promise<Finding[]> {
  const { capture, settings } = survey;
  const decoded = await decodeCapture(capture!, settings.depth.unit);
  if (isFault(decoded)) return [finding('error', 'calibration', decoded.detail)];
  const doubt = capture!.colorInfo && doubtAbout(capture!.colorInfo);
  const fieldDeg = degrees(2 * Math.atan(decoded.camera.width / 2 / decoded.camera.fx));
  const found = [
    finding(doubt ? 'warning' : 'ok', 'calibration', doubt ?? `The field of view is ${fieldDeg.toFixed(0)}° wide.`),
  ];
  if (!capture!.depth) return found;
  found.push(unitFinding(decoded.depth, settings.depth.max_range));
  if (capture!.placement)
    return [...found, floorFinding({ stampNs: capture!.stampNs, ...decoded, ...capture!.placement }, survey)];
  const base = baseUnderCamera(decoded);
  return [
    ...found,
    isFault(base)
      ? finding('error', 'floor', base.detail)
      : finding('ok', 'floor', `The camera is ${base.translation[2].toFixed(2)} m above it.`),
  ];
}

export async function findingsOf(survey: Survey, live: boolean): Promise<Finding[]> {
  const found = (['color', 'depth'] as const)
    .filter((stream) => survey.topics[stream])
    .map((stream) => streamFinding(survey, stream));
  if (found.some(({ level }) => level === 'error')) return found;
  if (survey.topics.depth) found.push(registrationFinding(survey));
  found.push(clockFinding(survey, live), tfFinding(survey));
  found.push(
    ...[...survey.complaints].map((complaint) => finding('warning', 'messages', `${complaint} Check its publisher.`)),
  );
  if (survey.capture) return [...found, ...(await frameFindings(survey))];
  if (found.some(({ level }) => level === 'error')) return found;
  return [
    ...found,
    finding(
      'error',
      'frames',
      survey.dropped?.detail ?? 'No colour frame found its depth; listen for longer with --seconds.',
    ),
  ];
}
