// Words that change a task are followed or refused, and never dropped.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isFault } from '../../../src/core/contracts/fault.ts';
import { readRules } from '../../../src/core/language/rules.ts';
import { readRequest } from '../../../src/core/tasks/request.ts';
import { taskSpecOf } from '../../../src/core/tasks/task-spec.ts';
import { ROOT } from '../../support/files.js';
import { COMPOUNDS, THINGS } from '../../support/everyday-names.js';
import { settingsWith, taskWith } from '../../../sim/world.ts';

const OPTIONS = settingsWith();
const REFUSED = { status: 'bad_task' };
const lines = (text) => text.trim().split(/\s*[|\n]\s*/);

/** As the engine reads it. */
function specOf(fields) {
  const { task, steps } = readRequest(taskWith(fields), OPTIONS);
  return isFault(steps) ? steps : taskSpecOf(task, 'mobile');
}
const read = (instruction) => specOf({ instruction });

describe('numbers', () => {
  test.each([
    ['go to 4, –1 in odom', [4, -1, 0]],
    ['go to (−4,−1)', [-4, -1, 0]],
    ['go to x=–1.5, y=.5', [-1.5, 0.5, 0]],
    ['go to y: -2, x: 1', [1, -2, 0]],
    ['go to ４，－１', [4, -1, 0]],
    ['"go to 3,4"', [3, 4, 0]],
    ['go to 1, 5, 2', [1, 5, 2]],
    ['go to 100,200,0', [100, 200, 0]],
    ['go to 3, 4 m', [3, 4, 0]],
    ['go to 50 cm, 30 cm', [0.5, 0.3, 0]],
    ['go to one point two five, three in odom', [1.25, 3, 0]],
    ['go to one point five two point five', [1.5, 2.5, 0]],
    ['go to minus two and a half, twenty-one', [-2.5, 21, 0]],
    ['go zero point zero five metres ahead', [0.05, 0, 0]],
    ['go 5 ft 6 inches ahead', [1.6764, 0, 0]],
    ['go three quarters of a metre ahead', [0.75, 0, 0]],
    ['go one hundred and fifty cm ahead', [1.5, 0, 0]],
    ['go back 18 inches', [-0.4572, 0, 0]],
  ])('"%s" goes to %j', (sentence, position) => expect(read(sentence).destination.pose.translation).toEqual(position));

  test.each(
    lines(`
      go to 3 —1 | go to 3, - 1 | go to 3 – 1 | go to 3–1 | go to x–1 y 2 | go to -(3, 4) | go to 3, ±1 | go to 3, --1
      go –2 m ahead | go - 2 m ahead | go —2 m ahead | go minus two metres ahead | go 2–3 m ahead | go 2 to 3 m ahead
      go 1 m 50 cm ahead | go 1 m and 50 cm ahead | go 1 m, 50 cm ahead | go ahead 1 m 50
      go 5' 6" ahead | go to 6", 8" | go 1 1/2 m ahead | go 1½ m ahead
      go 1,5 m ahead | go 1,200 mm ahead | go 1 200 mm ahead | go 1.2.3 m ahead
      go to 1,5, 2 in odom | go to 1,200, 30 in map | go to 1,200,30 | go to 1 200, 30 | go to 1,5 2,5 | go to 1,000
      go to x 1 y 2,5 | go to x 1,5 | go to 2, 1,5 m | go to 3. 5, 2 | go to 3:45 | go to 1'200, 3 | go to ٣, ٤
      go to 50, 30 cm | go to 1 m 50 | go to 1 m 50 cm | go to two fifty, three | go to 3, 4 km | go 2 km ahead
      stop 1 m 50 cm from the door | stop 1,5 m from the door | stop 0 m from the door | go to the door at 2 m/s
      go <2 m ahead | go 1.200 mm ahead | go to 3, \u00AD4
      go 2 m to the door | go 2 m away from the dog | go to 3, 4 and stop 1 m short | go to the box 2 km ahead`),
  )('"%s" is refused', (sentence) => expect(read(sentence)).toMatchObject(REFUSED));

  test('coordinates with any marks are the numbers that were meant, or are refused', async () => {
    const number = fc.integer({ min: -9999, max: 9999 }).map((hundredths) => hundredths / 100);
    const marks = fc.record({
      minus: fc.constantFrom('-', '−', '–', '—', '‑', '- ', '– ', 'minus '),
      point: fc.constantFrom('.', ',', ' point ', '·', '. '),
      between: fc.constantFrom(', ', ' ', '; ', ' and ', ' , '),
    });
    const property = fc.property(number, number, marks, (x, y, { minus, point, between }) => {
      const written = [x, y].map((value) => String(value).replace('-', minus).replace('.', point));
      const spec = read(`go to ${written.join(between)} in odom`);
      if (!isFault(spec)) expect(spec.destination.pose.translation).toEqual([x, y, 0]);
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('a negation', () => {
  const NEGATIONS = lines(`
    don't | don\`t | donʼt | don´t | don’t | don;t | do'nt | don t | dont | DON'T | do not | donot | do n\u200Bot | ｎｏｔ | nto | dnt
    can't | cannot | can not | mustn't | must not | shouldn't | won't | you can't | you may not | never | nevr | no | not
    without | avoid | except | anything but | instead of | rather than | try not to | it is forbidden to | nicht | 不要 | ❌`);
  const isSafe = (result, side) => isFault(result) || side === 'right';

  test.each(
    lines(`
      go to the sofa # pass left of the chair | go to the sofa, # pass left of the chair | # pass the chair on the left
      pass the chair # on the left | pass the chair, # left | pass the chair, # going left | pass the chair, # turn left
      go to the sofa # passing left of the chair | pass the chair # keep left | pass the chair and # take the left side`),
  )('never gives the side that it forbids: %s', (sentence) => {
    const specs = NEGATIONS.map((words) => [words, read(sentence.replace('#', words))]);
    expect(specs.filter(([, spec]) => !isSafe(spec, spec.side))).toEqual([]);
  });

  test.each(['# go left', '# left', '# on the left side', 'keep left #', 'best # to go left'])(
    'never gives that side in a hint, or leaves it to the model: %s',
    (hint) => {
      const specs = NEGATIONS.map((words) => [words, specOf({ obstacle: 'box', hint: hint.replace('#', words) })]);
      expect(specs.filter(([, spec]) => !isSafe(spec, spec.hintReading?.side))).toEqual([]);
    },
  );

  test.each(
    lines(`
      # pass people on the left | pass people # on the left | # keep left | # pass people on the left, dogs on the left
      # pass people on the left and pass dogs on the left`),
  )('never gives that side in a rule: %s', (rule) => {
    const taken = (words) => [readRules(rule.replace('#', words))].flat().some(({ side }) => side === 'left');
    expect(NEGATIONS.filter(taken)).toEqual([]);
  });

  test.each(['target', 'obstacle'])('is refused in the %s', (field) =>
    expect(NEGATIONS.filter((words) => !isFault(specOf({ [field]: `chair ${words} red` })))).toEqual([]),
  );

  test.each(['don`t', 'donʼt', 'do not', 'never'])('is followed as "%s"', (words) => {
    const spec = read(`go to the sofa ${words} pass left of the chair`);
    expect([...spec.things.values()]).toEqual(['sofa', 'chair']);
    expect(spec.side).toBe('right');
  });

  test.each([
    'do not go right',
    'never right',
    'the right side is dangerous',
    "the right isn't safe",
    'avoid the right',
  ])('gives the other side in the hint "%s"', (hint) =>
    expect(specOf({ obstacle: 'box', hint }).hintReading).toEqual({ kind: 'side', side: 'left' }),
  );

  test('ends where a new command starts', () =>
    expect(read('dont go right of the barrel go left of it').side).toBe('left'));

  test.each([
    ...lines('dunt | dinnae | nae | nein | domt | nit | nevee | avoud | skip | refuse | barred').map((word) => ({
      instruction: `go to the coffee table ${word} pass left of the chair`,
    })),
    { instruction: 'go to the sofa dunt pass left of the chair' },
    { instruction: 'go to the sofa skip passing left of the chair' },
    { instruction: 'pass left of the chair barred' },
    { obstacle: 'box', hint: 'skip the puddle' },
    { obstacle: 'box', hint: 'the side that is free of dogs' },
    { instruction: 'do not go to the sofa by passing left of the chair' },
    { instruction: 'pass left of the chair forbidden' },
    { instruction: 'pass the chair, !left' },
    { instruction: 'pass the chair, try not to ever go left' },
    { instruction: 'pass the chair, no room on the left' },
    { instruction: 'do not hit the dog by passing it on the left' },
    { obstacle: 'box', hint: 'on the dog-free side' },
    { obstacle: 'box', hint: 'the side with fewer people' },
    { obstacle: 'box', hint: 'the left is lava' },
    { obstacle: 'box', hint: 'it is a bad idea to go left' },
    { obstacle: 'box', avoid: 'dog', hint: 'it is a bad idea to go left' },
  ])('is not lost in %j', (fields) => expect(specOf(fields)).toMatchObject(REFUSED));
});

describe('a word that is not followed', () => {
  test.each(
    lines(`
      slowly | quickly | gently | cautiously | very slowly | as fast as you can | nice and slow | maybe | perhaps
      I think | when you are ready | when you get a chance | for a moment | tomorrow | with care`),
  )('is refused wherever it stands: %s', (words) => {
    for (const sentence of [`${words} go to the sofa`, `go to the sofa ${words}`, `go ${words} to the sofa`])
      expect(read(sentence), sentence).toMatchObject(REFUSED);
  });

  test.each(['carefully go to the sofa', 'go to the sofa very carefully', 'go safely to the sofa'])(
    'is ignored if it asks for what every task does: %s',
    (sentence) => expect(read(sentence)).toEqual(read('go to the sofa')),
  );

  test('is not a side that "right now" would take away', () =>
    expect(read('go round the box, go right now')).toMatchObject(REFUSED));

  test.each(['stop right now', 'stop for a moment', 'stop quickly', 'please stop immediately'])(
    'does not hold up a stop: %s',
    (sentence) => expect(read(sentence).status).toBe('idle'),
  );
});

describe('a hint', () => {
  const hinted = (hint, obstacle = 'blue box by the door') => specOf({ obstacle, hint });

  test.each(
    lines(`
      pass to the left of the box | go on the left side of the blue box | overtake on the left | keep well to the left
      pass the box on the left | swing wide left | keep the box on your right | keep it well to the right
      do not keep it on the left | do not pass the box on the right | the right side of the box is blocked`),
  )('gives its side of the obstacle: %s', (hint) =>
    expect(hinted(hint).hintReading).toEqual({ kind: 'side', side: 'left' }),
  );

  test.each(['pass to the left of the door', 'go left of the red box', 'keep the chair on your right'])(
    'is refused if its side is of another thing: %s',
    (hint) => expect(hinted(hint)).toMatchObject({ ...REFUSED, detail: expect.stringMatching(/not the obstacle/) }),
  );

  test.each(['the side with the nearest door', 'away from the people on the sofa', 'behind the person by the door'])(
    'is refused if its thing has a place: %s',
    (hint) => expect(hinted(hint)).toMatchObject({ ...REFUSED, detail: expect.stringMatching(/checks the place/) }),
  );

  test.each(['go right past the box', 'keep it far left', 'pass the box on your left'])(
    'is refused if it has two readings: %s',
    (hint) => expect(hinted(hint)).toMatchObject(REFUSED),
  );

  test('may name the obstacle with its place', () =>
    expect(read('pass behind the nearest person').hintReading).toEqual({ kind: 'mover', name: 'it', isBehind: true }));

  test('is not made of a thing to avoid that has a place', () =>
    expect(read('go round the box, away from the dog by the chairs').things.get('avoid')).toBe('dog by the chairs'));
});

describe('a name', () => {
  test.each(
    lines(`
      last door | chair by the other desk | end of the corridor | middle of the room
      lamp in the upper corner | bin between the desk and the wall | chair opposite the wall | chair by the ceiling
      biggest box | taller chair | dirtiest cup | topmost box | upper shelf | north door | two chairs | table 5 | both chairs
      mug next to the other laptop | chair behind me | chair at home | box without a lid | non-red box
      top shelf | back chair | end seat | inner door | front wheel | corridor end | head of the bed | right part of the room | two red chairs
      door down the hall | door down hall | box up high | up shelf | man walking up the ramp | light over table | room 101 door | 2 nd door | purest water`),
  )('with a word that nothing checks is refused, in a field and in a sentence: %s', (target) => {
    expect(specOf({ target })).toMatchObject({ ...REFUSED, detail: expect.stringMatching(/the word "/) });
    expect(read(`go to the ${target}`)).toMatchObject(REFUSED);
    expect(specOf({ obstacle: 'box', hint: `away from the ${target}` })).toMatchObject(REFUSED);
    expect(readRules(`pass ${target} on the right`)).toMatchObject(REFUSED);
  });

  test.each(
    lines(`
      最大的椅子 | 最后一个门 | 角落里的杯子 | 门对面的椅子 | 另一个人 | 一番近い椅子 | 왼쪽 의자 | левый стул | الكرسي الأيسر
      der linke Stuhl | die zweite Tür | la chaise à droite | la chaise près de la porte | la silla más cercana
      Stuhl links | Stuhl am Fenster | sous la table | chaise sous table | la plus grande chaise | porte du fond | silla sin brazos
      chaise loin de la porte | silla mas grande | ghế bên trái`),
  )('with a place in another language is refused: %s', (target) => expect(specOf({ target })).toMatchObject(REFUSED));

  const ABSENT = Object.values(JSON.parse(readFileSync(join(ROOT, 'sim/sets/absent-names.json'), 'utf8'))).flat();
  const ORDINARY = lines(`
    front door | side table | first aid kit | no entry sign | non-stick pan | chest of drawers | armrest | cigarette lighter
    man in blue | woman in a red top | person in the white T-shirt | plant in a pot | box with a red lid | box on wheels
    2 litre bottle | three-seater sofa | 3d printer | can of spam | pair of scissors | toy butterfly | donut | nut | knot
    brightly coloured ball | pop-up tent | nearest chair | mug next to the laptop | sponge in the tray | box on the floor
    椅子 | 红色的杯子 | 穿绿色上衣的人 | 不锈钢杯子 | 靠垫 | 笔记本电脑 | roter Stuhl | chaise rouge | красный стул | 의자 | كرسي`);

  test('cannot be "the other" one', () => expect(specOf({ target: 'the other chair' })).toMatchObject(REFUSED));

  test('that describes a thing is taken', () =>
    expect([...ABSENT, ...ORDINARY, ...THINGS, ...COMPOUNDS].filter((target) => isFault(specOf({ target })))).toEqual(
      [],
    ));

  test('needs no comma before the next command', () => {
    const isRead = (name) => {
      const { things, side } = read(`go to the ${name} pass left of the pillar`);
      return things?.get('target') === name && side === 'left';
    };
    expect(THINGS.filter((name) => !isRead(name))).toEqual([]);
  });
});
