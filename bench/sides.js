// `./run node bench/sides.js SET... [sidewise flags]`: sides with a real model. A set is 00 or 01 (the Franka table), mounts, tote,
// rooms-tuned, rooms-held-out, hints-tuned, hints-held-out, or orders.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import sharp from 'sharp';
import { axesOf, poseWithAxes } from '../src/core/geometry/rigid.ts';
import { readJson, ROOT, shared } from '../test/support/files.js';
import { frankaPairs, MOUNTS, mountTruth, ROOMS, roomPairs } from '../test/support/truth.js';

const words = process.argv.slice(2);
const firstFlag = [...words, '-'].findIndex((word) => word.startsWith('-'));
const scratch = mkdtempSync(join(tmpdir(), 'sidewise-bench-'));

/** SIDE is the way to pass, and OTHER the opposite one. */
const ORDERS = [
  'pass on the SIDE',
  'go SIDE',
  'keep SIDE',
  'stay to the SIDE of it',
  'take the SIDE side',
  'SIDE',
  'go around it on the SIDE',
  'please use the SIDE-hand side',
  'there is a person on the OTHER',
  'the OTHER side is blocked',
  'the SIDE side is free',
  'there is more room on the SIDE',
  'do not go OTHER',
  'avoid the OTHER side',
];

function ask(folder, tasks, robot) {
  writeFileSync(join(scratch, 'tasks.json'), JSON.stringify(tasks));
  const given = [
    'ask',
    resolve(shared(), folder),
    '--json',
    '--robot',
    robot,
    '--tasks',
    join(scratch, 'tasks.json'),
    ...words.slice(firstFlag),
  ];
  let stdout;
  try {
    stdout = execFileSync(join(ROOT, 'bin/sidewise'), given, { stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: 1e8 });
  } catch (error) {
    if (error.status !== 1) throw error;
    stdout = error.stdout;
  }
  return stdout
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The same frame as in a mirror. */
async function mirrored(frame) {
  const folder = mkdtempSync(join(scratch, 'mirrored-'));
  await sharp(shared(frame, 'color.png')).flop().toFile(join(folder, 'color.png'));
  await sharp(shared(frame, 'depth.png')).toColourspace('grey16').flop().toFile(join(folder, 'depth.png'));
  const { width, height, k, base_from_optical: pose } = readJson(shared(frame, 'camera.json'));
  const flip = ([x, y, z]) => [x, -y, z];
  const [right, , forward] = axesOf(pose).map(flip);
  const base_from_optical = poseWithAxes(
    flip(pose.translation),
    right.map((value) => -value),
    forward,
  );
  writeFileSync(
    join(folder, 'camera.json'),
    JSON.stringify({ width, height, k: k.with(2, width - 1 - k[2]), base_from_optical }),
  );
  return folder;
}

async function hints(set) {
  const lines = readFileSync(join(ROOT, 'bench/hints.jsonl'), 'utf8').trim().split('\n');
  const cases = lines.map((line) => JSON.parse(line)).filter((one) => one.set === set);
  const decisions = [];
  for (const [frame, some] of Map.groupBy(cases, (one) => one.frame)) {
    const robot = frame.includes('franka') ? 'arm' : 'mobile';
    const tasks = some.map(({ side, obstacle, hint }) => ({ id: side, obstacle, hint }));
    const swapped = tasks.map((task) => ({ ...task, id: task.id === 'left' ? 'right' : 'left' }));
    decisions.push(...ask(frame, tasks, robot), ...ask(await mirrored(frame), swapped, robot));
  }
  return decisions;
}

/** Also lists the misses. */
function tally(decisions, field) {
  const given = decisions.filter((decision) => ['left', 'right'].includes(decision[field]));
  for (const { task, status, confidence, [field]: side } of decisions)
    if (side !== task.id)
      console.error(
        `  ${field} ${side ? 'wrong' : 'none'}: ${task.target || task.hint} | ${task.obstacle} (${status}, ${confidence?.toFixed(2)})`,
      );
  const wrong = given.filter((decision) => decision[field] !== decision.task.id).length;
  return `${field}: ${given.length - wrong} right, ${wrong} wrong, ${decisions.length - given.length} none`;
}

for (const set of words.slice(0, firstFlag)) {
  if (set === 'mounts') {
    for (const mount of MOUNTS) {
      const { task, side, gapOf } = mountTruth(mount);
      const [decision] = ask(`simulated/${mount}`, [task], 'mobile');
      console.log(
        `${mount}: ${decision.status}, ${decision.side} (true: ${side}; model: ${decision.model_side || 'unsure'}), ${gapOf(decision).toFixed(2)} m from the obstacle`,
      );
    }
  } else if (set === 'orders') {
    for (const mount of ['forward', 'low', 'rolled', 'upside-down']) {
      const { obstacle } = mountTruth(mount).task;
      const tasks = ORDERS.flatMap((hint) =>
        [
          ['left', 'right'],
          ['right', 'left'],
        ].map(([id, other]) => ({ id, obstacle, hint: hint.replace('SIDE', id).replace('OTHER', other) })),
      );
      console.log(`orders, ${mount}: ${tally(ask(`simulated/${mount}`, tasks, 'mobile'), 'side')}`);
    }
  } else if (set.startsWith('hints-')) {
    console.log(`${set}: ${tally(await hints(set.slice('hints-'.length)), 'model_side')}`);
  } else if (Object.hasOwn(ROOMS, set)) {
    const decisions = ROOMS[set].flatMap((room) => ask(`real/rooms/${room}`, roomPairs(room), 'mobile'));
    console.log(`${set}: ${tally(decisions, 'model_side')}`);
  } else if (set === 'tote') {
    for (const camera of ['camera-0', 'camera-1']) {
      const [{ status, side, image_side }] = ask(
        `real/tote/${camera}`,
        [{ target: 'pink scissors', obstacle: 'blue torch' }],
        'arm',
      );
      console.log(`tote/${camera}: ${status}, ${side} (in the picture: ${image_side})`);
    }
  } else {
    const decisions = ask(`real/franka-table/${set}`, [...frankaPairs(set), { target: 'A dog' }], 'arm');
    const dog = decisions.pop();
    console.log(
      `franka-table/${set}: ${tally(decisions, 'side')}; ${tally(decisions, 'model_side')}; a dog: ${dog.status}`,
    );
  }
}
rmSync(scratch, { recursive: true });
