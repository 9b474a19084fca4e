// Words one step as a short sentence, which the grammar reads back to the same step.
import { degrees, type Vec3 } from '../geometry/index.ts';
import { placeIn } from './place.ts';
import type { Command, LanguageOptions, TaskFields } from './utterance.ts';
import { the } from './words.ts';

type Go = Extract<Command, { kind: 'go' }>;

const WAYS = [
  ['ahead', 'back'],
  ['to the left', 'to the right'],
  ['up', 'down'],
];
const BESIDE: Record<string, string> = {
  left: 'to the left of',
  right: 'to the right of',
  front: 'in front of',
  behind: 'behind',
  above: 'above',
};

const rounded = (value: number): number => Number(value.toFixed(4));

/** A place in the name must not be taken for where the thing goes. */
const put = (name: string): string => (placeIn(name) ? `pick up ${the(name)} and put it` : `put ${the(name)}`);

const offsetInWords = (offsetM: Vec3): string =>
  offsetM
    .flatMap((metres, axis) => (metres ? `${rounded(Math.abs(metres))} m ${WAYS[axis][Number(metres < 0)]}` : []))
    .join(' and ');

function destinationInWords(
  { header, pose }: NonNullable<TaskFields['destination']>,
  options: LanguageOptions,
): string {
  const { frames, robot } = options;
  const { x, y, z } = pose.position;
  const isMove = header.frame_id === frames.base && robot.kind === 'mobile' && (x || y) && !z;
  if (isMove) return `go ${offsetInWords([x, y, z])}`;
  // The base comes last, since an arm's is also its fixed frame.
  const frame = { [frames.fixed]: 'odom', [frames.map]: 'map', [frames.base]: 'base' }[header.frame_id];
  return `go to x ${rounded(x)}, y ${rounded(y)}${z ? `, z ${rounded(z)}` : ''} in ${frame ?? header.frame_id}`;
}

function goalInWords({ fields, otherwise }: Go, options: LanguageOptions): string[] {
  const { target, destination, obstacle, side, hint } = fields;
  const goal = destination ? destinationInWords(destination, options) : target && `go to ${the(target)}`;
  if (!obstacle) return goal ? [goal] : [];
  const withPassing = (way: string): string[] => (goal ? [goal, `going ${way}`] : [`go ${way}`]);
  if (otherwise) return withPassing(`past ${the(obstacle)} on the ${side}`);
  if (side && target && options.robot.kind === 'arm') return [`${put(target)} ${BESIDE[side]} ${the(obstacle)}`];
  if (goal && (side === 'left' || side === 'right')) return [goal, `passing ${side} of ${the(obstacle)}`];
  if (side) return withPassing(`${BESIDE[side]} ${the(obstacle)}`);
  if (!hint || !/^(?:behind|in front of) /.test(hint))
    return [...withPassing(`round ${the(obstacle)}`), ...(hint ? [hint] : [])];
  if (!hint.endsWith(` the ${obstacle}`)) return [...withPassing(`round ${the(obstacle)}`), `passing ${hint}`];
  return goal ? [goal, `passing ${hint}`] : [`pass ${hint}`];
}

function goInWords(command: Go, options: LanguageOptions): string {
  const { avoid, standoff, viewpoint } = command.fields;
  return [
    ...goalInWords(command, options),
    ...(command.rules ?? []).map(({ text }) => text.replace('always keep', 'keeping')),
    avoid && `away from ${the(avoid)}`,
    standoff && `stopping ${rounded(standoff)} m away`,
    viewpoint === 'camera' && 'as the camera sees it',
  ]
    .filter(Boolean)
    .join(', ');
}

const pairInWords = ([first, second]: string[]): string => `between ${the(first)} and ${the(second)}`;

export function describeCommand(command: Command, options: LanguageOptions): string {
  switch (command.kind) {
    case 'go':
      return goInWords(command, options);
    case 'turn':
      return `turn ${command.yawRad < 0 ? 'right' : 'left'} ${rounded(Math.abs(degrees(command.yawRad)))} degrees`;
    case 'face':
      return `face ${the(command.name)}`;
    case 'abreast':
      return `go ahead until ${the(command.name)} is on your ${command.side}`;
    case 'between':
      return `${command.passes ? 'pass' : 'stop'} ${pairInWords(command.names)}`;
    case 'through':
      return `go through ${the(command.name)}`;
    case 'follow':
      return `follow ${the(command.name)}${command.standoffM ? ` at ${rounded(command.standoffM)} m` : ''}`;
    case 'put': {
      const { name, relation, anchors } = command;
      return `${put(name)} ${relation === 'between' ? pairInWords(anchors) : `${relation} ${the(anchors[0])}`}`;
    }
    case 'shift':
      return `move ${the(command.name ?? 'tool')} ${offsetInWords(command.offsetM)}`;
  }
}
