// Turns a survey of the inputs into the findings that `doctor` prints.
import { isFault } from '../core/contracts/index.ts';
import { degrees, frameName, toSeconds } from '../core/geometry/index.ts';
import { backProject, baseUnderCamera, findSupport, samplePatches } from '../core/perception/depth/index.ts';
import type { Capture, Decoded } from '../io/sensors/capture.ts';
import { depthOfCloud } from '../io/sensors/cloud-depth.ts';
import type { DepthSummary } from '../io/sensors/depth.ts';
import { beamsOf } from '../io/sensors/lidar.ts';
import { opticalPoseProblem } from '../io/sensors/optical-frame.ts';
import type { Stream } from '../io/sensors/pairing.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';
import { detectorFindings } from './detector.ts';
import { mountDisagreement } from './lidar-mount.ts';
import type { Survey } from './survey.ts';

const MAX_LOST_SHARE = 0.1;
const LOST_FRAMES_FIX =
  'with Fast DDS, start the camera driver with FASTRTPS_DEFAULT_PROFILES_FILE set to sidewise’s config/fastdds.xml, or use compressed topics';

const clockError = (text: string): Finding => finding('error', 'clocks', text);
const floorError = (text: string): Finding => finding('error', 'floor', text);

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
  // The shortest common gap is the camera's own period; a longer gap means lost frames.
  const periodS = gapsS[Math.floor(gapsS.length / 10)];
  const lostShare = 1 - gapsS.length / gapsS.reduce((sum, gap) => sum + Math.max(1, Math.round(gap / periodS)), 0);
  const text = `${topics[stream]}: ${form} at ${(gapsS.length / gapsS.reduce((a, b) => a + b)).toFixed(1)} Hz`;
  return lostShare > MAX_LOST_SHARE
    ? finding('warning', check, `${text}, with ${Math.round(100 * lostShare)}% of the frames lost; ${LOST_FRAMES_FIX}.`)
    : finding('ok', check, `${text}.`);
}

function registrationFinding({ streams, intake, topics, settings }: Survey): Finding {
  const [named, depth] = [streams.color, streams.depth].map(({ last }) => frameName(last!.header.frame_id));
  const color = settings.frames.camera || named;
  if (depth === named || depth === color)
    return finding('ok', 'registration', `Depth is in the colour frame, ${color}.`);
  const cause = `Depth is not aligned: it is in ${depth}, colour in ${color}`;
  const fix =
    "switch on the driver's alignment (RealSense: align_depth.enable:=true; Orbbec: depth_registration:=true)";
  if (!intake.info.depth)
    return finding('error', 'registration', `${cause}, and ${topics.depthInfo} is missing; ${fix}.`);
  if (isFault(intake.tf.lookup(color, depth, 0n)))
    return finding('error', 'registration', `${cause}, and TF does not connect them; ${fix}.`);
  return finding('ok', 'registration', `Depth is in ${depth}, and sidewise registers it to ${color}.`);
}

function clockFinding({ streams: { color }, newestTfNs, intake, settings }: Survey, live: boolean): Finding {
  const stampNs = color.stampsNs.at(-1)!;
  const clockOf = (ns: bigint): string =>
    `${toSeconds(ns) > 1e9 ? 'wall' : 'simulated'} time (${toSeconds(ns).toFixed(0)} s)`;
  if (stampNs === 0n) return clockError('Images are stamped 0; have the driver stamp each at capture.');
  if (newestTfNs !== undefined && Math.abs(toSeconds(newestTfNs - stampNs)) > 60)
    return clockError(
      `TF is on ${clockOf(newestTfNs)} and the images on ${clockOf(stampNs)}; set use_sim_time to the same value on every node.`,
    );
  if (intake.mismatch) return clockError(intake.mismatch.detail);
  const ageS = toSeconds(color.atNs - stampNs);
  if (live && (ageS > settings.input.timeout || ageS < -1))
    return clockError(
      `Images are on ${clockOf(stampNs)}, ${Math.abs(ageS).toFixed(1)} s from this machine's; synchronise the clocks, or publish /clock.`,
    );
  return finding('ok', 'clocks', `Images${newestTfNs === undefined ? '' : ' and TF'} are on ${clockOf(stampNs)}.`);
}

function tfFinding({ intake: { tf }, settings: { frames, autoBase }, streams }: Survey): Finding {
  if (autoBase) return finding('ok', 'tf', 'Not needed: the base is put under the camera.');
  const optical = frames.camera || frameName(streams.color.last!.header.frame_id);
  const problem = [optical, frames.base, frames.tool]
    .filter(Boolean)
    .map((frame) => tf.lookup(frames.fixed, frame, 0n))
    .find((found) => isFault(found));
  const chainTo = (frame: string): string => tf.ancestors(frame).toReversed().join(' > ');
  const shown = tf.ancestors(optical).includes(frames.base) ? [optical] : [optical, frames.base];
  if (!problem) return finding('ok', 'tf', `${shown.map(chainTo).join('; ')}.`);
  return finding('error', 'tf', `${problem.detail} For a camera with no robot, set frames.base to auto.`);
}

function coverageFinding({ knownShare, medianM }: DepthSummary): Finding {
  if (knownShare === 0)
    return finding('error', 'units', 'No pixel has depth; check the sensor, and that nothing covers it.');
  const text = `${Math.round(100 * knownShare)}% of the pixels have depth, with a median of ${medianM.toPrecision(3)} m`;
  return knownShare > 0.2
    ? finding('ok', 'units', `${text}.`)
    : finding('warning', 'units', `${text}; check the sensor's range, and the light.`);
}

/** For a frame in which the checks found no ground to measure. */
function missingFloorFinding({ stampNs, placement }: Capture, decoded: Decoded, { settings }: Survey): Finding {
  if (!placement) {
    const base = baseUnderCamera(decoded);
    return isFault(base)
      ? floorError(base.detail)
      : finding('ok', 'floor', `The camera is ${base.translation[2].toFixed(2)} m above it.`);
  }
  const view = { stampNs, ...decoded, ...placement };
  const patches = samplePatches(backProject(view, settings.depth.max_range), view);
  const support = findSupport(patches, view, settings.robot.kind === 'mobile', settings.robot.max_slope);
  if (isFault(support)) return floorError(support.detail);
  return finding(
    'warning',
    'floor',
    'No floor or table is in view, so the extrinsics are unchecked; tilt the camera down.',
  );
}

function assumedFloorFinding({ placement }: Capture): Finding {
  if (!placement)
    return floorError(
      'depth.source floor needs the camera’s height and tilt; give its pose in TF, and set frames.base.',
    );
  const heightM = placement.fixedFromOptical.translation[2] - placement.fixedFromBase.translation[2];
  const notOptical = opticalPoseProblem(placement.fixedFromOptical);
  if (notOptical) return floorError(notOptical.detail);
  return finding('ok', 'floor', `Unchecked without depth; by TF, the camera is ${heightM.toFixed(2)} m above it.`);
}

/** For a scan or a cloud in which the checks find nothing wrong. */
function lidarFinding({ lidar, placement }: Capture, { camera }: Decoded, { topics, lidarStampsNs }: Survey): Finding {
  const { message, fixedFromSensor, fixedFromBase } = lidar!;
  const beams = beamsOf(lidar!);
  const seconds = toSeconds(lidarStampsNs.at(-1)! - lidarStampsNs[0]);
  const rate = seconds > 0 ? ` at ${((lidarStampsNs.length - 1) / seconds).toFixed(1)} Hz` : '';
  const text = `${topics.scan ?? topics.points}: ${beams.hits.length / 3} points${rate}`;
  if (!('ranges' in message)) {
    const isImage = !topics.depth && depthOfCloud(beams, { camera, fixedFromOptical: placement!.fixedFromOptical });
    return finding('ok', 'lidar', `${text}, used as ${isImage ? 'a depth image' : 'the sweep of a 3D lidar'}.`);
  }
  const heightM = fixedFromSensor.translation[2] - fixedFromBase.translation[2];
  return finding(
    'ok',
    'lidar',
    `${text}. It sees only what crosses its plane, ${heightM.toFixed(2)} m above the base.`,
  );
}

function frameFindings({ capture, decoded, floor }: NonNullable<Survey['frame']>, survey: Survey): Finding[] {
  if (isFault(decoded))
    return [finding('error', decoded.status === 'bad_calibration' ? 'calibration' : 'frames', decoded.detail)];
  const fieldDeg = degrees(2 * Math.atan(decoded.camera.width / 2 / decoded.camera.fx));
  const calibration = finding('ok', 'calibration', `The field of view is ${fieldDeg.toFixed(0)}° wide.`);
  const disagreement =
    capture.lidar && capture.depth && mountDisagreement(capture.lidar, { ...decoded, ...capture.placement! });
  const lidar = capture.lidar ? [disagreement ?? lidarFinding(capture, decoded, survey)] : [];
  if (capture.lidar && !capture.depth) return [calibration, ...lidar, floor ?? assumedFloorFinding(capture)];
  if (survey.settings.depth.source === 'floor' || (!capture.depth && capture.placement))
    return [calibration, assumedFloorFinding(capture)];
  if (!decoded.summary) return [calibration];
  if (floor?.check === 'units') return [calibration, floor];
  return [
    calibration,
    coverageFinding(decoded.summary),
    ...lidar,
    floor ?? missingFloorFinding(capture, decoded, survey),
  ];
}

/** A contradiction replaces its check's `ok`. Findings that differ only in their numbers are reported once. */
function withContradictions(found: Finding[], contradictions: Finding[]): Finding[] {
  const merged = found.flatMap((one) => {
    const same = contradictions.filter(({ check }) => check === one.check);
    return one.level === 'ok' && same.length > 0 ? same : [one, ...same];
  });
  const kinds = Map.groupBy(
    [...merged, ...contradictions],
    ({ check, text }) => check + text.replace(/\b\d[\d.]*/g, ''),
  );
  return [...kinds.values()].map(([first]) => first);
}

export function findingsOf(survey: Survey, live: boolean): Finding[] {
  const found = (['color', 'depth'] as const)
    .filter((stream) => survey.topics[stream])
    .map((stream) => streamFinding(survey, stream));
  const hasError = (): boolean => found.some(({ level }) => level === 'error');
  if (hasError()) return found;
  if (survey.topics.depth) found.push(registrationFinding(survey));
  found.push(clockFinding(survey, live), tfFinding(survey));
  found.push(
    ...[...survey.warnings].map((warning) => finding('warning', 'messages', `${warning} Check its publisher.`)),
  );
  const unpaired =
    survey.dropped?.detail ?? 'No colour image had a matching depth image; listen for longer with --seconds.';
  if (survey.frame) found.push(...frameFindings(survey.frame, survey));
  else if (!hasError()) found.push(finding('error', 'frames', unpaired));
  found.push(...detectorFindings(survey));
  return withContradictions(found, survey.contradictions);
}
