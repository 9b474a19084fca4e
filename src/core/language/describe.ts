// Puts one step of a task into plain words.
import { radians } from '../geometry/index.ts';
import type { EngineOptions } from '../options.ts';
import type { Command, TaskFields } from './utterance.ts';

const rounded = (value: number): number => Number(value.toFixed(3));

function offsetInWords([x, y, z]: number[]): string {
  const along = (metres: number, plus: string, minus: string): string[] =>
    metres ? [`${rounded(Math.abs(metres))} m ${metres > 0 ? plus : minus}`] : [];
  return [...along(x, 'ahead', 'back'), ...along(y, 'left', 'right'), ...along(z, 'up', 'down')].join(' and ');
}

function goInWords({ target, obstacle, side, avoid, hint, standoff, destination }: TaskFields, base: string): string {
  const { x = 0, y = 0 } = destination?.pose.position ?? {};
  const frame = destination?.header.frame_id;
  const place = frame === base ? offsetInWords([x, y, 0]) : `to ${rounded(x)}, ${rounded(y)} in ${frame}`;
  return [
    target && `go to the ${target}`,
    destination && `go ${place}`,
    obstacle && (side ? `pass ${side} of the ${obstacle}` : `pass the ${obstacle}`),
    avoid && `away from the ${avoid}`,
    hint,
    standoff && `stop ${rounded(standoff)} m from it`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeCommand(command: Command, { frames }: Pick<EngineOptions, 'frames' | 'robot'>): string {
  switch (command.kind) {
    case 'go':
      return goInWords(command.fields, frames.base);
    case 'turn':
      return `turn ${command.yawRad > 0 ? 'left' : 'right'} ${rounded(Math.abs(command.yawRad) / radians(1))} degrees`;
    case 'face':
      return `face the ${command.name}`;
    case 'between':
      return `${command.passes ? 'pass' : 'stop'} between the ${command.names.join(' and the ')}`;
    case 'through':
      return `go through the ${command.name}`;
    case 'follow':
      return `follow the ${command.name}`;
    case 'put':
      return `put the ${command.name} ${command.relation} the ${command.anchors.join(' and the ')}`;
    case 'shift':
      return `move ${command.name ? `the ${command.name} ` : ''}${offsetInWords(command.offsetM)}`;
  }
}
