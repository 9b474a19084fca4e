// Which way a thing is moving, and where it will be.
import type { PassingSide, Side } from '../contracts/index.ts';
import { invert, length } from '../geometry/index.ts';
import { apply, rotate, toNs } from '../geometry/index.ts';
import { placeInWords, the } from '../language/index.ts';
import { errorAt, isMoving } from '../tracking/index.ts';
import { isInView } from './lookup.ts';
import { QUESTIONS } from './thresholds.ts';
import { centreOf, metres, unsure } from './said.ts';
import type { Named, Now, Of, Said } from './said.ts';
import { bearingAt } from './side-answer.ts';

const notWatched = (thing: Named): Said =>
  unsure(`${the(thing.name)} has not been watched for long enough to tell whether it moves; ask again in a second.`);

/** Why a thing with no velocity may not be standing still. */
function doubtOfRest(thing: Named): Said | undefined {
  if (thing.track.sensed === 'not') return unsure(`No sensor measures ${the(thing.name)}, so its motion is not known.`);
  if (!thing.isWatched) return notWatched(thing);
  const hasJustMoved = thing.track.shifts > 0;
  return hasJustMoved
    ? unsure(`${the(thing.name)} may be moving, but has no clear velocity yet; ask again.`)
    : undefined;
}

/** `side` is where it goes: `front` is towards the robot, as it is for a side of a thing. */
export function motion(thing: Named, now: Now): Said {
  const { track } = thing;
  if (!isMoving(track))
    return doubtOfRest(thing) ?? { answer: `${the(thing.name)} ${isInView(thing) ? 'is' : 'was'} not moving.` };
  const baseFromFixed = invert(now.robot.fixedFromBase);
  const [forward, leftward] = rotate(baseFromFixed, track.velocity);
  const away = forward * Math.sign(apply(baseFromFixed, centreOf(thing, now.robot.stampNs))[0]);
  const across: PassingSide = leftward > 0 ? 'left' : 'right';
  const ways = [
    { side: across, speed: Math.abs(leftward), words: `to the robot's ${across}` },
    {
      side: away > 0 ? 'behind' : 'front',
      speed: Math.abs(forward),
      words: away > 0 ? 'away from the robot' : 'towards the robot',
    },
  ] satisfies { side: Side; speed: number; words: string }[];
  const [main, other] = ways.sort((a, b) => b.speed - a.speed);
  const also = other.speed > QUESTIONS.minDirectionShare * main.speed ? ` and ${other.words}` : '';
  return {
    side: main.side,
    answer: `${the(thing.name)} is moving ${main.words}${also} at ${length(track.velocity).toFixed(1)} m/s.`,
  };
}

export function future({ afterS }: Of<'future'>, thing: Named, now: Now): Said {
  const { track } = thing;
  const thenNs = now.robot.stampNs + toNs(afterS);
  const place = placeInWords(centreOf(thing, thenNs), now.robot.fixedFromBase);
  const answer = isMoving(track)
    ? `In ${afterS} s ${the(thing.name)} will be ${place}, give or take ${metres(errorAt(track, thenNs))}, if it keeps its velocity.`
    : `${the(thing.name)} is not moving, so in ${afterS} s it should still be ${place}.`;
  return (isMoving(track) ? undefined : doubtOfRest(thing)) ?? { ...bearingAt(thing, thenNs, now), afterS, answer };
}
