// /diagnostics: one status each for the inputs, TF, the model and the output.
import { fault, type Decision, type Fault, type Status } from '../../core/contracts/index.ts';
import type { Topics } from '../../io/sensors/intake.ts';
import { finding, type Finding } from '../../runtime/checks/finding.ts';
import type { LiveLoop } from '../../runtime/live.ts';
import type { Log } from '../client/log.ts';
import type { Node, Publisher } from '../client/rcl.ts';
import { mismatchesOf, type Mismatch } from '../inputs/subscriptions.ts';

interface Health {
  decision: Decision;
  tfFault?: Fault;
  model: { faults: Fault[]; isGettingModel: boolean };
  timeoutS: number;
}

type Verdict = [level: number, message: string];

const OK = 0;
const WARN = 1;
const ERROR = 2;
/** Discovery takes a moment, so an input that is missing at first is not logged yet. */
const DISCOVERY_MS = 5000;
const HEALTHY: Status[] = ['ok', 'reached', 'idle', 'thinking'];
const UNDECIDED: Status[] = ['not_found', 'ambiguous', 'blocked', 'preempted', 'cancelled', 'timeout'];

/** Adds input that contradicts itself, so that one problem does not hide another. */
function withFindings([level, message]: Verdict, findings: Finding[] = []): Verdict {
  if (findings.length === 0) return [level, message];
  const texts = new Set([...(level === OK ? [] : [message]), ...findings.map(({ text }) => text)]);
  return [Math.max(level, findings[0].level === 'error' ? ERROR : WARN), [...texts].join(' ')];
}

function modelVerdict({ faults, isGettingModel }: Health['model']): Verdict {
  if (faults.length > 0) return [ERROR, faults.map(({ detail }) => detail).join(' ')];
  return isGettingModel ? [WARN, 'A model is being fetched; a task waits for it.'] : [OK, 'No request has failed.'];
}

export class Diagnostics {
  readonly #node: Node;
  readonly #topics: Topics;
  readonly #loop: LiveLoop;
  readonly #log: Log;
  readonly #publisher: Publisher;
  #last = { atMs: performance.now(), color: 0, depth: 0, lidar: 0, used: 0 };
  #usedAtMs = performance.now();
  #usualHz = 0;
  #startedAtMs = 0;
  #lastSilence?: Fault;
  /** The parts whose last line in the log is a warning. */
  readonly #warnedOf = new Set<string>();

  constructor(node: Node, topics: Topics, loop: LiveLoop, log: Log) {
    this.#node = node;
    this.#topics = topics;
    this.#loop = loop;
    this.#log = log;
    this.#publisher = node.createPublisher('diagnostic_msgs/msg/DiagnosticArray', '/diagnostics');
  }

  /** Call on activation, so that the time while inactive does not count as a slow camera. */
  start(): void {
    this.#startedAtMs = performance.now();
    this.#usualHz = 0;
  }

  /** Call once a second, by a steady clock. */
  report({ decision, tfFault, model, timeoutS }: Health): void {
    const loop = this.#loop;
    const { color, depth, lidar, dropped } = loop.intake.counts;
    const now = { atMs: performance.now(), color, depth, lidar, used: loop.framesUsed };
    const [colorHz, depthHz, lidarHz, usedHz] = (['color', 'depth', 'lidar', 'used'] as const).map(
      (key) => ((now[key] - this.#last[key]) * 1000) / (now.atMs - this.#last.atMs),
    );
    this.#last = now;
    if (usedHz > 0) this.#usedAtMs = now.atMs;
    const mismatches = mismatchesOf(this.#node, this.#topics, [this.#node.resolveTopicName('~/task')]);
    const silence = this.#silence(mismatches);
    // While no image is counted, another cause tells why those that come are refused.
    const hasOtherCause = color === 0 && loop.dropCause !== undefined && loop.dropCause !== this.#lastSilence;
    if (silence && !hasOtherCause) loop.drop((this.#lastSilence = silence));

    const found = Object.groupBy([...loop.checks.findings, ...this.#detectorFindings()], ({ check }) =>
      check === 'tf' ? 'tf' : 'inputs',
    );
    const timedOut = (now.atMs - this.#usedAtMs) / 1000 > timeoutS;
    const inputs = withFindings(this.#inputs(usedHz, timedOut, mismatches), found.inputs);
    const tf = tfFault ?? (loop.dropCause?.status === 'no_transform' ? loop.dropCause : undefined);
    const level = HEALTHY.includes(decision.status) ? OK : UNDECIDED.includes(decision.status) ? WARN : ERROR;
    const parts: [string, Verdict, Record<string, string | number>][] = [
      [
        'inputs',
        inputs,
        {
          'colour Hz': colorHz.toFixed(1),
          'depth Hz': depthHz.toFixed(1),
          ...(lidar > 0 && { 'lidar Hz': lidarHz.toFixed(1) }),
          'used Hz': usedHz.toFixed(1),
          'frames dropped': dropped,
        },
      ],
      ['tf', withFindings(tf ? [ERROR, tf.detail] : [OK, 'The robot’s pose is known.'], found.tf), {}],
      ['model', modelVerdict(model), { name: decision.model }],
      ['output', [level, decision.detail], { status: decision.status, task: decision.task.id, side: decision.side }],
    ];
    const hardware_id = this.#node.getFullyQualifiedName();
    this.#publisher.publish({
      header: { stamp: decision.header.stamp, frame_id: '' },
      status: parts.map(([part, [partLevel, message], values]) => ({
        level: partLevel,
        name: `${hardware_id.slice(1)}: ${part}`,
        message,
        hardware_id,
        values: Object.entries(values).map(([key, value]) => ({ key, value: String(value) })),
      })),
    });
    for (const { text } of mismatches) this.#log.warn(text);
    for (const [part, verdict] of parts.slice(0, 3)) this.#logVerdict(part, verdict);
  }

  #logVerdict(part: string, [level, message]: Verdict): void {
    if (level === OK) {
      if (this.#warnedOf.delete(part)) this.#log.logger.info(`The problem with the ${part} has cleared.`);
    } else if (part === 'model' || performance.now() - this.#startedAtMs > DISCOVERY_MS) {
      this.#log.warn(message);
      this.#warnedOf.add(part);
    }
  }

  /** A fault if an image topic has never had a message. */
  #silence(mismatches: Mismatch[]): Fault | undefined {
    const stream = (['color', 'depth'] as const).find(
      (each) => this.#topics[each] && this.#loop.intake.counts[each] === 0,
    );
    if (!stream) return undefined;
    const topic = this.#topics[stream];
    const advice =
      mismatches.find((mismatch) => mismatch.topic === topic)?.text ??
      `start the camera or remap the topic; ${stream === 'color' ? '`sidewise doctor` finds it' : 'if it has no depth, set depth.source'}.`;
    return fault('no_input', `Nothing has come on ${this.#withPublishers(topic)}; ${advice}`);
  }

  #detectorFindings(): Finding[] {
    const { engine } = this.#loop;
    const topic = this.#topics.detections;
    if (!topic || !engine.frame || !engine.detectorFault) return [];
    return [
      finding(
        'error',
        'detections',
        `${engine.detectorFault.detail} They are read from ${this.#withPublishers(topic)}.`,
      ),
    ];
  }

  #withPublishers(topic: string): string {
    const count = this.#node.getPublishersInfoByTopic(topic).length;
    return `${topic}, which has ${count} publisher${count === 1 ? '' : 's'}`;
  }

  #inputs(usedHz: number, timedOut: boolean, mismatches: Mismatch[]): Verdict {
    const { dropCause, framesUsed } = this.#loop;
    const usualHz = this.#usualHz;
    this.#usualHz += (usedHz - usualHz) * (usedHz > usualHz ? 0.5 : 0.05);
    if (timedOut || framesUsed === 0)
      return [ERROR, dropCause?.detail ?? `No frame is coming on ${this.#topics.color}; check the camera.`];
    // The margin of 1 Hz is for slow cameras, where a second without a frame is normal.
    const slow =
      usedHz < 0.6 * usualHz - 1 &&
      `Frames have slowed from ${usualHz.toFixed(0)} to ${usedHz.toFixed(0)} Hz; check the camera and the load.`;
    const warning = dropCause?.detail ?? mismatches.at(0)?.text ?? slow;
    return warning ? [WARN, warning] : [OK, 'Frames are coming.'];
  }
}
