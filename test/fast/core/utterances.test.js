// What people say: steps, turns, lengths, an arm's moves, questions and asides.
import { existsSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isFault } from '../../../src/core/contracts/fault.ts';
import { IDENTITY, radians, toPose } from '../../../src/core/geometry/index.ts';
import { describeCommand, readUtterance } from '../../../src/core/language/index.ts';
import { PEOPLES_SENTENCES, readPeoplesCommands } from '../../../sim/sentences.ts';
import { settingsWith } from '../../../sim/world.ts';

const MOBILE = settingsWith({ 'map.places': 'kitchen: 4, 2' });
const ARM = settingsWith({ 'robot.kind': 'arm', 'frames.fixed': 'odom' });
const lines = (text) => text.trim().split(/\s*[|\n]\s*/);
const table = (text) => lines(text).map((line) => line.split(' => '));

function stepsOf(sentence, options = MOBILE) {
  const read = readUtterance(sentence, options);
  return read.commands?.map((command) => describeCommand(command, options)).join('; ') ?? read;
}
const commandOf = (sentence, options = MOBILE) => readUtterance(sentence, options).commands[0];

describe('a mobile robot', () => {
  test.each(
    table(`
      turn left => turn left 90 degrees
      rotate forty-five degrees to your right => turn right 45 degrees
      make a quarter turn clockwise => turn right 90 degrees
      turn one eighty => turn left 180 degrees
      turn around to your right => turn right 180 degrees
      turn around 30 degrees to the left => turn left 30 degrees
      hang a left => turn left 90 degrees
      turn left 30 degrees, no, right => turn right 30 degrees
      turn left 30 degrees, sorry, 45 degrees => turn left 45 degrees
      turn left then right => turn left 90 degrees; turn right 90 degrees
      turn right walk past the chair => turn right 90 degrees; go round the chair
      go forward and turn left at the door => go to the door; turn left 90 degrees
      turn towards the cone => face the cone
      look at the right door => face the right door
      turn right to face the desk => turn right 90 degrees; face the desk
      turn and walk to the sink behind you => turn left 180 degrees; go to the sink
      walk to face microwave => go to the microwave
      move two feet => go 0.6096 m ahead
      three more feet => go 0.9144 m ahead
      back up a foot and a half => go 0.4572 m back
      um move for forward uh about ten feet down the hall => go 3.048 m ahead
      move 2 m towards the door => face the door; go 2 m ahead
      move towards the door 2 m => face the door; go 2 m ahead
      go 2 m ahead, then 1 m to the left => go 2 m ahead; go 1 m to the left
      move left to the fridge => go to the fridge
      move forward until you reach the cone => go to the cone
      stop in the doorway => go to the doorway
      move to the door in front of you => go to the door in front of you
      move to the lamp on the right side of the bed => go to the lamp on the right side of the bed
      go to the small, black stand that is to your left => go to the small black stand on the left
      go to the door, then the window => go to the door; go to the window
      Go to the door. Go to the window. => go to the door; go to the window
      go to the door, then pass left of the box => go to the door; go to the left of the box
      stand behind the box and go to the door => go behind the box; go to the door
      go to the red box, then face the blue one => go to the red box; face the blue box
      go between the chair and the table => pass between the chair and the table
      stop between the two cones => stop between the cone and the cone
      go through the gap between the red and blue boxes => pass between the red box and the blue box
      take the second door on your left => go through the second door on the left
      go to the door and go through it => go to the door; go through the door
      go to the kitchen through the door => go through the door; go to the kitchen
      go to the second door on the left and go through it => go to the second door on the left; go through the nearest door
      face the chair on the right, then go to it => face the chair on the right; go to the chair in front of you
      back up => go 0.5 m back
      move back and go to the door => go 0.5 m back; go to the door
      step back from the counter => face the counter; go 0.5 m back
      back away from the wall two feet => face the wall; go 0.6096 m back
      move a bit to the left and face the window => go 0.3 m to the left; face the window
      move to the right five steps => go 2.5 m to the right
      move forward a couple of feet => go 0.6096 m ahead
      take two steps toward the couch => face the couch; go 1 m ahead
      move a step to your right to stand in front of the stove => go in front of the stove
      go past the box and take a step to the left => go round the box; go 0.5 m to the left
      turn left a little => turn left 15 degrees
      go forward, then turn left to the sink => go ahead until the sink is on your left; turn left 90 degrees; face the sink
      cross the room, hang a right and go to the end of the bed => go ahead until the bed is on your right; turn right 90 degrees; go to the end of the bed
      go to the table, then right again and go to the door => go to the table; turn right 90 degrees; go to the door
      walk to the sink across the room => go to the sink across the room
      go to the left end of the table => go to the left of the table
      go around the bed to the other side => go behind the bed
      go behind the couch to get to the lamp => go behind the couch; go to the lamp
      turn around and go through the door behind you => turn left 180 degrees; go through the door
      go to the cabinet carrying the plunger => go to the cabinet
      follow the man carrying the box => follow the man carrying the box
      turn to the table, where the bread is => face the table with the bread
      go to the counter, between the stove and the fridge => go to the counter between the stove and the fridge
      go to the counter turn and face the bread => go to the counter; face the bread
      move to the to the cone => go to the cone
      move five deg five feet forward => go 1.524 m ahead
      leave the room => go through the doorway
      follow me => follow the person
      go to the man in blue and follow him at two metres => go to the man in blue; follow the man in blue at 2 m`),
  )('reads "%s"', (sentence, steps) => expect(stepsOf(sentence)).toBe(steps));

  test.each(
    table(`
      turn 90 degrees => which way | turn a little => how far to turn | turn left 1000 degrees => up to 720
      go forward, then turn left => how far to go | keep traveling to the right => how far to go
      go to the sink and move left => how far to go | back up to the wall => by a length
      turn all the way around and go to the door => not understood | spin around => not understood
      don't turn left => not understood | no turn left => rule it out | go to the sofa, no, turn left => what is corrected
      turn left after going to the door => one after the other | go to the door, but first turn left => one after the other
      to get to the sofa, turn left => one after the other | go to the sofa. Go to the bed instead => "instead"
      go to the door and wait, then turn left => a wait | follow the wall => not the wall
      turn left, then left around the desk => how to turn | go back and go to the door => by a length
      go through the door, but avoid the box => keep away from | keep left of the box and face the door => keep away from
      move over a bit => how far to go | go forward and a bit to the right => how far to go | go back => how far to go
      go to the sink, a bit to the left => how far to go | don't back up => not understood | go left and turn right to the sink => how far to go
      go forward, turn left, go forward, turn left, go to the bin => how far to go | go forward, turn left to the second door => how far to go
      go to the couch, at the door make a left => "at the door"
      go forward, turn left and go to the kitchen => how far to go | turn left and go to the sink behind you => before the turn
      go to the left more => how far to go | face due east => "face due east"
      go round the corner => the corner | go in circles => "in circles" | go to the sink wash hands => "wash hands"
      move 2 m and take a picture => "take a picture" | take the knife to the sink => only an arm
      ${'turn left, '.repeat(9)}go 1 m => over 8 steps`),
  )('refuses "%s"', (sentence, reason) => expect(stepsOf(sentence).detail).toContain(reason));

  test('gives both readings of a side after "past", and one after "pass"', () => {
    const fields = { obstacle: 'rack', side: 'right' };
    const otherwise = { obstacle: 'rack on the right' };
    expect(commandOf('walk past the rack on the right')).toEqual({ kind: 'go', fields, otherwise });
    expect(commandOf('pass the rack on the right')).toEqual({ kind: 'go', fields });
  });

  test('passes behind a walker on the way to a target', () =>
    expect(commandOf('go to the desk, passing behind the person in blue').fields).toEqual({
      target: 'desk',
      obstacle: 'person in blue',
      hint: 'behind the person in blue',
    }));

  test('takes a plural with no article for a rule, on the way to a place', () => {
    expect(commandOf('go to the kitchen, keeping right of people')).toEqual({
      kind: 'go',
      fields: { target: 'kitchen' },
      rules: [expect.objectContaining({ name: 'person', side: 'right', isStrict: true })],
    });
    expect(commandOf('go to the kitchen, keeping right of the people').fields.obstacle).toBe('people');
    expect(commandOf('go to the sofa, keeping right of people').fields.obstacle).toBe('people');
  });
});

describe('an arm', () => {
  test.each(
    table(`
      pick up the cup and put it in the bowl => put the cup in the bowl
      put the cup in the bowl, no, on the plate => put the cup on the plate
      put the egg on the plate to the left of the pan => put the egg on the plate to the left of the pan
      put the knife on the table to the left of the tomato => put the knife to the left of the tomato
      place the cup on the counter beside the kettle => put the cup next to the kettle
      set the cup between the plates => put the cup between the plate and the plate
      move the bottle 10 cm to the left => move the bottle 0.1 m to the left
      lift the cup 5 cm => move the cup 0.05 m up
      move down 3 cm and 2 cm back => move the tool 0.02 m back and 0.03 m down
      put the cup on the tray, then move up 10 cm => put the cup on the tray; move the tool 0.1 m up`),
  )('reads "%s"', (sentence, steps) => expect(stepsOf(sentence, ARM)).toBe(steps));

  test('calls its base "base", although that is also its fixed frame', () =>
    expect(stepsOf('go to x 0, y 0.1 in base', settingsWith({ 'robot.kind': 'arm' }))).toBe(
      'go to x 0, y 0.1 in base',
    ));

  test.each(
    lines(`
      pick up the cup | move the cup to the bowl | move 5 cm | move up a bit | put the cup at the far end of the table | put the mug on the left side of the desk
      put the egg in the drawer to the left of the spoon | put the apple left of the cup and in front of the salt`),
  )('refuses "%s"', (sentence) => expect(stepsOf(sentence, ARM).status).toBe('bad_task'));
});

const ballByBox = { kind: 'side', name: 'ball', anchor: 'box', viewpoint: 'robot' };

test.each([
  ['Which side of the box is the ball on?', ballByBox],
  ['can you tell me which side of the box the ball is on', ballByBox],
  ['is the ball to the left or to the right of the box?', ballByBox],
  ['from the camera, which side of the box is the ball on?', { ...ballByBox, viewpoint: 'camera' }],
  ['which side of the box is the ball on, in the frame Tool0?', { ...ballByBox, viewpoint: 'Tool0' }],
  ['is the ball on the table behind the box?', { ...ballByBox, name: 'ball on the table', asked: 'behind' }],
  ['is the door on your left?', { kind: 'side', name: 'door', viewpoint: 'robot', asked: 'left' }],
  ['how far away is the nearest chair?', { kind: 'distance', name: 'nearest chair' }],
  ['how far is the cup from the bowl', { kind: 'distance', name: 'cup', anchor: 'bowl' }],
  ["what's the distance between you and the wall", { kind: 'distance', name: 'wall' }],
  ["where's the red cup", { kind: 'where', name: 'red cup' }],
  ['how many cups are on the table', { kind: 'count', name: 'cup on the table' }],
  ['can you see any people?', { kind: 'count', name: 'person', asksIfAny: true }],
  ['which way is the man walking?', { kind: 'motion', name: 'man' }],
  ['where will he be in 2 s', { kind: 'future', name: 'person', afterS: 2 }],
])('the question "%s" is read', (sentence, question) =>
  expect(readUtterance(sentence, MOBILE)).toEqual({ kind: 'question', question }),
);

test.each([
  ['wait', 'wait | Hold on a second, please. | pause | one moment | wait a bit'],
  ['continue', 'continue | okay, carry on | keep going'],
  [
    'remark',
    'thank you | Good job, robot! | hello | ok | well done | um | how are you today? | I went to the shop yesterday.',
  ],
  [
    'remark',
    `nice weather today | I like your shoes | what time is it? | is the battery full? | my sister is visiting | I love pizza
    it's raining today | who won the game last night? | do you like music? | hi robot, my mum is coming tomorrow
    we watched a film yesterday, it was great | that's a nice hat | I work at a bank | what is the capital of France?`,
  ],
  [
    'bad_task',
    `the other one | that's the fridge | there's a child | I meant the chair | the red one | ow | help | the floor is wet
    my foot is stuck | where are you going? | are you sure? | is that the sofa? | what about the chair? | I like the chair
    I changed my mind | it is a sofa | the chair is fine | I am scared | he is coming | she slumped | my sister fainted | what is happening? | good grief
    my sister is visiting, turn away | we are going to the kitchen tomorrow | hace buen tiempo | blorp zang | I blorp zang`,
  ],
  [
    'stop',
    'halt | stop for a bit | nice weather, stop | whoa | watch out! | ok stop | stop turning | turn left, no, stop | thanks, that is enough',
  ],
  ['commands', 'can you go to the door? | thanks, now turn left | great, go ahead 2 m'],
  ['bad_task', 'no | not that one | wrong way | hey | no thanks | good, but not there | I told you yesterday | uh oh'],
])('%s is what these are: %s', (kind, sentences) => {
  for (const sentence of lines(sentences)) {
    const read = readUtterance(sentence, MOBILE);
    expect(isFault(read) ? read.status : read.kind, sentence).toBe(kind);
  }
});

test.each(['geh zum Sofa', 'va à la porte', 've a la cocina', 'ga naar de deur', 'ソファに行って', 'иди к двери'])(
  '"%s" is refused for its language',
  (sentence) => expect(readUtterance(sentence, MOBILE).detail).toContain('it is not in English or Chinese'),
);

describe('the words for a step are read back as that step', () => {
  const name = fc.constantFrom(
    'red box',
    'cup on the table',
    'second door on the left',
    'mug next to the laptop',
    'man in blue',
    'id:7',
  );
  const other = fc.constantFrom('chair', 'stack of books', 'bin under the desk');
  const side = fc.constantFrom('left', 'right');
  const metres = fc.integer({ min: -300, max: 300 }).map((cm) => cm / 100);
  const length = fc.integer({ min: 1, max: 300 }).map((cm) => cm / 100);
  const offset = (z) => fc.tuple(metres, metres, z).filter((parts) => parts.some(Boolean));
  const destination = fc
    .tuple(fc.constantFrom('base', 'fixed', 'map'), offset(fc.constant(0)))
    .map(([frame, translation]) => ({
      header: { stamp: { sec: 0, nanosec: 0 }, frame_id: MOBILE.frames[frame] },
      pose: toPose({ ...IDENTITY, translation }),
    }));
  const of = (kind, fields) => fc.record({ kind: fc.constant(kind), ...fields });
  const go = (fields) => of('go', { fields: fc.record(fields) });
  const crossing = other.map((obstacle) => ({
    kind: 'go',
    fields: { target: 'desk', obstacle, hint: `behind the ${obstacle}` },
  }));
  const yawRad = fc.integer({ min: -360, max: 360 }).filter(Boolean).map(radians);

  const mobile = fc.oneof(
    go({ target: name, standoff: length }),
    go({ target: name, obstacle: other }),
    go({ target: name, obstacle: other, side, viewpoint: fc.constant('camera') }),
    go({ obstacle: name, side: fc.constantFrom('left', 'right', 'front', 'behind') }),
    go({ obstacle: other, avoid: name }),
    go({ destination }),
    go({ destination, obstacle: other, side }),
    crossing,
    of('turn', { yawRad }),
    of('face', { name }),
    of('abreast', { name, side }),
    of('between', { names: fc.tuple(name, other), passes: fc.boolean() }),
    of('through', { name: fc.constantFrom('gap', 'second door on the left') }),
    of('follow', { name, standoffM: length }),
  );
  const arm = fc.oneof(
    go({ target: name, obstacle: other, side: fc.constantFrom('left', 'right', 'front', 'behind', 'above') }),
    go({ destination }),
    of('put', { name, relation: fc.constantFrom('in', 'on', 'next to'), anchors: fc.tuple(other) }),
    of('put', { name, relation: fc.constant('between'), anchors: fc.tuple(other, other) }),
    of('shift', { name, offsetM: offset(metres) }),
    of('shift', { offsetM: offset(metres) }),
  );

  test.each([
    ['mobile', mobile, MOBILE],
    ['arm', arm, ARM],
  ])('%s', async (_, commands, options) => {
    const isReadBack = (command) => {
      const sentence = describeCommand(command, options);
      expect(readUtterance(sentence, options), sentence).toEqual({ kind: 'commands', commands: [command] });
    };
    await fc.assert(fc.property(commands, isReadBack), { seed: 1, numRuns: 400 });
  });
});

test.skipIf(!existsSync(PEOPLES_SENTENCES))("none of people's commands is misread", () => {
  const tuned = readPeoplesCommands();
  expect(tuned.filter(({ verdict }) => verdict === 'misread')).toEqual([]);
  expect(tuned.filter(({ verdict }) => verdict === 'right').length / tuned.length).toBeGreaterThan(0.95);
});
