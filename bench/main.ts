// `./run bench [--long] [PART...]`: each speed beside its peer, in one run. docs/performance.md explains the lines.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { franka, room } from './speed/first-goal.ts';
import { fleet } from './speed/fleet.ts';
import { kitchen } from './speed/kitchen.ts';
import { lidar } from './speed/lidar.ts';
import { memory } from './speed/memory.ts';
import { liveNode } from './speed/node.ts';
import { perception } from './speed/perception.ts';
import { replan, rooms } from './speed/rooms.ts';
import { scaling } from './speed/scaling.ts';
import { openWorkbench, type Part } from './speed/workbench.ts';

const USUAL: Record<string, Part> = { perception, scaling, kitchen, replan, node: liveNode, lidar, franka, room };
const ALL: Record<string, Part> = { ...USUAL, fleet, memory, rooms };

const { values, positionals } = parseArgs({
  options: { long: { type: 'boolean' } },
  allowPositionals: true,
  strict: false,
});
const unknown = [
  ...positionals.filter((name) => !Object.hasOwn(ALL, name)),
  ...Object.keys(values).filter((flag) => flag !== 'long'),
];
if (unknown.length > 0) {
  console.error(`There is no part or flag "${unknown[0]}"; give --long, or any of ${Object.keys(ALL).join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus().length} cores, ${cpus()[0].model.trim()}, Node ${process.versions.node}`);
const verdicts: boolean[] = [];
const workbench = openWorkbench();
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(values.long ? ALL : USUAL)) {
    for await (const { what, measured, target, held } of ALL[name](workbench)) {
      console.log(`${held ? 'held  ' : 'MISSED'} ${what}\n         ${measured}\n         target: ${target}`);
      verdicts.push(held);
    }
  }
} finally {
  await workbench.close();
}
console.log(`${verdicts.filter(Boolean).length} of ${verdicts.length} targets held`);
