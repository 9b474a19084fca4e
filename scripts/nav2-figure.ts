// `./run node scripts/nav2-figure.ts RUNS [PICTURE]`: Nav2's table in docs/results.md and docs/nav2.svg, from the runs that
// test/ros/real-nav2.test.js has written.
import { writeFileSync } from 'node:fs';
import type { Pose } from '../src/core/contracts/messages.ts';
import { footprint, type Box } from '../src/core/geometry/planar.ts';
import { readJsonLines } from '../sim/shared.ts';

type Point = number[];

interface Run {
  mode: string;
  scene: { number: number; side: string; obstacle: Box; goal: Point };
  side: string;
  lengthM: number;
  offM: number;
  clearanceM: number;
  path: Point[];
  /** The keepout mask, with the indices of its occupied cells. */
  wall: { info: { width: number; resolution: number; origin: Pose }; data: number[] };
}

const [file, picture] = process.argv.slice(2);
const runs = readJsonLines<Run>(file);
const aloneIn = (scene: Run['scene']): Run =>
  runs.find((run) => run.mode === 'alone' && run.scene.number === scene.number)!;

console.table(
  [...Map.groupBy(runs, ({ mode }) => mode)].map(([mode, all]) => ({
    mode,
    scenes: all.length,
    'asked side': all.filter(({ side, scene }) => side === scene.side).length,
    'longer than alone': all.filter(({ lengthM, scene }) => lengthM > aloneIn(scene).lengthM).length,
    'mean length (m)': (all.reduce((sum, { lengthM }) => sum + lengthM, 0) / all.length).toFixed(2),
    'farthest from goal (m)': Math.max(...all.map(({ offM }) => offM)).toFixed(2),
    'least clearance (m)': Math.min(...all.map(({ clearanceM }) => clearanceM)).toFixed(2),
  })),
);

function draw({ scene, path, wall }: Run): string {
  const perM = 100;
  const left = -0.6;
  const top = 2;
  const pixel = ([x, y]: Point): string[] => [((x - left) * perM).toFixed(0), ((top - y) * perM).toFixed(0)];
  const points = (list: Point[]): string => [...new Set(list.map((point) => pixel(point).join()))].join(' ');
  const text = (at: Point, words: string, color: string): string =>
    `<text x="${pixel(at)[0]}" y="${pixel(at)[1]}" fill="${color}">${words}</text>`;
  const dot = (at: Point): string => `<circle cx="${pixel(at)[0]}" cy="${pixel(at)[1]}" r="6" fill="#222"/>`;
  const line = (list: Point[], color: string): string =>
    `<polyline points="${points(list.filter((_, i) => i % 4 === 0))}" fill="none" stroke="${color}" stroke-width="4"/>`;
  const { width, resolution, origin } = wall.info;
  const cells = wall.data.map((cell) => {
    const [x, y] = [cell % width, Math.floor(cell / width) + 1].map((index) => index * resolution);
    return `M${pixel([origin.position.x + x, origin.position.y + y]).join()}h${(resolution * perM).toFixed(0)}v${(resolution * perM).toFixed(0)}h-${(resolution * perM).toFixed(0)}z`;
  });
  const [x, y] = scene.obstacle.centre;
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 360" width="700" height="360" font-family="sans-serif" font-size="16">',
    '<rect width="700" height="360" fill="#fff"/>',
    `<path d="${cells.join('')}" fill="#f3c1bb"/>`,
    `<polygon points="${points(footprint(scene.obstacle))}" fill="#2855e1"/>`,
    line(aloneIn(scene).path, '#888'),
    line(path, '#1d8a47'),
    dot([0, 0]),
    dot(scene.goal),
    text([-0.2, -0.3], 'start', '#222'),
    text([scene.goal[0] + 0.15, scene.goal[1] - 0.05], 'goal', '#222'),
    text([-0.4, 1.7], `with sidewise: ${scene.side} of the box`, '#1d8a47'),
    text([0.7, -0.85], 'Nav2 alone', '#666'),
    text([x + 0.7, y - 1.7], '~/keepout', '#b5382a'),
    '</svg>\n',
  ].join('\n');
}

if (picture) writeFileSync(picture, draw(runs.find(({ mode }) => mode === 'advise')!));
