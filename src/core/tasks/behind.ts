// A step about a thing that is "behind you". The robot turns round, and looks for one that is then in front of it.
import { isFault } from '../contracts/index.ts';
import type { Command } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { RobotState } from '../options.ts';
import type { Executor, NeededTracks } from './executor.ts';
import type { Outcome } from './report.ts';
import { TurnExecutor } from './turn.ts';

const BEHIND = / behind you$/;

/** Undefined unless the command is about one thing, which is behind the robot. */
export function turnedRound(command: Command): Command | undefined {
  const turned = (name: string): string => name.replace(BEHIND, ' in front of you');
  if (command.kind === 'face' || command.kind === 'through' || command.kind === 'follow')
    return BEHIND.test(command.name) ? { ...command, name: turned(command.name) } : undefined;
  if (command.kind !== 'go' || command.otherwise) return undefined;
  const { target, obstacle, side, destination } = command.fields;
  if (target && BEHIND.test(target) && !obstacle)
    return { ...command, fields: { ...command.fields, target: turned(target) } };
  // Left and right of a thing would swap with the turn.
  const isBeside = obstacle && BEHIND.test(obstacle) && !target && !destination && side !== 'left' && side !== 'right';
  return isBeside ? { ...command, fields: { ...command.fields, obstacle: turned(obstacle) } } : undefined;
}

export class AfterTurningRound implements Executor {
  readonly canUsePicture = false;
  readonly #next: Executor;
  #turn? = new TurnExecutor(Math.PI);

  constructor(next: Executor) {
    this.#next = next;
  }

  get retention(): NeededTracks {
    return this.#next.retention;
  }

  placeDestination(robot: RobotState): void {
    (this.#turn ?? this.#next).placeDestination(robot);
  }

  step(world: WorldModel, robot: RobotState, nowNs: bigint): Outcome {
    const turning = this.#turn?.step(world, robot, nowNs);
    if (turning && (isFault(turning.result) || !turning.result.isReached)) return { ...turning, goesOn: true };
    this.#turn = undefined;
    this.#next.placeDestination(robot);
    return this.#next.step(world, robot, nowNs);
  }

  forgetAnswers(): void {
    this.#next.forgetAnswers();
  }

  forgetPositions(): void {
    (this.#turn ?? this.#next).forgetPositions();
  }
}
