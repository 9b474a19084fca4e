// `./run node bench/bags.js [NAME=VALUE...]`: tracking and delays on the evaluation bags, and what a longer bag costs.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseAssignment } from '../src/io/config/parameters.ts';
import { planarDistance } from '../src/core/geometry/planar.ts';
import { distance, fromXyz, length, plus, yawPose } from '../src/core/geometry/rigid.ts';
import { openOracle } from '../src/runtime/answer.ts';
import { recordsOf, replayBag, writeMcap } from '../test/support/bags.js';
import { readJson, ROOT, shared } from '../test/support/files.js';
import { picturesIn } from '../test/support/scripted.js';
import { bagTruth, spreadOf } from '../test/support/truth.js';
import { ball, box, settingsWith, World } from '../test/support/world.js';

const centreOf = ({ pose }) => fromXyz(pose.position);
const nearest = (objects, point) =>
  objects.toSorted((a, b) => distance(centreOf(a), point) - distance(centreOf(b), point))[0];
const worst = (values) => Math.max(...values).toFixed(3);
const fastest = (objects) => worst(objects.map(({ velocity }) => length(fromXyz(velocity))));

async function crossing() {
  const [{ frames }, truth] = [
    await replayBag(shared('bags/crossing')),
    bagTruth('crossing').frames.map(({ objects }) => objects[1]),
  ];
  const { id } = nearest(frames[0].objects, truth[0].centre_m);
  const errors = frames.slice(10).map(({ objects }, i) => {
    const [seen, { centre_m, velocity_mps }] = [objects.find((object) => object.id === id), truth[10 + i]];
    return [
      distance(fromXyz(seen.velocity), velocity_mps),
      planarDistance(plus(centreOf(seen), fromXyz(seen.velocity)), plus(centre_m, velocity_mps)),
    ];
  });
  const still = fastest(frames.flatMap(({ objects }) => objects.filter((object) => object.id !== id)));
  console.log(
    `crossing: velocity within ${worst(errors.map(([v]) => v))} m/s, 1 s prediction within ${worst(errors.map(([, p]) => p))} m; still things ${still} m/s`,
  );
}

async function drivePast() {
  const oracle = openOracle(
    settingsWith(Object.assign({}, ...process.argv.slice(2).map(parseAssignment))).model,
    () => {},
    console.error,
  );
  let undelayed;
  for (const delayS of [0, 2, 6]) {
    const asked = [];
    const answer = (question) => (question.kind === 'model' && asked.push(question), oracle.answer(question));
    const { frames } = await replayBag(shared('bags/drive-past'), {
      task: { target: 'yellow duck', obstacle: 'blue box' },
      answer,
      delayS,
    });
    const decisions = frames.map(({ decision }) => decision);
    const goals = bagTruth('drive-past').goalsOf(decisions);
    undelayed ??= goals;
    const sides = new Set(decisions.slice(10 * delayS).map(({ side }) => side));
    const apart = worst(goals.flatMap((goal, i) => (goal && undelayed[i] ? distance(goal, undelayed[i]) : [])));
    console.log(
      `drive-past, ${delayS} s late: ${[...sides].join(' and ')}; goal within ${spreadOf(goals.filter(Boolean)).toFixed(3)} m of its median and ${apart} m of the undelayed one; ` +
        `${picturesIn(asked)} pictures; still things ${fastest(frames.flatMap(({ objects }) => objects))} m/s`,
    );
  }
  await oracle.close();
}

async function franka() {
  const { objects } = readJson(shared('real/franka-table/00/objects.json'));
  const places = [];
  for (const style of ['realsense', 'zed', 'compressed']) {
    const { frames } = await replayBag(shared('bags', `franka-${style}`), { parameters: { 'robot.kind': 'arm' } });
    places.push(objects.map(({ surface_m }) => centreOf(nearest(frames[0].objects, surface_m))));
  }
  console.log(
    `franka bags: positions within ${worst(places.flatMap((run) => run.map((centre, i) => distance(centre, places[0][i]))))} m`,
  );
}

async function scaling() {
  const folder = mkdtempSync(join(tmpdir(), 'sidewise-bench-'));
  const solids = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
  // Not maxRSS, which a child inherits from this process.
  const reportMemory = `import { readFileSync } from "node:fs";
    process.on("exit", () => console.error(/VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]))`;
  for (const seconds of [30, 300]) {
    const shots = new World().film(seconds, (t) => ({
      solids,
      pose: yawPose([Math.sin(t / 3) / 2, 0, 0], Math.sin(t) / 4),
    }));
    const bag = await writeMcap(join(folder, `${seconds}.mcap`), recordsOf(shots), 'zstd');
    const startMs = performance.now();
    const env = { ...process.env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(reportMemory)}` };
    const { stderr } = spawnSync(join(ROOT, 'bin/sidewise'), ['replay', bag, '--objects'], {
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const peakMb = Number(stderr.toString().trim().split('\n').at(-1)) / 1024;
    console.log(
      `a ${seconds} s bag: ${((performance.now() - startMs) / 1000).toFixed(1)} s, ${peakMb.toFixed(0)} MB at most`,
    );
  }
  rmSync(folder, { recursive: true });
}

for (const part of [crossing, drivePast, franka, scaling]) await part();
