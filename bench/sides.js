// `./run node bench/sides.js SET... [sidewise flags]`: sides with a real model. A set is 00 or 01 (the Franka table), mounts, tote or hints.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, shared } from '../test/support/files.js';
import { frankaPairs, MOUNTS, mountTruth } from '../test/support/truth.js';

const words = process.argv.slice(2);
const firstFlag = [...words, '-'].findIndex((word) => word.startsWith('-'));
const scratch = mkdtempSync(join(tmpdir(), 'sidewise-bench-'));

/** SIDE is the way to pass, and OTHER the opposite one. */
const HINTS = [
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
    shared(folder),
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

function tally(decisions, field) {
  const given = decisions.filter((decision) => ['left', 'right'].includes(decision[field]));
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
  } else if (set === 'hints') {
    for (const mount of ['forward', 'low', 'rolled', 'upside-down']) {
      const { obstacle } = mountTruth(mount).task;
      const tasks = HINTS.flatMap((hint) =>
        [
          ['left', 'right'],
          ['right', 'left'],
        ].map(([id, other]) => ({ id, obstacle, hint: hint.replace('SIDE', id).replace('OTHER', other) })),
      );
      console.log(`hints, ${mount}: ${tally(ask(`simulated/${mount}`, tasks, 'mobile'), 'model_side')}`);
    }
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
