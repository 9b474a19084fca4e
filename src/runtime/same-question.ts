// Whether a recorded question said what a new one says. A live node skips frames that a replay does not,
// so its numbers differ a little; its words do not.

/** In metres, radians and metres per second, and as a share of the value. Blocks are rounded to 0.1 m. */
const BLOCK_SLACK = { absolute: 0.11, relative: 0.1 };
const POSE_SLACK = { absolute: 0.02, relative: 0.02 };
const SAME_AGE_S = 0.25;
const NUMBER = /-?\d+(?:\.\d+)?/g;
/** A still thing with no name: which of these are listed depends on how often they have been seen. */
const BYSTANDER = /^object \d+( \([a-z ]+\))?: [^;]*; (still|speed not known yet)$/;

interface Fact {
  words: string;
  numbers: number[];
  /** For a point of a thing's path. */
  ageS?: number;
}

const isNear = (a: number, b: number, { absolute, relative }: typeof BLOCK_SLACK): boolean =>
  Math.abs(a - b) <= absolute + relative * Math.max(Math.abs(a), Math.abs(b));

function factOf(text: string): Fact {
  const [, age, rest] = /^(?:([\d.]+) s ago )?(.*)$/s.exec(text)!;
  const plain = rest
    .replace(/([\d.]+) degrees/, (_, degrees: string) => ((Number(degrees) * Math.PI) / 180).toFixed(2))
    .replace(/([\d.]+) right/, '-$1 left')
    .replace(/([\d.]+) behind/, '-$1 ahead')
    .replace(/^speed not known yet$/, 'still');
  return {
    words: plain.replace(NUMBER, '#'),
    numbers: (plain.match(NUMBER) ?? []).map(Number),
    ageS: age === undefined ? undefined : Number(age),
  };
}

const isSameFact = (a: Fact, b?: Fact): boolean =>
  a.words === b?.words && a.numbers.every((value, i) => isNear(value, b.numbers[i], BLOCK_SLACK));

/** Paths are sampled at other moments, so their points are compared where both have one. */
function isSameLine(a: Fact[], b: Fact[]): boolean {
  const [presentA, presentB] = [a, b].map((facts) => facts.filter(({ ageS }) => ageS === undefined));
  if (presentA.length !== presentB.length || !presentA.every((fact, i) => isSameFact(fact, presentB[i]))) return false;
  const [pastA, pastB] = [a, b].map((facts) => facts.filter(({ ageS }) => ageS !== undefined));
  const atSameAge = (fact: Fact): Fact[] => pastB.filter(({ ageS }) => Math.abs(ageS! - fact.ageS!) <= SAME_AGE_S);
  const pairs = pastA.flatMap((fact) => atSameAge(fact).map((other) => [fact, other]));
  if (pairs.length > 0) return pairs.every(([fact, other]) => isSameFact(fact, other));
  // A mover's velocity tells its way. For a thing that has stopped or is lost, only its path does.
  if (presentA.some(({ words }) => words.startsWith('moving'))) return true;
  return pastA.length === 0 ? pastB.length === 0 : isSameFact(pastA[0], pastB[0]);
}

// Ids are counted anew in each run, and everyday labels come when the encoder has time.
const factsOf = (line: string): Fact[] =>
  line
    .replace(/^object \d+( \([a-z ]+\))?/, 'object')
    .split(/[:;] /)
    .map(factOf);

/** The same things, in about the same places, that move in the same way. One block may have more bystanders. */
export function isSameMemory(a: string, b: string): boolean {
  const onlyInA: string[] = [];
  const onlyInB = b.split('\n');
  for (const line of a.split('\n')) {
    const index = onlyInB.findIndex((other) => isSameLine(factsOf(line), factsOf(other)));
    if (index < 0) onlyInA.push(line);
    else onlyInB.splice(index, 1);
  }
  if (onlyInA.length > 0 && onlyInB.length > 0) return false;
  return [...onlyInA, ...onlyInB].every((line) => BYSTANDER.test(line));
}

/** For cameras as JSON. A wrist camera moves a little from frame to frame. */
export function isSamePose(a: unknown, b: unknown): boolean {
  if (typeof a === 'number' && typeof b === 'number') return isNear(a, b, POSE_SLACK);
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  return Object.entries(a).every(([key, value]) => isSamePose(value, (b as Record<string, unknown>)[key]));
}
