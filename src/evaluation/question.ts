// A question with a known answer, and the geometry that both the truth and the engine's answer are read from.
import type { Profile } from '../core/contracts/index.ts';
import { dot, heading, leftOf, level, minus, type Vec3 } from '../core/geometry/index.ts';
import type { Style } from '../core/prompts/index.ts';
import type { TrueScene } from './dataset.ts';

export type Viewpoint = 'base' | 'gripper' | 'across';

export type Subject =
  | { kind: 'picture'; axis: 0 | 1; a: string; b: string }
  | { kind: 'nearer' | 'taller' | 'apart'; a: string; b: string }
  | { kind: 'range' | 'range level' | 'hidden'; a: string }
  /** With `asked`, the engine's answer is the model's own side, from that kind of question. */
  | { kind: 'side'; from: Viewpoint; a: string; b: string; asked?: Profile['sideQuestion'] }
  /** `a` is put on that side of `b`, and then compared with `c`. */
  | { kind: 'moved'; side: 'left' | 'right'; a: string; b: string; c: string }
  | { kind: 'later'; a: string; b: string };

/** Each kind of question, with its level in the report. */
export const MEASURES = {
  direction: 1,
  'distance level': 1,
  distance: 1,
  occlusion: 1,
  'relative size': 1,
  'in the picture': 2,
  'from the base': 2,
  /** Asked only on request: without the camera's pose it has no answer. */
  'from the base, pose untold': 2,
  /** These three are asked only on request, and only through the engine. */
  'own side, parts': 2,
  'own side, left-right': 2,
  'own side, from-base': 2,
  'from the gripper': 2,
  'from across': 2,
  'after a move': 3,
  'in 1 s': 3,
  'in 1 s, with memory': 3,
  /** These three are asked only on request. The wrong memory is that of another scene. */
  'motion, no memory': 3,
  'motion, with memory': 3,
  'motion, wrong memory': 3,
  /** Asked only to count contradictions. */
  order: 0,
} as const;

export type Measure = keyof typeof MEASURES;

/** Whose memory block goes with a question: that of its own scene, or of another. The other kinds get none. */
export const MEMORY_GIVEN: Partial<Record<Measure, 'own' | 'other'>> = {
  'in 1 s, with memory': 'own',
  'motion, with memory': 'own',
  'motion, wrong memory': 'other',
};

export const readsMemory = (measure: Measure): boolean => MEMORY_GIVEN[measure] === 'own';

export interface EvalQuestion {
  measure: Measure;
  subject: Subject;
  text: string;
  /** The allowed answers; absent if the answer is in metres. */
  words?: string[];
  truth: string | number;
  /** Questions about one relation, in different frames, share this. */
  relation?: string;
  /** A variant of an earlier question. It goes only to the model, not to the engine. */
  variant?: { of: EvalQuestion; control?: 'swapped' | 'mirrored' | 'no picture'; style?: Style };
}

export const LEVELS = { words: ['near', 'medium', 'far'], endsM: [1, 2.5] };
export const PICTURE_WORDS = [
  ['left', 'right'],
  ['above', 'below'],
];

export const namesIn = (subject: Subject): string[] => [
  subject.a,
  ...('b' in subject ? [subject.b] : []),
  ...('c' in subject ? [subject.c] : []),
];

export const levelOf = (rangeM: number): string => LEVELS.words[LEVELS.endsM.filter((endM) => rangeM > endM).length];

/** The robot looks at the second thing. The gripper points its own way, and the person faces the robot. */
export function facingOf(from: Viewpoint, b: Vec3, { gripperYawRad }: TrueScene): Vec3 {
  return { base: level(b), gripper: heading(gripperYawRad), across: level(minus([0, 0, 0], b)) }[from];
}

export const leftwardM = (from: Viewpoint, a: Vec3, b: Vec3, scene: TrueScene): number =>
  dot(minus(a, b), leftOf(facingOf(from, b, scene)));

export const isForEngineOnly = ({ subject }: EvalQuestion): boolean => 'asked' in subject;
