// Writes the engine's state as messages.
import { isFault, opposite } from '../contracts/index.ts';
import type { Decision, PassingSide, SideReason, Task, TrackedObject, TrackedObjects } from '../contracts/index.ts';
import { compose, IDENTITY, invert, nsToStamp, rotate, toPose, toSeconds, toXyz, yawPose } from '../geometry/index.ts';
import type { Rigid } from '../geometry/index.ts';
import type { Beliefs } from '../grounding/index.ts';
import type { StandingRule } from '../language/index.ts';
import type { RobotState } from '../options.ts';
import { nameOfSide } from '../planning/index.ts';
import type { Blocked, KeepoutZone, Route, SideConstraint } from '../planning/index.ts';
import type { SideAnswer } from '../prompts/index.ts';
import { boxAt, errorAt, type Track } from '../tracking/index.ts';
import type { EngineContext } from './context.ts';
import { idOf, type GroundingFailure, type Things } from './thing.ts';

/** The result of one step, in the fixed frame. `decisionMessage` converts it to the base frame. */
export interface Outcome {
  result: Route | Blocked;
  /** Why the robot moves: for its task, to look for a thing that is not found, to see what is out of view, or to test its lidar. */
  purpose?: 'task' | 'look' | 'glance' | 'test-lidar';
  /** The goal is not where the task ends. */
  goesOn?: boolean;
  /** The task asks for a turn on the spot. */
  isTurn?: boolean;
  /** The goal keeps a standoff behind the target, which may move on. */
  isFollowing?: boolean;
  /** Of words with two readings, the one that this is about. */
  task?: Task;
  things?: Things;
  /** Why a role has neither a track nor a bearing. */
  failure?: GroundingFailure;
  beliefs?: Beliefs;
  reason?: SideReason;
  constraint?: SideConstraint;
  keepout?: KeepoutZone;
  depthSide?: PassingSide;
  answer?: SideAnswer;
  rule?: StandingRule;
}

/** The step that is being carried out, from 1, and each step in words. */
export interface Progress {
  step: number;
  texts: string[];
}

/** All that a message is made from. */
type Report = Outcome & { context: EngineContext; stampNs: bigint; progress?: Progress };

function roleOf(id: number, { things = new Map(), failure }: Outcome): TrackedObject['role'] {
  const [role] = [...things].find(([, thing]) => idOf(thing) === id) ?? [];
  return role ?? (failure?.candidates?.includes(id) ? 'candidate' : '');
}

/** A track as it is predicted for that time, with no label or role. */
export function objectAt(track: Track, stampNs: bigint, frameFromFixed: Rigid): TrackedObject {
  const { centre, size, yawRad } = boxAt(track, stampNs);
  return {
    id: track.id,
    label: '',
    role: '',
    pose: toPose(compose(frameFromFixed, yawPose(centre, yawRad))),
    size: toXyz(size),
    velocity: toXyz(rotate(frameFromFixed, track.velocity)),
    position_error: errorAt(track, stampNs),
    last_seen: nsToStamp(track.lastSeenNs),
    trajectory: [],
    trajectory_age: [],
    label_confidence: 0,
  };
}

function objectOf(track: Track, report: Report, frameFromFixed: Rigid): TrackedObject {
  const { label, confidence } = report.context.labels.bestLabelOf(track.id) ?? { label: '', confidence: 0 };
  const role = roleOf(track.id, report);
  return { ...objectAt(track, report.stampNs, frameFromFixed), label, role, label_confidence: confidence };
}

export function objectsMessage(report: Report): TrackedObjects {
  const { context, stampNs } = report;
  const isPublished = ({ id, isConfirmed }: Track): boolean =>
    isConfirmed || context.labels.labelOf(id) !== '' || roleOf(id, report) !== '';
  return {
    header: { stamp: nsToStamp(stampNs), frame_id: context.options.frames.fixed },
    objects: (context.memory.world?.tracks ?? []).filter(isPublished).map((track) => ({
      ...objectOf(track, report, IDENTITY),
      trajectory: track.trajectory.map(({ centre }) => toXyz(centre)),
      trajectory_age: track.trajectory.map((point) => toSeconds(stampNs - point.stampNs)),
    })),
  };
}

function explain(report: Report): string {
  const { result, purpose, constraint, reason, answer, depthSide, things, context } = report;
  if (isFault(result)) return result.detail;
  if (purpose === 'test-lidar')
    return 'The lidar has measured nothing ahead, so the robot turns on the spot to test it.';
  if (purpose === 'look') return 'A thing of the task is not found yet, so the robot moves to look for it.';
  if (purpose === 'glance')
    return 'The task needs something that is out of view, so the robot turns on the spot to see it.';
  if (result.isReached) return 'The goal is reached.';
  if (report.isFollowing) return 'The robot follows the target, and holds still while that is near.';
  if (report.isTurn) return 'Turn on the spot to the heading of the goal.';
  const side = constraint?.side;
  if (result.isVetoed) return `The ${opposite(side!)} side has no room, so the route takes the ${side}.`;
  const wayAround = result.waypoints.length > 0 ? 'Follow the waypoints to the goal' : 'The straight way is clear';
  const way = result.goesOver ? 'Go over what is in the way' : wayAround;
  const { failure } = context.scheduler;
  if (failure) return `${way}; the side comes from depth alone. ${failure.detail}`;
  if (!answer?.modelSide || answer.modelSide === side) return `${way}.`;
  if (reason === 'depth' && depthSide) return `${way}; depth overrules the model's side.`;
  const isInLine =
    !depthSide && things?.get('target')?.state === 'tracked' && context.options.side.source === 'checked';
  if (isInLine) return `${way}; the target is nearly in line with the obstacle, so the model's side is not used.`;
  return `${way}.`;
}

const endsShortOfTarget = ({ things }: Outcome): boolean => things?.get('target')?.state === 'bearing';

/** What else a user should know of a goal. */
function remarksOn(route: Route, report: Report): (string | false | undefined)[] {
  const { rule, constraint, context } = report;
  return [
    rule &&
      constraint?.side &&
      `The side ${rule.side === constraint.side ? 'follows' : 'goes against'} the rule "${rule.text}".`,
    route.crossesUnseen && 'Part of the route has not been seen yet.',
    endsShortOfTarget(report) && 'The target has no depth, so the route ends just past the obstacle.',
    context.memory.world?.observation.caveat,
  ];
}

function detailOf(report: Report): string {
  const { world } = report.context.memory;
  const remarks = isFault(report.result) ? [] : remarksOn(report.result, report);
  const noRobot = world && !world.frame.body && 'There is no robot, so the base is on the surface below the camera.';
  const { step = 0, texts = [] } = report.progress ?? {};
  const whichStep = texts.length > 1 && `Step ${step} of ${texts.length}, "${texts[step - 1]}":`;
  return [whichStep, explain(report), ...remarks, noRobot].filter(Boolean).join(' ');
}

/** Without the robot's pose, nothing can be given in the base frame. */
export function decisionMessage(task: Task, report: Report, robot?: RobotState): Decision {
  const { result, constraint, answer, context, stampNs } = report;
  const { options, memory } = context;
  const planned = isFault(result) ? undefined : result;
  const stamp = nsToStamp(stampNs);
  const baseFromFixed = invert(robot?.fixedFromBase ?? IDENTITY);
  const fixedFromMap = robot?.fixedFrom.get(options.frames.map);
  const routeHeader = { stamp, frame_id: fixedFromMap ? options.frames.map : options.frames.fixed };
  const routeFromFixed = invert(fixedFromMap ?? IDENTITY);
  const route = planned ? [...planned.waypoints, planned.goal] : [];
  const poses = route.map((pose) => ({ header: routeHeader, pose: toPose(compose(routeFromFixed, pose)) }));
  const side = constraint ? nameOfSide(constraint) : 'none';
  const { step = 0, texts = [] } = report.progress ?? {};

  return {
    header: { stamp, frame_id: options.frames.base },
    task,
    status: isFault(result) ? result.status : result.isReached ? 'reached' : 'ok',
    detail: detailOf(report),
    side,
    side_direction: toXyz(rotate(baseFromFixed, (robot && constraint?.direction) ?? [0, 0, 0])),
    image_side: answer?.imageSide ?? '',
    model_side: answer?.modelSide ?? '',
    geometry_side: (robot && report.depthSide) ?? '',
    model: options.model.name,
    confidence: answer?.confidence ?? NaN,
    asked_at: nsToStamp(answer?.askedAtNs ?? 0n),
    goal: toPose(planned ? compose(baseFromFixed, planned.goal) : IDENTITY),
    vias: (planned?.waypoints ?? []).map((waypoint) => toPose(compose(baseFromFixed, waypoint))),
    clearance: planned?.clearanceM ?? NaN,
    objects: (memory.world?.tracks ?? [])
      .filter(({ id }) => robot && roleOf(id, report) !== '')
      .map((track) => objectOf(track, report, baseFromFixed)),
    route: { header: routeHeader, poses },
    side_reason: (constraint && report.reason) ?? '',
    is_final: !isFault(result) && report.purpose === 'task' && !report.goesOn && !endsShortOfTarget(report),
    step,
    step_count: texts.length,
    steps: texts.filter(Boolean),
  };
}

/** A copy of the decision with no goal or route, and with the given status and detail. */
export function withdrawn(decision: Decision, { status, detail }: Pick<Decision, 'status' | 'detail'>): Decision {
  const route = { ...decision.route, poses: [] };
  return { ...decision, status, detail, goal: toPose(IDENTITY), vias: [], clearance: NaN, route, is_final: false };
}
