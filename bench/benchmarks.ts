// Every benchmark. ./run installs ROS, Open3D and Ollama only for the names that it lists.
import { agreement } from './accuracy/agreement.ts';
import { chinese } from './accuracy/chinese.ts';
import { delays } from './accuracy/delays.ts';
import { detector } from './accuracy/detector.ts';
import { hints } from './accuracy/hints.ts';
import { names } from './accuracy/names.ts';
import { nav2 } from './accuracy/nav2.ts';
import { plainCamera } from './accuracy/plain-camera.ts';
import { barn, crowds } from './accuracy/public-sets.ts';
import { questions } from './accuracy/questions.ts';
import { roomsOf } from './accuracy/rooms.ts';
import { sentences } from './accuracy/sentences.ts';
import { mounts, sides } from './accuracy/sides.ts';
import { taught, taughtDistances, taughtMotion, taughtSides } from './accuracy/taught.ts';
import { tracking } from './accuracy/tracking.ts';
import { walkers } from './accuracy/walkers.ts';
import { episodes, errandsWith, realModels, trueMasks, worldsWith } from './accuracy/worlds.ts';
import { franka, lounge } from './speed/first-goal.ts';
import { fleet } from './speed/fleet.ts';
import { kitchen } from './speed/kitchen.ts';
import { largeMap } from './speed/large-map.ts';
import { lidar } from './speed/lidar.ts';
import { longBag } from './speed/long-bag.ts';
import { memory } from './speed/memory.ts';
import { liveNode } from './speed/node.ts';
import { perception } from './speed/perception.ts';
import { question } from './speed/question.ts';
import { reading } from './speed/reading.ts';
import { replan } from './speed/replan.ts';
import { scaling } from './speed/scaling.ts';
import { soak } from './speed/soak.ts';
import type { Flags, Measure } from './workbench.ts';

export interface Benchmark {
  name: string;
  about: string;
  measure: Measure;
  runs: 'usually' | 'with --long' | 'by name';
  needsRecordings?: boolean;
  takes?: (keyof Flags)[];
}

type Group = Omit<Benchmark, 'name' | 'about' | 'measure'>;

const RENDERED: Group = { runs: 'usually' };
const RECORDED: Group = { runs: 'usually', needsRecordings: true };
const LONG: Group = { runs: 'with --long' };
const SIMULATED: Group = { runs: 'with --long', takes: ['count', 'first', 'set'] };
const REAL_MODEL: Group = { runs: 'by name', needsRecordings: true, takes: ['count', 'set'] };
const TAUGHT: Group = { runs: 'by name', needsRecordings: true, takes: ['count', 'world', 'set'] };
const WORLDS: Group = { runs: 'by name', takes: ['count', 'first', 'world', 'set'] };
const ERRANDS: Group = { runs: 'by name', takes: ['count', 'first', 'family', 'world', 'set'] };

export const BENCHMARKS: Benchmark[] = [
  { ...RECORDED, name: 'perception', about: 'perceive against Open3D', measure: perception },
  { ...RENDERED, name: 'scaling', about: 'a frame with more objects, driving or pixels', measure: scaling },
  { ...RECORDED, name: 'kitchen', about: 'the time for a frame of a real recording', measure: kitchen },
  { ...RENDERED, name: 'replan', about: 'the time of a replan', measure: replan },
  { runs: 'usually', name: 'reading', about: 'the time to read the hardest texts', measure: reading },
  { ...RECORDED, name: 'question', about: 'the embedded model against Ollama', measure: question },
  { ...RENDERED, name: 'node', about: 'the node on real topics', measure: liveNode },
  { ...RENDERED, name: 'lidar', about: 'the node with a scan or a cloud', measure: lidar },
  { ...RENDERED, name: 'large-map', about: 'a map of 4,000 by 4,000 cells', measure: largeMap },
  { ...RECORDED, name: 'franka', about: 'the time to a first goal on a table', measure: franka },
  { ...RECORDED, name: 'lounge', about: 'the time to a first goal in a room', measure: lounge },
  { ...RECORDED, name: 'tracking', about: 'positions and velocities in bags', measure: tracking },
  { runs: 'usually', name: 'sentences', about: 'sentences read rightly', measure: sentences },

  { ...LONG, name: 'fleet', about: 'ten nodes on one batching server', measure: fleet, takes: ['count'] },
  { ...LONG, name: 'memory', about: 'the node over twenty minutes', measure: memory },
  { ...LONG, name: 'long-bag', about: 'replaying a bag that is ten times as long', measure: longBag },
  {
    ...SIMULATED,
    name: 'rooms',
    about: 'thirteen families of room',
    takes: ['count', 'first', 'family', 'set'],
    measure: roomsOf({ kind: 'usual', count: 1000, first: 20_000, maxFailures: 5 }),
  },
  {
    ...SIMULATED,
    name: 'rooms-scan',
    about: 'those that a scan sees whole, with no depth',
    measure: roomsOf({ kind: 'usual', count: 150, first: 22_000, maxFailures: 5, hasScan: true }),
  },
  {
    ...SIMULATED,
    name: 'rooms-long',
    about: 'a robot of 0.7 by 0.4 m, with inertia',
    measure: roomsOf({ kind: 'long robot', count: 1000, first: 20_000, maxFailures: 20 }),
  },
  { ...SIMULATED, name: 'barn', about: 'clutter, with a footprint and inertia', needsRecordings: true, measure: barn },
  {
    ...SIMULATED,
    name: 'crowds',
    about: 'crossing among recorded pedestrians',
    needsRecordings: true,
    measure: crowds,
  },
  {
    ...SIMULATED,
    name: 'closed-side',
    about: 'the asked side is closed',
    measure: roomsOf({ kind: 'closed side', count: 200, first: 20_000, maxFailures: 0 }),
  },
  {
    ...SIMULATED,
    name: 'forbidden-side',
    about: 'the only open side is forbidden',
    measure: roomsOf({ kind: 'forbidden side', count: 100, first: 20_000, maxFailures: 0 }),
  },
  {
    ...SIMULATED,
    name: 'level-end',
    about: 'the task ends level with the obstacle',
    measure: roomsOf({ kind: 'level end', count: 100, first: 20_000, maxFailures: 0 }),
  },
  {
    ...SIMULATED,
    name: 'late-answers',
    about: 'five mounts, and answers up to 15 s late',
    measure: roomsOf({ kind: 'late answers', count: 200, first: 0, maxFailures: 0 }),
  },

  {
    ...REAL_MODEL,
    name: 'agreement',
    about: 'the embedded model against PyTorch',
    takes: ['count', 'first'],
    measure: agreement,
  },
  { ...WORLDS, name: 'worlds', about: 'generated tasks in furnished worlds', measure: worldsWith(realModels) },
  { ...WORLDS, name: 'true-masks', about: 'the same, with scripted models', measure: worldsWith(trueMasks) },
  {
    ...ERRANDS,
    name: 'errands',
    about: 'several steps, between, through and follow',
    measure: errandsWith(realModels),
  },
  { ...ERRANDS, name: 'true-errands', about: 'the same, with scripted models', measure: errandsWith(trueMasks) },
  { ...ERRANDS, name: 'nav2', about: 'the real Nav2 drives; it must be sourced', measure: nav2 },
  {
    ...WORLDS,
    name: 'soak',
    about: 'two hours of tasks, killed workers and lost sensors',
    takes: ['minutes', 'first', 'world', 'set'],
    measure: soak,
  },
  { ...REAL_MODEL, name: 'episodes', about: "the house's 22 episodes", takes: ['set'], measure: episodes },
  { ...REAL_MODEL, name: 'names', about: 'things found, and absent names refused', measure: names },
  { ...REAL_MODEL, name: 'questions', about: 'answers about real frames', measure: questions },
  { ...REAL_MODEL, name: 'chinese', about: 'Chinese commands and questions in real frames', measure: chinese },
  { ...REAL_MODEL, name: 'sides', about: 'the side for pairs of things in real frames', measure: sides },
  { ...TAUGHT, name: 'taught', about: 'the model alone: the next three', measure: taught },
  { ...TAUGHT, name: 'taught-sides', about: 'sides in the picture and from the base', measure: taughtSides },
  { ...TAUGHT, name: 'taught-metres', about: 'distances in real rooms', measure: taughtDistances },
  { ...TAUGHT, name: 'taught-motion', about: 'where real people will be, from the memory', measure: taughtMotion },
  { ...REAL_MODEL, name: 'mounts', about: 'the side with six camera mounts', measure: mounts },
  { ...REAL_MODEL, name: 'hints', about: 'the side that a hint means', measure: hints },
  { ...REAL_MODEL, name: 'walkers', about: 'behind and in front of real people', takes: ['set'], measure: walkers },
  {
    ...REAL_MODEL,
    name: 'detector',
    about: "the node with DETR's boxes, and no encoder",
    takes: ['slower', 'set'],
    measure: detector,
  },
  { ...REAL_MODEL, name: 'plain-camera', about: 'places with no depth image', measure: plainCamera },
  { ...REAL_MODEL, name: 'delays', about: 'the goal when answers are late', takes: ['set'], measure: delays },
];
