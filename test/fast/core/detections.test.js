// Finding things with another node's detector.
import { describe, expect, test } from 'vitest';
import { classFitOf } from '../../../src/core/grounding/detections/class-words.ts';
import { boxesInImage } from '../../../src/core/grounding/detections/image-boxes.ts';
import { searchedNameOf } from '../../../src/core/grounding/index.ts';
import { seededRandom } from '../../../src/core/geometry/random.ts';
import { distance, fromXyz, yawPose } from '../../../src/core/geometry/rigid.ts';
import { classNamesOf } from '../../../src/io/sensors/class-lists.ts';
import { trueBoxes, withDetector } from '../../../sim/detector.ts';
import { ball, box, headerAt, tfInput, World } from '../../../sim/world.ts';

const SCENE = [box('blue box', 2, -0.6), ball('red ball', 3, 0.9, 0.5)];
const CHAIRS = [box('red chair', 2.5, 0.8), box('blue chair', 2, -0.7)];
const targetOf = ({ objects }) => objects.find(({ role }) => role === 'target');
const expectTargetAt = (decision, solid) => {
  expect(decision.status, decision.detail).toBe('ok');
  expect(distance(fromXyz(targetOf(decision).pose.position), solid.centre)).toBeLessThan(0.25);
};

/** `change` edits each message. The encoder must never be asked. */
async function run(
  task,
  { solids = SCENE, at = () => ({ solids }), seconds = 0.4, parameters, change, ...habits } = {},
) {
  const world = new World({ encoder: () => expect.unreachable() });
  const shots = withDetector(world.film(seconds, at), habits);
  for (const shot of shots)
    shot.inputs = shot.inputs.flatMap(
      (input) => (input.kind === 'detections' && change?.(input.message, shot)) || input,
    );
  const options = {
    parameters: { 'model.locator': 'detections', ...parameters },
    taskFromS: 100 + (habits.taskAtS ?? 0),
  };
  const frames = await Array.fromAsync(world.replay(shots, task, options));
  const decisions = frames.map(({ decision }) => decision);
  return { ...frames.at(-1), decisions, asked: world.model.asked.filter(({ picture }) => picture.crop) };
}

const withClasses = (classesOf) => (shot) => trueBoxes(shot).map(({ box }, i) => ({ box, classes: classesOf[i] }));

test('a sure box gives a goal with no encoder and no second opinion, and its score is the confidence', async () => {
  const { decision, asked } = await run({ target: 'ball' });
  expectTargetAt(decision, SCENE[1]);
  expect(targetOf(decision).label_confidence).toBeCloseTo(0.95);
  expect(asked).toEqual([]);
});

test('late boxes of every fourth image are measured in their own image, while the robot turns', async () => {
  const solids = [box('blue box', 2.5, 0.3), ball('red ball', 2.5, -0.5, 0.5)];
  const at = (seconds) => ({ solids, pose: yawPose([0, 0, 0], 0.25 - 0.45 * seconds) });
  const { decisions, engine, capture } = await run({ target: 'ball' }, { at, seconds: 1.1, every: 4, lateBy: 7 });
  expect(decisions.map(({ status }) => status).join(' ')).toMatch(/^(no_input ){8}(ok ?){3}$/);
  expect(distance(fromXyz(targetOf(engine.objects(capture.stampNs)).pose.position), solids[1].centre)).toBeLessThan(
    0.25,
  );
});

test('a task does not take boxes from before it began', async () => {
  const at = (seconds) => ({ solids: [seconds < 0.3 ? box('red box', 2.5, 0.8) : ball('red ball', 2.5, 0.8, 0.5)] });
  const { decisions } = await run({ target: 'box' }, { at, seconds: 1, lateBy: 3, taskAtS: 0.45 });
  expect(
    decisions
      .slice(5)
      .map(({ status }) => status)
      .join(' '),
  ).toMatch(/^(thinking ){4}not_found$/);
});

test('a thing that the detector misses at first is found later', async () => {
  const detect = (shot) => (shot.seconds < 100.5 ? [] : trueBoxes(shot));
  const { decisions } = await run({ target: 'ball' }, { seconds: 1.5, detect });
  expect(decisions[3]).toMatchObject({ status: 'not_found', detail: expect.stringContaining('finds: nothing') });
  expectTargetAt(decisions.at(-1), SCENE[1]);
});

test('a thing that has left the view is found in the boxes of an earlier one', async () => {
  const at = (seconds) => ({
    solids: SCENE,
    pose: yawPose([0, 0, 0], -Math.min(1.2, Math.max(0, seconds - 0.8) * 1.5)),
  });
  const { decision, engine, capture } = await run({ target: 'ball' }, { at, seconds: 2.1, taskAtS: 1.75 });
  expect(decision.status).toBe('ok');
  expect(distance(fromXyz(targetOf(engine.objects(capture.stampNs)).pose.position), SCENE[1].centre)).toBeLessThan(
    0.25,
  );
});

test('with no task, tracks get their classes, and a question is answered', async () => {
  const { engine, capture, answerTo } = await run({}, { lateBy: 2, seconds: 0.6 });
  expect(
    engine
      .objects(capture.stampNs)
      .objects.map(({ label }) => label)
      .sort(),
  ).toEqual(['ball', 'box']);
  expect(await answerTo('where is the ball?')).toMatchObject({ status: 'ok', distance: expect.closeTo(3.1, 0) });
});

test.each(['floor', 'none'])('with depth.source %s, boxes give the side', async (source) => {
  const parameters = { 'depth.source': source };
  expect((await run({ target: 'ball', obstacle: 'box' }, { parameters, lateBy: 1 })).decision.side).toBe('left');
});

test('a standing rule knows a thing by its class', async () => {
  const solids = [box('blue cart', 2, 0)];
  for (const side of ['left', 'right']) {
    const parameters = { 'side.rules': `keep ${side} of trolleys` };
    const { decision } = await run({ obstacle: 'id:1' }, { solids, parameters, lateBy: 2, seconds: 0.6 });
    expect(decision).toMatchObject({ side, side_reason: 'rule' });
  }
});

describe('scores', () => {
  test('two likely boxes of a class are ambiguous, however their scores differ', async () => {
    const detect = withClasses([{ chair: 0.999 }, { chair: 0.85 }]);
    expect((await run({ target: 'chair' }, { solids: CHAIRS, detect })).decision.status).toBe('ambiguous');
    expectTargetAt((await run({ target: 'nearest chair' }, { solids: CHAIRS, detect })).decision, CHAIRS[1]);
  });

  test('the VLM decides about a doubtful box, and about a second hypothesis', async () => {
    const detect = withClasses([{ ball: 0.6 }, { apple: 0.55, ball: 0.45 }]);
    expectTargetAt((await run({ target: 'ball' }, { detect })).decision, SCENE[1]);
  });

  test('a doubtful box is not taken for a thing that earlier frames showed without it, until it keeps coming', async () => {
    const detect = (shot) => withClasses([{ box: 0.9 }, shot.seconds < 100.5 ? { apple: 0.9 } : { ball: 0.65 }])(shot);
    const { decisions } = await run({ target: 'ball' }, { detect, seconds: 3, taskAtS: 0.55 });
    expect(decisions[9].status).toBe('not_found');
    expectTargetAt(decisions.at(-1), SCENE[1]);
  });

  test.each([
    [100.8, 'ok'],
    [100.85, 'not_found'],
  ])('a doubtful box on a new thing must come twice: from %f s on, it gives %s', async (fromS, status) => {
    const at = (seconds) => ({ solids: seconds < 0.5 ? [] : [SCENE[1]] });
    const detect = (shot) => (shot.seconds < fromS ? [] : withClasses([{ ball: 0.65 }])(shot));
    expect((await run({ target: 'ball' }, { at, detect, seconds: 1.1, taskAtS: 0.85 })).decision.status).toBe(status);
  });

  test('a sure box is not taken for a thing that earlier frames showed without it, unless the VLM agrees', async () => {
    const detect = (shot) =>
      withClasses([{ box: 0.9 }, shot.seconds < 100.3 ? { ball: 0.9 } : { suitcase: 0.99 }])(shot);
    const { decision } = await run({ target: 'suitcase' }, { detect, seconds: 0.6, taskAtS: 0.35 });
    expect(decision.status).toBe('not_found');
  });

  test.each([
    ['blue box', 'not_found'],
    ['giant bottle', 'ok'],
  ])('a sure box that is far too large for a bottle is left to the VLM: on a %s, it gives %s', async (name, status) => {
    const options = { solids: [box(name, 2.5, 0, [0.4, 0.4, 0.8])], detect: withClasses([{ bottle: 0.99 }]) };
    expect((await run({ target: 'bottle' }, options)).decision.status).toBe(status);
  });

  test('an unlikely box is not taken, and the status lists what is found', async () => {
    const { decision } = await run({ target: 'ball' }, { detect: withClasses([{ box: 0.9 }, { ball: 0.1 }]) });
    expect(decision).toMatchObject({
      status: 'not_found',
      detail: expect.stringMatching(/closest match is 2.7 m ahead.*The detector finds: box\./),
    });
  });

  test('two boxes round one thing are one thing', async () => {
    const detect = (shot) => trueBoxes(shot).flatMap((one) => [one, { ...one, box: one.box.map((px) => px + 1) }]);
    expectTargetAt((await run({ target: 'ball' }, { detect })).decision, SCENE[1]);
  });
});

describe('names', () => {
  test.each([
    ['sofa', 'couch', 'is'],
    ['couch', 'sofa', 'is'],
    ['people', 'person', 'is'],
    ['chairs', 'chair', 'is'],
    ['scissors', 'scissors', 'is'],
    ['table', 'dining table', 'is'],
    ['monitor', 'tvmonitor', 'is'],
    ['chair', 'office chair', 'is'],
    ['person', 'woman', 'is'],
    ['bag', 'backpack', 'is'],
    ['orange', 'orange', 'is'],
    ['red chair', 'red chair', 'is'],
    ['red chair', 'chair', 'is red'],
    ['gray sofa', 'couch', 'is grey'],
    ['person in blue', 'person', 'is blue'],
    ['man in a red coat', 'person', 'may be red'],
    ['person with a red bag', 'person', 'may be'],
    ['woman', 'person', 'may be'],
    ['office chair', 'chair', 'may be'],
    ['coffee table', 'dining table', 'may be'],
    ['cup of coffee', 'cup', 'may be'],
    ['dog', 'hot dog', 'is not'],
    ['hot dog', 'dog', 'is not'],
    ['dog bowl', 'dog', 'is not'],
    ['orange chair', 'orange', 'is not'],
    ['glasses', 'wine glass', 'is not'],
    ['man', 'woman', 'is not'],
    ['constructor', 'person', 'is not'],
  ])('for "%s", the class %s %s', (name, className, expected) => {
    const fit = classFitOf(searchedNameOf(name), className);
    expect(fit ? `${fit.isNarrower ? 'may be' : 'is'} ${fit.color ?? ''}`.trim() : 'is not').toBe(expected);
  });

  test('a colour picks among things of a class, and one that none has is not found', async () => {
    for (const chair of CHAIRS) expectTargetAt((await run({ target: chair.name }, { solids: CHAIRS })).decision, chair);
    expect((await run({ target: 'green chair' }, { solids: CHAIRS })).decision.status).toBe('not_found');
  });

  test('the VLM checks what a name says beyond the class', async () => {
    const solids = [box('office chair', 2.5, 0.8), box('garden chair', 2, -0.7)];
    expectTargetAt((await run({ target: 'office chair' }, { solids })).decision, solids[0]);
    expect((await run({ target: 'deck chair' }, { solids })).decision.status).toBe('not_found');
  });

  test.each([
    ['coco', 32],
    ['coco91', 37],
    ['box, Sports_Ball', 1],
  ])('with detections.classes %s, class %i is a ball', async (classes, id) => {
    const detect = withClasses([{ 0: 0.9 }, { [id]: 0.9 }]);
    const { decision } = await run({ target: 'ball' }, { detect, parameters: { 'detections.classes': classes } });
    expectTargetAt(decision, SCENE[1]);
  });

  test('the lists of COCO have its 80 classes', () => {
    expect([classNamesOf('coco').length, classNamesOf('coco91').length]).toEqual([80, 91]);
  });
});

describe('a resized picture', () => {
  test.each([
    ['stretch', [160, 160, 480, 480]],
    ['pad', [160, 200, 480, 440]],
    ['pad-end', [160, 120, 480, 360]],
    ['crop', [320 / 3, 160, 1600 / 3, 480]],
  ])('%s is undone for any size', (by, inSquare) => {
    const random = seededRandom(1);
    for (let i = 0; i < 20; i++) {
      const [detectors, own] = [0.01 + random(), 0.2 + 3 * random()];
      const found = [{ box: inSquare.map((px) => px * detectors), classes: [{ name: 'a', probability: 1 }] }];
      const resized = { width: 640 * detectors, height: 640 * detectors, by };
      const [{ box: inImage }] = boxesInImage({ found, resized }, { width: 640 * own, height: 480 * own });
      expect(inImage).toEqual([160, 120, 480, 360].map((px) => expect.closeTo(px * own)));
    }
  });

  const scaled = (across, down) => (shot) =>
    trueBoxes(shot).map((one) => ({ ...one, box: one.box.map((px, i) => px * (i % 2 ? down : across)) }));

  test.each([
    ['640x640', scaled(4, 640 / 120), /outside the 160x120 image; set detections.size/],
    ['80x60', scaled(1 / 2, 1 / 2), /do not fit the things in the 160x120 image.* 80x60 and stretch/],
    ['120x120', scaled(3 / 4, 1), /do not fit the things in the 160x120 image.* 120x120 and stretch/],
    ['1x1', scaled(1 / 160, 1 / 120), /set detections.size to 1x1/],
  ])('of %s is refused until its size is given', async (size, detect, advice) => {
    const { decision } = await run({ target: 'ball' }, { detect });
    expect(decision).toMatchObject({ status: 'bad_answer', detail: expect.stringMatching(advice) });
    expectTargetAt(
      (await run({ target: 'ball' }, { detect, parameters: { 'detections.size': size } })).decision,
      SCENE[1],
    );
  });

  // Halved, the ball's box lies on the shelf.
  const solids = [box('blue shelf', 2.6, 0.9, [0.3, 1.6, 2]), ball('red ball', 2.5, -0.3, 0.5)];
  const ballAt = (share) => (shot) => scaled(share, share)(shot).filter(({ classes }) => classes.ball);

  test.each(['sensor', 'floor'])(
    'that is smaller gives no goal at another thing, with depth.source %s',
    async (source) => {
      const { decisions } = await run(
        { target: 'ball' },
        { solids, detect: ballAt(0.55), parameters: { 'depth.source': source } },
      );
      expect(decisions.flatMap(({ route }) => route.poses)).toEqual([]);
      expect(decisions.at(-1).detail).toContain('set detections.size');
    },
  );

  test('need not be given if depth cannot tell, since the VLM then checks the box', async () => {
    const options = { solids, detect: ballAt(1), parameters: { 'depth.source': 'floor' } };
    const [unknown, given] = [
      await run({ target: 'ball' }, options),
      await run(
        { target: 'ball' },
        { ...options, parameters: { ...options.parameters, 'detections.size': '160x120' } },
      ),
    ];
    expect([unknown, given].map(({ decision, asked }) => [decision.status, asked.length])).toEqual([
      ['ok', 1],
      ['ok', 0],
    ]);
  });
});

describe('a message', () => {
  const stamped = (secondsOf) => (message, shot) => {
    for (const one of [message, ...message.detections]) one.header = headerAt(secondsOf(shot.seconds), 'optical');
  };
  const inFrame = (frame, x) => (message) => [
    tfInput('base_link', frame, yawPose([x, 0, 0.7], 0)),
    { kind: 'detections', message: { ...message, header: { ...message.header, frame_id: frame } } },
  ];
  const edited = (edit) => (message) => void edit(message.detections[0]);

  test.each([
    ['that never comes', () => [], 'no_input', /No detections have come; start the detector/],
    ['with no stamp', stamped(() => 0), 'stale_input', /stamped 0/],
    ['on a later clock', stamped((seconds) => seconds + 1000), 'stale_input', /s after the newest image/],
    ['on an earlier clock', stamped((seconds) => seconds - 50), 'stale_input', /50.00 s before the newest image/],
    ['of another camera', inFrame('rear', -0.3), 'no_input', /in rear, and the images in optical/],
    ['with class numbers', edited(({ results }) => (results[0].hypothesis.class_id = '7')), 'bad_answer', /class 7/],
    ['with percentages', edited(({ results }) => (results[0].hypothesis.score = 95)), 'bad_answer', /score 95/],
  ])('%s gives no goal, and its cause', async (_, change, status, detail) => {
    const { decision, answerTo } = await run({ target: 'ball' }, { change });
    expect(decision).toMatchObject({ status, detail: expect.stringMatching(detail) });
    expect((await answerTo('where is the ball?')).status).toBe(status);
  });

  test.each([
    ['stamped a little after its image', stamped((seconds) => seconds + 0.03)],
    ['stamped only in its detections', (message) => void (message.header = headerAt(0, ''))],
    ['in the frame of the camera’s body', inFrame('camera_link', 0.14)],
    ['with a box that is not a number', edited(({ bbox }) => (bbox.center.position.x = NaN))],
    ['with a box that has no class', edited((one) => (one.results = []))],
  ])('%s is used', async (_, change) => expectTargetAt((await run({ target: 'ball' }, { change })).decision, SCENE[1]));

  test('that stops coming is reported after 5 s, and the search goes on when it is back', async () => {
    const change = (_, { seconds }) => seconds > 100.2 && seconds < 105.6 && [];
    const detect = (shot) => (shot.seconds < 105 ? [] : trueBoxes(shot));
    const { decisions } = await run({ target: 'ball' }, { seconds: 5.9, change, detect });
    expect([50, 55, 58].map((frame) => decisions[frame].status)).toEqual(['not_found', 'no_input', 'ok']);
  });

  test('is not needed once the thing is tracked', async () => {
    const change = (_, { seconds }) => seconds > 100.2 && [];
    const { decisions } = await run({ target: 'ball' }, { seconds: 5.6, change });
    expect(new Set(decisions.slice(1).map(({ status }) => status))).toEqual(new Set(['ok']));
  });
});
