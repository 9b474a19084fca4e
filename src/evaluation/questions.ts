// The questions about a scene. Only clear cases are asked, and each kind has as many of one answer as of the other.
import { planarDistance } from '../geometry/planar.ts';
import { distance, dot, leftOf, length, level, plus, type Vec3 } from '../geometry/rigid.ts';
import { uprightOf } from '../language/upright.ts';
import { pixelOf, type TrueScene, type TrueThing } from './dataset.ts';
import {
  facingOf,
  leftwardM,
  levelOf,
  LEVELS,
  PICTURE_WORDS,
  type EvalQuestion,
  type Measure,
  type Viewpoint,
} from './question.ts';

type Pair = [TrueThing, TrueThing];
/** How many of each kind have had each answer so far, over all scenes. */
export type Tally = Map<string, number>;

const MOST = { pairs: 8, moves: 16, ordered: 4, styled: 4 };
const CLEAR = { pictureShare: 0.05, angleShare: 0.3, ratio: 1.3, rangeShare: 0.15 };
const SIDES = ['left', 'right'];
const TO_SIDE = 'to the left or to the right of';

const pairsOf = (things: TrueThing[]): Pair[] => things.flatMap((a, i) => things.slice(i + 1).map((b): Pair => [a, b]));
const bothWays = (pairs: Pair[]): Pair[] =>
  pairs.flatMap(([a, b]): Pair[] => [
    [a, b],
    [b, a],
  ]);
/** At most `count`, from all along the list. */
const some = <Item>(items: Item[], count: number): Item[] => items.filter((_, i) => (i * count) % items.length < count);
const eyeOf = ({ baseFromOptical }: TrueScene): Vec3 => baseFromOptical?.translation ?? [0, 0, 0];

/** Of several ways to ask, the one whose answer has come up least. */
function balanced(
  ways: (EvalQuestion | undefined)[],
  tally: Tally,
  keyOf = (one: EvalQuestion): string => `${one.measure} ${one.truth}`,
): EvalQuestion[] {
  const countOf = (one: EvalQuestion): number => tally.get(keyOf(one)) ?? 0;
  const least = ways
    .filter((one) => one !== undefined)
    .sort((a, b) => countOf(a) - countOf(b))
    .slice(0, 1);
  for (const one of least) tally.set(keyOf(one), countOf(one) + 1);
  return least;
}

function inPicture(
  { camera }: TrueScene,
  [a, b]: Pair,
  axis: 0 | 1,
  measure: EvalQuestion['measure'] = 'direction',
): EvalQuestion | undefined {
  const offset = a.pixel[axis] - b.pixel[axis];
  if (
    Math.abs(offset) <
    Math.max(CLEAR.pictureShare * camera.width, 0.5 * Math.abs(a.pixel[1 - axis] - b.pixel[1 - axis]))
  )
    return undefined;
  const text = `Is the ${a.name} ${axis === 0 ? TO_SIDE : 'above or below'} the ${b.name}${axis === 0 ? '' : ' in the picture'}?`;
  return {
    measure,
    subject: { kind: 'picture', axis, a: a.name, b: b.name },
    text,
    words: PICTURE_WORDS[axis],
    truth: PICTURE_WORDS[axis][Number(offset > 0)],
  };
}

function nearer(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const [first, second] = [a, b].map(({ position }) => (position ? distance(position, eyeOf(scene)) : NaN));
  if (!(Math.abs(first - second) > CLEAR.rangeShare * Math.min(first, second))) return undefined;
  const text = `Is the ${a.name} closer to the camera or farther from it than the ${b.name}?`;
  return {
    measure: 'order',
    subject: { kind: 'nearer', a: a.name, b: b.name },
    text,
    words: ['closer', 'farther'],
    truth: first < second ? 'closer' : 'farther',
  };
}

function taller([a, b]: Pair): EvalQuestion | undefined {
  const ratio = (a.size?.[2] ?? NaN) / (b.size?.[2] ?? NaN);
  if (!(Math.max(ratio, 1 / ratio) > CLEAR.ratio)) return undefined;
  const text = `Is the ${a.name} taller or shorter than the ${b.name}?`;
  return {
    measure: 'relative size',
    subject: { kind: 'taller', a: a.name, b: b.name },
    text,
    words: ['taller', 'shorter'],
    truth: ratio > 1 ? 'taller' : 'shorter',
  };
}

function levelOne(scene: TrueScene, tally: Tally): EvalQuestion[] {
  const { things } = scene;
  const pairs = some(pairsOf(things), MOST.pairs);
  const eitherWay = (ask: (pair: Pair) => EvalQuestion | undefined): EvalQuestion[] =>
    pairs.flatMap(([a, b]) => balanced([ask([a, b]), ask([b, a])], tally));
  const ranges = things.flatMap(({ name: a, position }): EvalQuestion[] => {
    if (!position) return [];
    const rangeM = distance(position, eyeOf(scene));
    const [nearM, farM] = LEVELS.endsM;
    const text = `Is the ${a} near (under ${nearM} m), medium (${nearM} to ${farM} m) or far (over ${farM} m) from the camera?`;
    const clearLevel = levelOf(0.9 * rangeM) === levelOf(1.1 * rangeM);
    return [
      {
        measure: 'distance',
        subject: { kind: 'range', a },
        text: `How many metres is the ${a} from the camera?`,
        truth: rangeM,
      },
      ...(clearLevel
        ? [
            {
              measure: 'distance level',
              subject: { kind: 'range level', a },
              text,
              words: LEVELS.words,
              truth: levelOf(rangeM),
            } as const,
          ]
        : []),
    ];
  });
  const gaps = some(pairs, things.length).flatMap(([a, b]): EvalQuestion[] => {
    const text = `How many metres is the ${a.name} from the ${b.name}, centre to centre?`;
    return a.position && b.position
      ? [
          {
            measure: 'distance',
            subject: { kind: 'apart', a: a.name, b: b.name },
            text,
            truth: distance(a.position, b.position),
          },
        ]
      : [];
  });
  const [hidden, open] = [
    things.filter(({ occludedShare = NaN }) => occludedShare > 0.15),
    things.filter(({ occludedShare }) => occludedShare === 0),
  ];
  const occlusion = [hidden.slice(0, open.length), open.slice(0, hidden.length)].flatMap((chosen, i) =>
    chosen.map(({ name: a }): EvalQuestion => ({
      measure: 'occlusion',
      subject: { kind: 'hidden', a },
      text: `Is the ${a} partly hidden behind another object, yes or no?`,
      words: ['yes', 'no'],
      truth: i === 0 ? 'yes' : 'no',
    })),
  );
  return [
    ...eitherWay((pair) => inPicture(scene, pair, 0) ?? inPicture(scene, pair, 1)),
    ...ranges,
    ...gaps,
    ...occlusion,
    ...eitherWay(taller),
  ];
}

/** Whether the picture's left is not simply the robot's. */
export function isTurned({ baseFromOptical, things }: TrueScene): boolean {
  const towards = things.find(({ position }) => position)?.position;
  if (!baseFromOptical || !towards) return false;
  const { ahead, turnRad } = uprightOf(baseFromOptical, level(towards));
  return Math.abs(turnRad) > 0.5 || dot(ahead, level(towards)) < Math.SQRT1_2;
}

/** What a model must be told to take another's point of view: which way they face, in terms of the picture. */
function facesInWords(who: string, facing: Vec3, scene: TrueScene): string {
  const { ahead, left, turnRad } = uprightOf(scene.baseFromOptical!, facing);
  const [away, leftward] = [dot(facing, ahead), dot(facing, left)];
  const way =
    Math.abs(away) > Math.abs(leftward)
      ? away > 0
        ? 'the way the camera looks'
        : 'the camera'
      : `the camera's ${leftward > 0 ? 'left' : 'right'}`;
  const quarters = (Math.round(turnRad / (Math.PI / 2)) + 4) % 4;
  const turn = [
    '',
    'Turn the picture a quarter clockwise to see it upright. ',
    'The picture is upside down. ',
    'Turn the picture a quarter anticlockwise to see it upright. ',
  ][quarters];
  return `${turn}${who} faces ${way}.`;
}

function sideFrom(from: Viewpoint, scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  if (!scene.baseFromOptical || !a.position || !b.position) return undefined;
  const offsetM = leftwardM(from, a.position, b.position, scene);
  if (Math.abs(offsetM) < Math.max(0.05, CLEAR.angleShare * planarDistance(a.position, b.position))) return undefined;
  const [who, whose] = {
    base: ['The robot', 'the robot'],
    gripper: ['The gripper', 'the gripper'],
    across: ['A person who stands across from the robot', 'that person'],
  }[from];
  return {
    measure: ({ base: 'from the base', gripper: 'from the gripper', across: 'from across' } as const)[from],
    subject: { kind: 'side', from, a: a.name, b: b.name },
    text: `${facesInWords(who, facingOf(from, b.position, scene), scene)} As ${whose} sees it, is the ${a.name} ${TO_SIDE} the ${b.name}?`,
    words: SIDES,
    truth: SIDES[Number(offsetM < 0)],
  };
}

function poseUntold(scene: TrueScene, [a, b]: Pair): EvalQuestion | undefined {
  const told = sideFrom('base', scene, [a, b]);
  return (
    told && {
      ...told,
      measure: 'from the base, pose untold',
      text: `As the robot sees it, is the ${a.name} ${TO_SIDE} the ${b.name}?`,
    }
  );
}

function levelTwo(scene: TrueScene, tally: Tally): EvalQuestion[] {
  return some(pairsOf(scene.things), 2 * MOST.pairs).flatMap(([first, second], index) => {
    const chosen = balanced(
      [sideFrom('base', scene, [first, second]), sideFrom('base', scene, [second, first])],
      tally,
    );
    const pair: Pair = chosen[0]?.subject.a === second.name ? [second, first] : [first, second];
    const others = [
      inPicture(scene, pair, 0, 'in the picture') ?? inPicture(scene, pair, 1, 'in the picture'),
      sideFrom('gripper', scene, pair),
      sideFrom('across', scene, pair),
    ];
    return chosen.length === 0
      ? []
      : [...chosen, ...others.filter((one) => one !== undefined)].map((one) => ({ ...one, relation: String(index) }));
  });
}

/** Asked only if the spot is free, and the answer is the same however tightly `a` is put there. */
function afterMove(scene: TrueScene, [a, b]: Pair, c: TrueThing, side: 'left' | 'right'): EvalQuestion | undefined {
  if (!scene.baseFromOptical || !a.position || !b.position || !c.position) return undefined;
  const reachM = ({ size, box, position }: TrueThing): number =>
    (size ? Math.hypot(size[0], size[1]) : ((box[2] - box[0]) * distance(position!, eyeOf(scene))) / scene.camera.fx) /
    2;
  const spots = [1, 1.6].map((times) =>
    plus(
      b.position!,
      leftOf(level(b.position!)),
      (side === 'left' ? 1 : -1) * (times * (reachM(a) + reachM(b)) + 0.05),
    ),
  );
  const offsetsM = spots.map((spot) => leftwardM('base', spot, c.position!, scene));
  const isFree = scene.things.every(
    (other) =>
      other === a ||
      other === b ||
      !other.position ||
      planarDistance(other.position, spots[0]) > reachM(a) + reachM(other),
  );
  if (!isFree || offsetsM[0] * offsetsM[1] < 0 || offsetsM.some((offsetM) => Math.abs(offsetM) < reachM(a)))
    return undefined;
  return {
    measure: 'after a move',
    subject: { kind: 'moved', side, a: a.name, b: b.name, c: c.name },
    text: `${facesInWords('The robot', level(b.position), scene)} It moves the ${a.name} to just ${side} of the ${b.name}. As the robot sees it, is the ${a.name} then ${TO_SIDE} the ${c.name}?`,
    words: SIDES,
    truth: SIDES[Number(offsetsM[0] < 0)],
  };
}

function levelThree(scene: TrueScene, tally: Tally): EvalQuestion[] {
  const { things, history, camera } = scene;
  const triples = things.flatMap((a) =>
    things.flatMap((b) => things.filter((c) => new Set([a, b, c]).size === 3).map((c) => [a, b, c])),
  );
  // The side that is named must not hint at the answer either.
  const keyOf = ({ subject, truth }: EvalQuestion): string => `moved ${'side' in subject ? subject.side : ''} ${truth}`;
  const open = triples.flatMap(([a, b, c]) =>
    (['left', 'right'] as const).flatMap((side) => afterMove(scene, [a, b], c, side) ?? []),
  );
  const groups = [...Map.groupBy(open, keyOf).values()];
  const each = Math.min(MOST.moves / 4, ...groups.map((group) => group.length + 2));
  const moves = groups.flatMap((group) => some(group, each));

  const moving = history.length > 0 ? things.filter(({ velocity }) => velocity && length(velocity) > 0) : [];
  const later = moving.flatMap((mover) => {
    const then = pixelOf(scene, plus(mover.position!, mover.velocity!));
    const ask = (a: TrueThing, b: TrueThing): EvalQuestion | undefined => {
      const offset = then && (a === mover ? then[0] - b.pixel[0] : a.pixel[0] - then[0]);
      if (!offset || Math.abs(offset) < CLEAR.pictureShare * camera.width) return undefined;
      const text = `One second from now, will the ${a.name} be ${TO_SIDE} the ${b.name}?`;
      return {
        measure: 'in 1 s',
        subject: { kind: 'later', a: a.name, b: b.name },
        text,
        words: SIDES,
        truth: SIDES[Number(offset > 0)],
      };
    };
    return things
      .filter((other) => other !== mover)
      .flatMap((other) => balanced([ask(mover, other), ask(other, mover)], tally));
  });
  return [...moves, ...later, ...later.map((one): EvalQuestion => ({ ...one, measure: 'in 1 s, with memory' }))];
}

function variantsOf(asked: EvalQuestion[], scene: TrueScene): EvalQuestion[] {
  const sideways = asked.filter(({ measure, words }) => measure === 'direction' && words![0] === 'left');
  const fromBase = asked.filter(({ measure }) => measure === 'from the base');
  const flipped = (one: EvalQuestion): string => one.words!.find((word) => word !== one.truth)!;
  const swapped = asked.filter((one) => {
    const { subject } = one;
    if (subject.kind !== 'picture' || !scene.swapped || one.measure === 'in the picture') return false;
    const pair = [subject.a, subject.b].map((wanted) => scene.swapped!.things.find(({ name }) => name === wanted));
    return pair[0] && pair[1] && inPicture(scene.swapped, [pair[0], pair[1]], subject.axis)?.truth === flipped(one);
  });
  const styled = [sideways, fromBase].flatMap((group) => group.slice(0, MOST.styled));
  return [
    ...(['bare', 'stated', 'first person', 'steps'] as const).flatMap((style) =>
      styled.map((of) => ({ ...of, variant: { of, style } })),
    ),
    ...[...sideways, ...fromBase].map((of) => ({ ...of, variant: { of, control: 'no picture' as const } })),
    ...sideways.map((of) => ({ ...of, truth: flipped(of), variant: { of, control: 'mirrored' as const } })),
    ...[...new Map(swapped.map((one) => [one.text, one])).values()].map((of) => ({
      ...of,
      truth: flipped(of),
      variant: { of, control: 'swapped' as const },
    })),
  ];
}

/** In the order that changes the picture least often. With `measures`, only those, and no controls or styles. */
export function questionsAbout(scene: TrueScene, tally: Tally, measures?: Measure[]): EvalQuestion[] {
  const ordered = bothWays(pairsOf(scene.things.slice(0, MOST.ordered)));
  const asked = [
    ...levelOne(scene, tally),
    ...levelTwo(scene, tally),
    ...ordered.flatMap((pair) =>
      [inPicture(scene, pair, 0, 'order'), nearer(scene, pair)].filter((one) => one !== undefined),
    ),
    ...levelThree(scene, tally),
  ];
  if (!measures) return [...asked, ...variantsOf(asked, scene)];
  const untold = bothWays(some(pairsOf(scene.things), MOST.pairs)).flatMap((pair) => poseUntold(scene, pair) ?? []);
  return [...asked, ...untold].filter(({ measure }) => measures.includes(measure));
}

/** For training. A direction comes both ways round, so that only the picture can tell the two answers apart. */
export function lessonsAbout(scene: TrueScene, tally: Tally, measures: Measure[]): EvalQuestion[] {
  const pairs = measures.includes('direction') ? bothWays(some(pairsOf(scene.things), MOST.pairs)) : [];
  return [
    ...pairs.flatMap((pair) => inPicture(scene, pair, 0) ?? inPicture(scene, pair, 1) ?? []),
    ...questionsAbout(
      scene,
      tally,
      measures.filter((measure) => measure !== 'direction'),
    ),
  ];
}
