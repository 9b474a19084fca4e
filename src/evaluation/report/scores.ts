// Computes the report's figures from the answers.
import { decode, STYLES, type Claim } from '../../core/prompts/index.ts';
import type { TrueScene } from '../dataset.ts';
import type { Result } from '../evaluate-scene.ts';
import { MEASURES } from '../question.ts';
import { isTurned } from '../questions/level-two.ts';
import { bootstrap, correlation, mean, quantile, wilson, type Interval } from './statistics.ts';

export interface Figure {
  /** Over the answered questions. NaN if there are none. */
  value: number;
  interval: Interval;
  /** How many were asked, and the share of them left unanswered. */
  n: number;
  unanswered: number;
  /** The value that guessing would give. */
  chance: number;
}

export interface Row {
  group: string;
  name: string;
  unit: 'accuracy' | 'error' | 'correlation' | 'share';
  model?: Figure;
  sidewise?: Figure;
}

/** One thing that is scored. `value` is absent if it was not answered. */
interface Sample<Value = number> {
  scene: TrueScene;
  value?: Value;
  chance: number;
}

export const isRight = ({ answer, question }: Result): boolean => answer === question.truth;
export const errorOf = ({ answer, question }: Result): number =>
  Math.abs((answer as number) / (question.truth as number) - 1);

function figureOf<Value>(
  samples: Sample<Value>[],
  statistic: (values: Value[]) => number,
  isShare = false,
): Figure | undefined {
  if (samples.length === 0) return undefined;
  const answered = samples.filter(({ value }) => value !== undefined);
  const groups = [...Map.groupBy(answered, ({ scene }) => scene).values()].map((group) =>
    group.map(({ value }) => value!),
  );
  const value = answered.length > 0 ? statistic(groups.flat()) : NaN;
  // With few scenes, or all answers right, resampling gives too narrow an interval. So two intervals are joined.
  const singly = groups.flat().map((one) => [one]);
  const byScene = bootstrap(groups, statistic);
  const byQuestion = isShare ? wilson(value, answered.length) : bootstrap(singly, statistic);
  return {
    value,
    interval: [Math.min(byScene[0], byQuestion[0]), Math.max(byScene[1], byQuestion[1])],
    n: samples.length,
    unanswered: 1 - answered.length / samples.length,
    chance: mean(samples.map(({ chance }) => chance)),
  };
}

const shareOf = (samples: Sample[]): Figure | undefined => figureOf(samples, mean, true);
const median = (values: number[]): number => quantile(values, 0.5);

function sampleOf<Value>({ scene, answer }: Result, value: Value, chance: number): Sample<Value> {
  return { scene, value: answer === undefined ? undefined : value, chance };
}

const guessOf = (result: Result, right = isRight(result)): Sample =>
  sampleOf(result, Number(right), 1 / result.question.words!.length);
const accuracy = (results: Result[]): Figure | undefined => shareOf(results.map((result) => guessOf(result)));

function distanceError(results: Result[]): Figure | undefined {
  const usual = median(results.map(({ question }) => question.truth as number));
  const chance = median(results.map((result) => errorOf({ ...result, answer: usual })));
  const samples = results.map((result) => sampleOf(result, errorOf(result), chance));
  return figureOf(samples, median);
}

function distanceCorrelation(results: Result[]): Figure | undefined {
  const samples = results.map((result) => sampleOf(result, [result.question.truth, result.answer], 0));
  return figureOf(samples as Sample<[number, number]>[], correlation);
}

function groupsOf(results: Result[], keyOf: (result: Result) => unknown): Result[][] {
  return [...Map.groupBy(results, ({ scene }) => scene).values()].flatMap((inScene) => [
    ...Map.groupBy(inScene, keyOf).values(),
  ]);
}

/** Answers in different frames describe one layout if they are all right, or all wrong. */
function consistency(results: Result[]): Figure | undefined {
  const relations = groupsOf(
    results.filter(({ question }) => question.relation),
    ({ question }) => question.relation,
  ).filter((group) => group.length > 1);
  return shareOf(
    relations.map((group) => ({
      scene: group[0].scene,
      value: group.some(({ answer }) => answer === undefined)
        ? undefined
        : Number(new Set(group.map(isRight)).size === 1),
      chance: 2 ** (1 - group.length),
    })),
  );
}

export const contradictionsIn = (claims: Claim[]): number =>
  decode(claims).filter((claim, i) => claim !== claims[i]).length;

function orderFigures(results: Result[]): (Figure | undefined)[] {
  const axes = groupsOf(
    results.filter(({ question, logOdds }) => question.measure === 'order' && logOdds),
    ({ question }) => question.subject.kind,
  );
  const unanswered = results.filter(({ question, logOdds }) => question.measure === 'order' && !logOdds);
  const claimOf = ({ question: { subject }, logOdds }: Result): Claim => ({
    first: subject.a,
    second: (subject as { b: string }).b,
    logOdds: logOdds!,
  });
  return [(claims: Claim[]): Claim[] => claims, decode].flatMap((treat) => {
    const treated = axes.map((axis) => ({ axis, claims: treat(axis.map(claimOf)) }));
    const contradicting = treated.flatMap(({ axis, claims }) => {
      const count = contradictionsIn(claims);
      return axis.map(({ scene }, i) => ({ scene, value: Number(i < count), chance: NaN }));
    });
    const right = treated.flatMap(({ axis, claims }) =>
      axis.map((result, i) =>
        guessOf(result, result.question.words![claims[i].logOdds > 0 ? 0 : 1] === result.question.truth),
      ),
    );
    return [
      shareOf([...contradicting, ...unanswered.map(({ scene }) => ({ scene, chance: NaN }))]),
      shareOf([...right, ...unanswered.map(({ scene }) => ({ scene, chance: 0.5 }))]),
    ];
  });
}

function controlRows(alone: Result[]): Row[] {
  const originals = new Map(alone.map((result) => [result.question, result]));
  return (['swapped', 'mirrored', 'no picture'] as const).flatMap((control): Row[] => {
    const controls = alone.filter(({ question }) => question.variant?.control === control);
    const before = controls.map(({ question }) => originals.get(question.variant!.of)!);
    const both = controls.map((result, i) => sampleOf(result, Number(isRight(result) && isRight(before[i])), 0.25));
    const row = (name: string, model?: Figure): Row => ({
      group: 'Controls',
      name: `${control}: ${name}`,
      unit: 'accuracy',
      model,
    });
    return [
      row('before', accuracy(before)),
      control === 'no picture' ? row('without it', accuracy(controls)) : row('right both times', shareOf(both)),
    ];
  });
}

function styleRows(alone: Result[]): Row[] {
  const inStyle = (style: string): Result[] => alone.filter(({ question }) => question.variant?.style === style);
  const contradicting = inStyle('steps').map((result) => sampleOf(result, result.contradictsSteps ? 1 : 0, NaN));
  return [
    ...(['direction', 'from the base'] as const).flatMap((measure) =>
      Object.keys(STYLES).map((style): Row => ({
        group: 'Prompt styles',
        name: `${measure}: ${style}`,
        unit: 'accuracy',
        model: accuracy(inStyle(style).filter(({ question }) => question.measure === measure)),
      })),
    ),
    { group: 'Prompt styles', name: 'steps that contradict the answer', unit: 'share', model: shareOf(contradicting) },
  ];
}

/** For the results of one model on one set of scenes. */
export function score(results: Result[]): Row[] {
  const [model, sidewise] = (['model', 'sidewise'] as const).map((by) =>
    results.filter((result) => result.by === by && !result.question.variant),
  );
  const row = (
    group: string,
    name: string,
    unit: Row['unit'],
    figure: (some: Result[]) => Figure | undefined,
  ): Row => ({ group, name, unit, model: figure(model), sidewise: figure(sidewise) });
  const levels = Object.entries(MEASURES).flatMap(([measure, level]): Row[] => {
    const group = `Level ${level}`;
    const own = (some: Result[]): Result[] => some.filter(({ question }) => question.measure === measure);
    if (level === 0) return [];
    if (measure === 'distance')
      return [
        row(group, 'distance: median error', 'error', (some) => distanceError(own(some))),
        row(group, 'distance: correlation', 'correlation', (some) => distanceCorrelation(own(some))),
      ];
    const rows = [row(group, measure, 'accuracy', (some) => accuracy(own(some)))];
    const whenTurned = (some: Result[]): Figure | undefined =>
      accuracy(own(some).filter(({ scene }) => isTurned(scene)));
    if (measure.startsWith('from the base'))
      rows.push(row(group, `${measure}, turned cameras`, 'accuracy', whenTurned));
    if (measure === 'from across') rows.push(row(group, 'consistent across frames', 'accuracy', consistency));
    return rows;
  });
  const orders = ['contradictions', 'accuracy', 'contradictions, decoded', 'accuracy, decoded'].map((name, i) =>
    row('Relation graph', name, i % 2 === 0 ? 'share' : 'accuracy', (some) => orderFigures(some)[i]),
  );
  const alone = results.filter(({ by }) => by === 'model');
  const attention = row('Attention', 'on the named things', 'share', (some) =>
    figureOf(
      some.flatMap(({ scene, overlap }) => (overlap ? { scene, value: overlap.share, chance: overlap.chance } : [])),
      mean,
    ),
  );
  return [...levels, ...orders, attention, ...controlRows(alone), ...styleRows(alone)].filter(
    (each) => each.model ?? each.sidewise,
  );
}
