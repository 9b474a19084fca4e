// Results go to stdout; logs and progress go to stderr.
import { once } from 'node:events';
import type { Decision, Pose, TrackedObjects, Xyz } from '../core/contracts/messages.ts';
import type { Progress } from '../core/contracts/progress.ts';
import { evidenceOf, headlineOf } from '../io/drawing/decision-picture.ts';

const BAR_WIDTH = 24;
let barShown = false;

function clearBar(): void {
  if (barShown) process.stderr.write('\r\x1b[K');
  barShown = false;
}

export function warn(text: string): void {
  clearBar();
  process.stderr.write(`sidewise: ${text}\n`);
}

/** Waits for a slow reader, so that output does not pile up in memory. */
export async function print(text: string): Promise<void> {
  clearBar();
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

/** A bar on a terminal. In a log, a line every few seconds, and none for a job that is over by then. */
export function progressBar(): Progress {
  let job = { label: '', startMs: 0, shownMs: 0 };
  return (label, done, total) => {
    const nowMs = performance.now();
    if (label !== job.label) job = { label, startMs: nowMs, shownMs: nowMs };
    const { isTTY, columns } = process.stderr;
    if (isTTY && done === total) return clearBar();
    if (nowMs - job.shownMs < (isTTY ? 100 : 5000)) return;
    job.shownMs = nowMs;
    const share = total > 0 ? Math.min(1, done / total) : 0;
    const leftS = Math.round((((nowMs - job.startMs) / 1000) * (1 - share)) / share);
    const bar = '#'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
    const line = share > 0 ? `${label} [${bar}] ${Math.floor(share * 100)}%, ${leftS} s left` : `${label}: ${done}`;
    process.stderr.write(isTTY ? `\r\x1b[K${line.slice(0, columns - 1 || undefined).slice(0, 200)}` : `${line}\n`);
    barShown = isTTY;
  };
}

const xyz = ({ x, y, z }: Xyz): string =>
  `(${[x, y, z].map((value) => (Math.abs(value) < 0.005 ? 0 : value).toFixed(2)).join(', ')})`;
const place = ({ position }: Pose): string => xyz(position);

export function describeDecision(decision: Decision): string {
  const { header, objects, vias, goal, clearance, route, detail } = decision;
  if (route.poses.length === 0) return `${headlineOf(decision)}: ${detail}`;
  const lines = [
    evidenceOf(decision),
    ...objects.map(({ role, id, label, pose }) => `${role} id:${id} ${label ? `${label} ` : ''}at ${place(pose)}`),
    ...vias.map((via) => `via  ${place(via)}`),
    `goal ${place(goal)} m in ${header.frame_id}${Number.isNaN(clearance) ? '' : `, clearance ${clearance.toFixed(2)} m`}`,
  ];
  return [`${headlineOf(decision)}. ${detail}`, ...lines.filter(Boolean)].join('\n  ');
}

export function decisionLine(decision: Decision): string {
  const { route, goal, vias, detail } = decision;
  return `${headlineOf(decision)}: ${route.poses.length > 0 ? `goal ${place(goal)}${vias.length > 0 ? `, next ${place(vias[0])}` : ''}` : detail}`;
}

export function objectsLine({ objects }: TrackedObjects): string {
  const described = objects.map(
    ({ id, pose, velocity }) => `id:${id} ${place(pose)}${velocity.x || velocity.y ? ` moving ${xyz(velocity)}` : ''}`,
  );
  return described.join('; ') || 'nothing';
}

/** Says each thing once, however often it recurs and whatever numbers are in it. */
export function warnOnce(): (text: string) => void {
  const said = new Set<string>();
  return (text) => {
    const kind = text.replace(/[\d.]+/g, '');
    if (said.has(kind) || said.size >= 50) return;
    said.add(kind);
    warn(text);
  };
}
