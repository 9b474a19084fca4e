// Writes the engine's state as messages.
import { isFault } from '../contracts/fault.ts';
import type { Decision, Task, TrackedObject, TrackedObjects } from '../contracts/messages.ts';
import { compose, IDENTITY, invert, rotate, toPose, toXyz, yawPose, type Rigid } from '../geometry/rigid.ts';
import { nsToStamp, toSeconds } from '../geometry/time.ts';
import { boxAt, errorAt, type Track } from '../tracking/track.ts';
import type { RobotState } from '../options.ts';
import type { EngineContext, Outcome } from './context.ts';

const AUTO_BASE = 'There is no robot, so the base is on the surface below the camera.';

const SHORT_OF_TARGET = 'The target has no depth, so the route ends just past the obstacle.';
const BY_FLOOR = 'There is no depth, so only the named things are avoided.';

function roleOf(id: number, { cast, candidates }: Outcome): TrackedObject['role'] {
  return [...(cast ?? [])].find(([, played]) => played === id)?.[0] ?? (candidates?.includes(id) ? 'candidate' : '');
}

function objectOf(
  track: Track,
  outcome: Outcome,
  { names }: EngineContext,
  stampNs: bigint,
  frameFromFixed: Rigid,
): TrackedObject {
  const { centre, size, yawRad } = boxAt(track, stampNs);
  return {
    id: track.id,
    label: names.labelOf(track.id),
    role: roleOf(track.id, outcome),
    pose: toPose(compose(frameFromFixed, yawPose(centre, yawRad))),
    size: toXyz(size),
    velocity: toXyz(rotate(frameFromFixed, track.velocity)),
    position_error: errorAt(track, stampNs),
    last_seen: nsToStamp(track.lastSeenNs),
    trajectory: [],
    trajectory_age: [],
  };
}

export function objectsMessage(outcome: Outcome, faculties: EngineContext, stampNs: bigint): TrackedObjects {
  const { scene } = faculties.memory;

  return {
    header: { stamp: nsToStamp(stampNs), frame_id: faculties.options.frames.fixed },
    objects: (scene?.tracks ?? []).map((track) => ({
      ...objectOf(track, outcome, faculties, stampNs, IDENTITY),
      trajectory: track.trajectory.map(({ centre }) => toXyz(centre)),
      trajectory_age: track.trajectory.map((point) => toSeconds(stampNs - point.stampNs)),
    })),
  };
}

function detailOf(
  { result, side, opinion, geometrySide, cast }: Outcome,
  { scheduler, options }: EngineContext,
): string {
  if (isFault(result)) return result.detail;
  if (result.reached) return 'The goal is reached.';
  if (result.vetoed)
    return `The ${side?.name === 'left' ? 'right' : 'left'} side has no room, so the route takes the ${side?.name}.`;
  const way = result.over
    ? 'Go over what is in the way'
    : result.vias.length > 0
      ? 'Follow the vias to the goal'
      : 'The straight way is clear';
  if (scheduler.failure) return `${way}; the side is by depth alone. ${scheduler.failure.detail}`;
  if (!opinion?.modelSide || opinion.modelSide === side?.name) return `${way}.`;
  if (geometrySide === side?.name) return `${way}; depth overrules the model's side.`;
  return !geometrySide && cast?.has('target') && options.side.source === 'checked'
    ? `${way}; the target is nearly in line with the obstacle, so the model's side does not decide.`
    : `${way}.`;
}

export function decisionMessage(task: Task, outcome: Outcome, where: RobotState, faculties: EngineContext): Decision {
  const { options, memory } = faculties;
  const { result, side, opinion } = outcome;
  const progress = isFault(result) ? undefined : result;
  const stamp = nsToStamp(where.stampNs);
  const baseFromFixed = invert(where.fixedFromBase);
  const fixedFromMap = where.fixedFrom.get(options.frames.map);
  const routeHeader = { stamp, frame_id: fixedFromMap ? options.frames.map : options.frames.fixed };
  const routeFromFixed = invert(fixedFromMap ?? IDENTITY);
  const noRobot = memory.scene !== undefined && memory.scene.frame.body === undefined;

  return {
    header: { stamp, frame_id: options.frames.base },
    task,
    status: isFault(result) ? result.status : result.reached ? 'reached' : 'ok',
    detail: [
      detailOf(outcome, faculties),
      outcome.shortOfTarget && SHORT_OF_TARGET,
      progress && memory.scene?.assumed && BY_FLOOR,
      noRobot && AUTO_BASE,
    ]
      .filter(Boolean)
      .join(' '),
    side: side?.name ?? 'none',
    side_direction: toXyz(rotate(baseFromFixed, side?.direction ?? [0, 0, 0])),
    image_side: opinion?.imageSide ?? '',
    model_side: opinion?.modelSide ?? '',
    geometry_side: outcome.geometrySide ?? '',
    model: options.model.name,
    confidence: opinion?.confidence ?? NaN,
    asked_at: nsToStamp(opinion?.askedAtNs ?? 0n),
    goal: toPose(progress ? compose(baseFromFixed, progress.goal) : IDENTITY),
    vias: (progress?.vias ?? []).map((via) => toPose(compose(baseFromFixed, via))),
    clearance: progress?.clearanceM ?? NaN,
    objects: (memory.scene?.tracks ?? [])
      .filter(({ id }) => roleOf(id, outcome) !== '')
      .map((track) => objectOf(track, outcome, faculties, where.stampNs, baseFromFixed)),
    route: {
      header: routeHeader,
      poses: (progress ? [...progress.vias, progress.goal] : []).map((pose) => ({
        header: routeHeader,
        pose: toPose(compose(routeFromFixed, pose)),
      })),
    },
  };
}

/** The same decision with no goal, and why. */
export function withdrawn(decision: Decision, { status, detail }: Pick<Decision, 'status' | 'detail'>): Decision {
  return {
    ...decision,
    status,
    detail,
    goal: toPose(IDENTITY),
    vias: [],
    clearance: NaN,
    route: { ...decision.route, poses: [] },
  };
}
