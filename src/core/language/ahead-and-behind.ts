// Names that end in "in front of you" or "behind you".
import type { Command } from './utterance.ts';

const AHEAD = / in front of you$/;
const BEHIND = / behind you$/;
/** These would mean something else after half a turn. */
const SWAPS = /\b(?:left|right)(?:most)?\b|\bin front of you\b/;

/** "In front of you" only guides the search, so a Decision names the thing without it. */
export const shownNameOf = (name: string): string => name.replace(AHEAD, '');

/** Undefined unless the command is about one thing, which is behind the robot. */
function turnedRound(command: Command): Command | undefined {
  const isBehind = (name: string, ...otherWords: string[]): boolean =>
    BEHIND.test(name) && !SWAPS.test([name, ...otherWords].join());
  const ahead = (name: string): string => name.replace(BEHIND, ' in front of you');
  if (command.kind === 'face' || command.kind === 'through' || command.kind === 'follow')
    return isBehind(command.name) ? { ...command, name: ahead(command.name) } : undefined;
  if (command.kind !== 'go' || command.otherwise) return undefined;
  const { target = '', obstacle = '', side = '', avoid = '', hint = '', destination } = command.fields;
  if ((target && obstacle) || destination || !isBehind(target || obstacle, side, avoid, hint)) return undefined;
  return { ...command, fields: { ...command.fields, [target ? 'target' : 'obstacle']: ahead(target || obstacle) } };
}

export function withTurnRound(command: Command): Command {
  const afterTurningRound = turnedRound(command);
  return afterTurningRound ? { ...command, afterTurningRound } : command;
}
