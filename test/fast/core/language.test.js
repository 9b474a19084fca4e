// Sentences, hints, rules and places, as text.
import { describe, expect, test } from 'vitest';
import { IDENTITY } from '../../../src/core/geometry/index.ts';
import { placeInWords } from '../../../src/core/language/index.ts';
import { isFault } from '../../../src/core/contracts/fault.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { readHint } from '../../../src/core/language/hint.ts';
import { placeIn } from '../../../src/core/language/place.ts';
import { readRules } from '../../../src/core/language/rules.ts';
import { readUtterance } from '../../../src/core/language/sentence.ts';
import { readSet } from '../../../sim/sentences.ts';
import { settingsWith } from '../../../sim/world.ts';

const OPTIONS = settingsWith();

/** The fields of the first step, which are none for a stop. */
function read(sentence) {
  const utterance = readUtterance(sentence, OPTIONS);
  return isFault(utterance)
    ? utterance
    : utterance.kind === 'stop'
      ? {}
      : (utterance.commands?.[0].fields ?? utterance);
}

describe('a sentence', () => {
  test('of the tuned set is read rightly', () =>
    expect(readSet('tuned').filter(({ verdict }) => verdict !== 'right')).toEqual([]));

  test('that keeps a thing on one side passes it on the other', () =>
    expect(['left', 'right'].map((side) => read(`keep the box on your ${side}`).side)).toEqual(['right', 'left']));

  test.each([
    'go to the sofa and do a dance',
    'go to the sofa. No!',
    'pass the chair on your left',
    'geh zum Sofa',
    'go to the sofa unless the dog is on it',
  ])('is refused if any of it is not understood: %s', (sentence) => expect(read(sentence).status).toBe('bad_task'));

  test.each([
    'stay 2 m away from the dog',
    "don't get closer than 1 m to the stairs",
    'pass the chair, staying 1 m from the dog',
    'stop for the pedestrian',
    'no going near the stairs',
    'move away from the wall',
    'the door is to your right',
    'go to the box, not the red one',
    'go to the door and come back',
    'go 2 m past the chair',
    'go to the kitchen in 5 minutes',
  ])('gives no goal that it does not ask for: %s', (sentence) => expect(read(sentence).status).toBe('bad_task'));

  test.each(['stop going to the sofa', 'cancel going forward 2 m', 'Go to the sofa. Stop. Stop!'])(
    'that calls a motion off is a stop: %s',
    (sentence) => expect(read(sentence)).toEqual({}),
  );

  test('may give the way before the length', () =>
    expect(read('go left 2 m').destination.pose.position).toEqual({ x: 0, y: 2, z: 0 }));

  test('that is refused says what was understood, and gives an example', () =>
    expect(read('go to the sofa and do a dance').detail).toMatch(/"do a dance".*target "sofa".*as in "go to/));

  test('of any words is read quickly, and its names come from it', () => {
    const random = seededRandom(1);
    const words = 'go to the a red box of on left right not , and pass keep it your no 2 m behind side with next'.split(
      ' ',
    );
    for (let i = 0; i < 1000; i++) {
      const sentence = Array.from(
        { length: 1 + random() ** 3 * 110 },
        () => words[Math.floor(random() * words.length)],
      ).join(' ');
      const fields = read(sentence);
      const names = isFault(fields) ? [] : [fields.target, fields.obstacle, fields.avoid].filter(Boolean);
      expect(names.flatMap((name) => name.split(' ')).filter((word) => !sentence.includes(word))).toEqual([]);
    }
    expect(read('go to the box '.repeat(1e5)).detail).toMatch(/over 500 characters/);
  });
});

test.each([
  ['Keep right!', { kind: 'side', side: 'right' }],
  ['do not go left', { kind: 'side', side: 'right' }],
  ['keep it on the left', { kind: 'side', side: 'right' }],
  ['the left side is not blocked', { kind: 'side', side: 'left' }],
  ['the side with the door', { kind: 'thing', name: 'door', isWanted: true }],
  ['on the window side', { kind: 'thing', name: 'window', isWanted: true }],
  ['not over the cables', { kind: 'thing', name: 'cables', isWanted: false }],
  ['away from the people', { kind: 'thing', name: 'people', isWanted: false }],
  ['not on the side without the rug', { kind: 'thing', name: 'rug', isWanted: true }],
  ['the side where the calendar hangs', { kind: 'thing', name: 'calendar', isWanted: true }],
  ['not where the people stand', { kind: 'thing', name: 'people', isWanted: false }],
  ['the side where the plant stand is', { kind: 'thing', name: 'plant stand', isWanted: true }],
  ['where nobody stands', { kind: 'thing', name: 'person', isWanted: false }],
  ['where nothing stands', expect.objectContaining({ status: 'bad_task' })],
  ['behind the walker', { kind: 'mover', name: 'walker', isBehind: true }],
  ['not in front of the trolley', { kind: 'mover', name: 'trolley', isBehind: true }],
  ['on the other side', expect.objectContaining({ status: 'bad_task' })],
  ['whichever side is free', undefined],
  ['keep away from the edge', { kind: 'thing', name: 'edge', isWanted: false }],
  ['not near the edge of the platform', { kind: 'thing', name: 'edge of the platform', isWanted: false }],
  ['whatever looks safest', undefined],
])('the hint "%s" is read', (hint, reading) => expect(readHint(hint)).toEqual(reading));

test.each([
  [[2.1, 0.4], '2.1 m ahead and 0.4 m to the left'],
  [[-2.1, 0.04], '2.1 m behind'],
  [[0.001, -0.5], '0.50 m to the right'],
  [[0, 0], '0.00 m ahead'],
])('the place %j is said as "%s"', ([x, y], words) => expect(placeInWords([x, y, 0], IDENTITY)).toBe(words));

test('rules about named things come before the rule for everything', () =>
  expect(readRules('Keep right. Pass people and dogs on the right; keep trolleys on your right')).toMatchObject(
    [
      { name: 'person', side: 'right' },
      { name: 'dog', side: 'right' },
      { name: 'trolley', side: 'left', text: 'keep trolleys on your right' },
      { name: undefined, side: 'right' },
    ].map(({ name, ...rule }) => (name ? { name, ...rule } : rule)),
  ));

test.each([
  ['always pass people on the right, trolleys on the left', [true, true]],
  ['always pass people on the right and keep left of trolleys', [true, true]],
  ['always pass people on the right, and otherwise keep left', [true, false]],
  ['always pass people on the right; keep left', [true, false]],
  ['pass people on the right, trolleys on the left', [false, false]],
])('"always" reaches as far as its sentence does: %s', (rules, strict) =>
  expect(readRules(rules).map(({ isStrict }) => isStrict)).toEqual(strict),
);

test.each(['be nice to people', 'keep left; keep right'])('the rules "%s" are refused at start-up', (rules) =>
  expect(() => settingsWith({ 'side.rules': rules })).toThrow(/side.rules: .*(not a rule|contradicts)/),
);

test.each([
  ['nearest red chair', { head: 'red chair', extreme: 'nearest' }],
  ['bottle on the left', { head: 'bottle', extreme: 'left' }],
  ['mug next to the laptop', { head: 'mug', relation: 'next to', anchor: 'laptop' }],
  ['box on the left of the sofa', { head: 'box', relation: 'left of', anchor: 'sofa' }],
  ['sponge in the tray', { head: 'sponge', relation: 'in', anchor: 'tray' }],
  ['box on the floor by the bed', { head: 'box on the floor', relation: 'next to', anchor: 'bed' }],
  ['second door on the left', { head: 'door', ordinal: 2, along: 'left' }],
  ['third chair from the left', { head: 'chair', ordinal: 3, from: 'left' }],
  ['next door', { head: 'door', ordinal: 1 }],
  ['door in front of you', { head: 'door', extreme: 'ahead' }],
  ['first aid kit', undefined],
  ['person in a green shirt', undefined],
  ['picture on the wall', { head: 'picture', extreme: 'on the wall' }],
  ['chair against the wall', { head: 'chair', extreme: 'by the wall' }],
  ['nearest picture on the wall', { head: 'picture on the wall', extreme: 'nearest' }],
  ['chair under the clock on the wall', { head: 'chair', relation: 'under', anchor: 'clock on the wall' }],
])('the place in "%s" is read', (name, place) => expect(placeIn(name)).toEqual(place));
