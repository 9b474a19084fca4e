// The files of `replay --out` and `replay --picture`.
import { writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { Canvas } from '@napi-rs/canvas';
import { InputError, isFault } from '../core/contracts/index.ts';
import { toSeconds } from '../core/geometry/index.ts';
import { TYPES } from '../io/bag/cdr.ts';
import { BagWriter, MCAP_MARK } from '../io/bag/mcap-writer.ts';
import type { Settings } from '../io/config/settings.ts';
import { Animation, ANIMATION_FORMATS, ANIMATION_MARK } from '../io/drawing/animation.ts';
import { drawDecision, drawPhotoOnly } from '../io/drawing/decision-picture.ts';
import { viewOf } from '../io/drawing/view.ts';
import { OutputFile } from '../io/own-file.ts';
import { decodeColor } from '../io/sensors/color.ts';
import type { Advertiser } from '../ros/client/rcl.ts';
import { autoBaseMessageOf } from '../ros/outputs/auto-base.ts';
import { Displays } from '../ros/outputs/displays.ts';
import { Outputs } from '../ros/outputs/outputs.ts';
import type { Replayed, ReplayWatcher } from '../runtime/replay.ts';
import { warn, warnOnce } from './output.ts';

export interface ReplayFile extends ReplayWatcher {
  onFrame(frame: Replayed): Promise<void>;
  close(): Promise<void>;
}

/** The flag is checked at once, and the file is opened once the replay is sure to start. */
export type OpenFile = () => Promise<ReplayFile>;

const TF = { name: '/tf', type: TYPES.tf };
const TF_STATIC = { name: '/tf_static', type: TYPES.tf, isLatched: true };

const toMs = (ns: bigint): number => 1000 * toSeconds(ns);

/** The node's own publishers fill it. Messages are logged by the recording's clock, so the two play side by side. */
async function openMcap(file: OutputFile, settings: Settings): Promise<ReplayFile> {
  const bag = await file.create((path) => BagWriter.open(path));
  let logTimeNs = 0n;
  let stampNs = 0n;
  const node: Advertiser = {
    createPublisher: (type, topic) => ({
      subscriptionCount: 1,
      publish: (message) => bag.add({ name: topic.replace('~', '/sidewise'), type }, logTimeNs, message as object),
    }),
  };
  const steadyMs = (): number => toMs(logTimeNs);
  const outputs = new Outputs(node, () => stampNs, steadyMs);
  // `ros2 bag play` skips a topic whose package is not installed.
  const displays = new Displays(node, warnOnce(), { steadyMs, hasVisionMsgs: true });
  displays.enabled = true;
  return {
    async onInput(input, atNs) {
      if (atNs > logTimeNs) logTimeNs = atNs;
      if (input.kind === 'tf') bag.add(input.isStatic ? TF_STATIC : TF, logTimeNs, input);
      await file.write(() => bag.flush());
    },
    onQuestion: (question) => displays.showQuestion(question),
    async onFrame({ capture, seen, robot, decision, engine }) {
      stampNs = capture.stampNs;
      outputs.update(decision, robot, settings, false);
      outputs.publishGoal();
      if (isFault(seen)) return;
      if (seen.baseChanged) bag.add(TF_STATIC, logTimeNs, autoBaseMessageOf(seen.frame, settings));
      await displays.showFrame(() => viewOf(decision, engine, settings, robot));
    },
    close: () => file.write(() => bag.close()),
  };
}

export function mcapFile(path: string, settings: Settings): OpenFile {
  if (extname(path) !== '.mcap') throw new InputError(`--out writes MCAP, and ${path} does not end in .mcap.`);
  const file = new OutputFile(path, '--out', MCAP_MARK);
  return () => openMcap(file, settings);
}

/** The engine moves on, so its state is taken now, and drawn when the animation asks. */
function drawerOf(
  { capture, robot, decision, engine }: Replayed,
  settings: Settings,
): () => Promise<Canvas | undefined> {
  const view = viewOf(decision, engine, settings, robot);
  return async () => {
    if (isFault(capture)) return undefined;
    const image = await decodeColor(capture.color);
    if (isFault(image)) return undefined;
    return view?.world.frame.color === capture.color ? drawDecision(view, image) : drawPhotoOnly(decision, image);
  };
}

export function animationFile(path: string, settings: Settings): OpenFile {
  const format = ANIMATION_FORMATS.find((each) => extname(path).toLowerCase() === `.${each}`);
  if (!format) throw new InputError(`--picture writes an animation, and ${path} ends in neither .gif nor .webp.`);
  const file = new OutputFile(path, '--picture', ANIMATION_MARK);
  const animation = new Animation();
  let nowMs = 0;
  return async () => {
    // So that a folder that cannot be written is reported before the replay, and not after it.
    await file.create(() => writeFile(path, '', { flag: 'a' }));
    return {
      onInput: (_, atNs) => void (nowMs = Math.max(nowMs, toMs(atNs))),
      onFrame: (frame) => animation.add(nowMs, drawerOf(frame, settings)),
      async close() {
        const bytes = await animation.encode(format);
        if (bytes) await file.create(() => writeFile(path, bytes));
        else warn(`No frame could be drawn for ${path}; \`sidewise doctor\` says why.`);
      },
    };
  };
}
