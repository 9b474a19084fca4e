// Results go to stdout; logs and progress go to stderr.
import type { Decision, Pose, Progress, SceneAnswer, TrackedObjects } from '../core/contracts/index.ts';
import { xyzText } from '../core/geometry/index.ts';
import { evidenceOf, headlineOf } from '../io/drawing/decision-picture.ts';
import { withoutSecrets } from '../model/secrets.ts';
import { once } from 'node:events';

const BAR_WIDTH = 24;
const MAX_WARNINGS = 50;

let isBarShown = false;

/** Replaces the bar; with no line, erases it. */
function showBar(line = ''): void {
  const { stderr } = process;
  if (!line && !isBarShown) return;
  isBarShown = line !== '';
  stderr.cursorTo(0);
  stderr.write(line.slice(0, (stderr.columns || 80) - 1));
  stderr.clearLine(1);
}

export function warn(text: string): void {
  showBar();
  process.stderr.write(`sidewise: ${withoutSecrets(text)}\n`);
}

/** Waits for a slow reader, so that output does not pile up in memory. */
export async function print(text: string): Promise<void> {
  showBar();
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

/** A bar on a terminal. In a log, a line every few seconds, and none for a job that is over by then. */
export function progressBar(): Progress {
  let job = { label: '', startMs: 0, shownMs: 0 };
  return (label, done, total) => {
    const nowMs = performance.now();
    if (label !== job.label) job = { label, startMs: nowMs, shownMs: nowMs };
    const { isTTY } = process.stderr;
    if (isTTY && done === total) return showBar();
    if (nowMs - job.shownMs < (isTTY ? 100 : 5000)) return;
    job.shownMs = nowMs;
    const share = total > 0 ? Math.min(1, done / total) : 0;
    const leftS = Math.round((((nowMs - job.startMs) / 1000) * (1 - share)) / share);
    const bar = '#'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
    const line = share > 0 ? `${label} [${bar}] ${Math.floor(share * 100)}%, ${leftS} s left` : `${label}: ${done}`;
    if (isTTY) showBar(line);
    else process.stderr.write(`${line}\n`);
  };
}

const place = ({ position }: Pose): string => xyzText(position);

/** How a sentence was read. */
export function readingOf({ task, steps }: Decision): string {
  const { destination, ...fields } = task;
  const { header, pose } = destination;
  const given = Object.entries({
    ...fields,
    id: '',
    instruction: '',
    destination: header.frame_id && `${place(pose)} in ${header.frame_id}`,
  });
  const inWords = steps.map((text, i) => `\n  step ${i + 1}: ${text}`);
  const inFields = given.flatMap(([field, value]) => (value ? `${field} "${value}"` : []));
  return `read as: ${inFields.join(', ') || steps[0] || 'no task'}${inWords.join('')}`;
}

export function describeDecision(decision: Decision): string {
  const { header, objects, vias, goal, clearance, route, detail } = decision;
  if (route.poses.length === 0) return `${headlineOf(decision)}: ${detail}`;
  const lines = [
    evidenceOf(decision),
    ...objects.map(({ role, id, label, pose }) => `${role} id:${id} ${label ? `${label} ` : ''}at ${place(pose)}`),
    ...vias.map((waypoint) => `waypoint ${place(waypoint)}`),
    `goal ${place(goal)} m in ${header.frame_id}${Number.isNaN(clearance) ? '' : `, clearance ${clearance.toFixed(2)} m`}`,
  ];
  return [`${headlineOf(decision)}. ${detail}`, ...lines.filter(Boolean)].join('\n  ');
}

export function describeAnswer({ status, answer, objects, header, model_side, geometry_side }: SceneAnswer): string {
  const sides = [model_side && `model: ${model_side}`, geometry_side && `depth: ${geometry_side}`].filter(Boolean);
  const things = objects.map(
    ({ id, label, pose }) =>
      `${[id > 0 && `id:${id}`, label].filter(Boolean).join(' ')} at ${place(pose)} m in ${header.frame_id}`,
  );
  return [`${status}: ${answer}`, sides.join(', '), ...things].filter(Boolean).join('\n  ');
}

export function decisionLine(decision: Decision): string {
  const { route, goal, vias, detail } = decision;
  return `${headlineOf(decision)}: ${route.poses.length > 0 ? `goal ${place(goal)}${vias.length > 0 ? `, next ${place(vias[0])}` : ''}` : detail}`;
}

export function objectsLine({ header, objects }: TrackedObjects): string {
  const described = objects.map(
    ({ id, pose, velocity }) =>
      `id:${id} ${place(pose)}${velocity.x || velocity.y ? ` moving ${xyzText(velocity)}` : ''}`,
  );
  return described.length > 0 ? `${described.join('; ')} (in ${header.frame_id})` : 'nothing';
}

/** Prints one warning of each kind. By default, those that differ only in their numbers are of one kind. */
export function warnOnce(kindOf = (text: string): string => text.replace(/[\d.]+/g, '')): (text: string) => void {
  const printed = new Set<string>();
  return (text) => {
    const kind = kindOf(text);
    if (printed.has(kind) || printed.size >= MAX_WARNINGS) return;
    printed.add(kind);
    warn(text);
  };
}

export const warnWithoutRepeats = (): ((text: string) => void) => warnOnce((text) => text);
