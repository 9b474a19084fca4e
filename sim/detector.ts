// Another node's detector, in its own messages.
import type { Header, PixelBox } from '../src/core/contracts/index.ts';
import { IDENTITY, toPose } from '../src/core/geometry/rigid.ts';
import type { Detection2DArray } from '../src/io/sensors/detections.ts';
import type { Shot } from './world.ts';

export interface Detected {
  box: PixelBox;
  /** Each class id with its score. */
  classes: Record<string, number>;
}

interface Habits {
  /** It takes one image of so many, and answers so many images later. */
  every?: number;
  lateBy?: number;
  /** Without it, each thing in view has the last word of its name as its class. */
  detect?: (shot: Shot) => Detected[];
}

const NO_POSE = { pose: toPose(IDENTITY), covariance: Array<number>(36).fill(0) };

export const detectionsMessage = (header: Header, found: Detected[]): Detection2DArray => ({
  header,
  detections: found.map(({ box: [x0, y0, x1, y1], classes }) => ({
    header,
    id: '',
    results: Object.entries(classes).map(([class_id, score]) => ({ hypothesis: { class_id, score }, pose: NO_POSE })),
    bbox: { center: { position: { x: (x0 + x1) / 2, y: (y0 + y1) / 2 }, theta: 0 }, size_x: x1 - x0, size_y: y1 - y0 },
  })),
});

export const trueBoxes = ({ things }: Shot): Detected[] =>
  things.flatMap(({ name, box }) => (box ? { box, classes: { [name.split(' ').at(-1)!]: 0.95 } } : []));

export function withDetector(film: Iterable<Shot>, { every = 1, lateBy = 0, detect = trueBoxes }: Habits = {}): Shot[] {
  return [...film].map((shot, i, all) => {
    const taken = i >= lateBy && (i - lateBy) % every === 0 && all[i - lateBy];
    if (!taken) return shot;
    const message = detectionsMessage(taken.color.header, detect(taken));
    return { ...shot, inputs: [...shot.inputs, { kind: 'detections', message }] };
  });
}
