// The published messages, field for field as in msg/, so that one object serves ROS and --json.

export interface Time {
  sec: number;
  nanosec: number;
}

export interface Header {
  stamp: Time;
  frame_id: string;
}

export interface Xyz {
  x: number;
  y: number;
  z: number;
}

export interface Pose {
  position: Xyz;
  orientation: Xyz & { w: number };
}

export interface PoseStamped {
  header: Header;
  pose: Pose;
}

export interface Task {
  id: string;
  target: string;
  obstacle: string;
  side: string;
  viewpoint: string;
  avoid: string;
  hint: string;
  standoff: number;
  destination: PoseStamped;
  instruction: string;
}

export type Role = 'obstacle' | 'target' | 'avoid';

export interface TrackedObject {
  id: number;
  label: string;
  role: Role | 'candidate' | '';
  pose: Pose;
  size: Xyz;
  velocity: Xyz;
  position_error: number;
  last_seen: Time;
  trajectory: Xyz[];
  trajectory_age: number[];
  label_confidence: number;
}

export interface TrackedObjects {
  header: Header;
  objects: TrackedObject[];
}

export type Status =
  | 'ok'
  | 'reached'
  | 'idle'
  | 'thinking'
  | 'not_found'
  | 'ambiguous'
  | 'blocked'
  | 'no_depth'
  | 'no_input'
  | 'stale_input'
  | 'bad_calibration'
  | 'no_transform'
  | 'model_unavailable'
  | 'bad_answer'
  | 'bad_task'
  | 'preempted'
  | 'cancelled'
  | 'timeout'
  | 'paused';

export type PassingSide = 'left' | 'right';
export const opposite = (side: PassingSide): PassingSide => (side === 'left' ? 'right' : 'left');
export type Side = PassingSide | 'front' | 'behind' | 'above' | 'none';
export type SideReason = 'task' | 'hint' | 'avoid' | 'rule' | 'model' | 'depth' | 'room';

export interface Decision {
  header: Header;
  task: Task;
  status: Status;
  detail: string;
  side: Side;
  side_direction: Xyz;
  image_side: string;
  model_side: string;
  geometry_side: string;
  model: string;
  confidence: number;
  asked_at: Time;
  goal: Pose;
  vias: Pose[];
  clearance: number;
  objects: TrackedObject[];
  route: { header: Header; poses: PoseStamped[] };
  side_reason: SideReason | '';
  is_final: boolean;
  step: number;
  step_count: number;
  steps: string[];
}

/** The response of srv/Ask.srv. */
export interface SceneAnswer {
  header: Header;
  status: Status;
  answer: string;
  side: Side;
  distance: number;
  objects: TrackedObject[];
  model_side: string;
  geometry_side: string;
}
