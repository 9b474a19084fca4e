// Scenes from the recording of three people. A person's velocity is the way that they really go in the next second.
import { join } from 'node:path';
import type { PixelBox } from '../../src/core/contracts/index.ts';
import { apply, cellFinder, clippedTo, compose, cornersOf, invert } from '../../src/core/geometry/index.ts';
import { minus, plus, project, rotate, seededRandom, shuffled, toSeconds } from '../../src/core/geometry/index.ts';
import type { Rigid, Vec3 } from '../../src/core/geometry/index.ts';
import type { Segment } from '../../src/core/perception/index.ts';
import { pixelOf, type TrueScene } from '../../src/evaluation/dataset.ts';
import { surfaceIn } from '../../src/evaluation/recorded/names.ts';
import { momentsOf, type Moment } from '../../src/evaluation/recorded/scenes.ts';
import { openBag } from '../../src/io/bag/bag.ts';
import { findCamera } from '../../src/io/bag/camera-topics.ts';
import { findTf } from '../../src/io/bag/tf-topics.ts';
import { writeFrameFolder } from '../../src/io/frame-folder.ts';
import { settingsFrom } from '../../src/io/config/settings.ts';
import { inputsOf } from '../../src/runtime/inputs.ts';
import { replayInputs } from '../../src/runtime/replay.ts';
import { noModel } from '../../sim/scripted.ts';
import { labelledSet, readJson, shared } from '../../sim/shared.ts';

type Walk = { frame: number; torso_m: Vec3 }[];

/** In the bag's fixed frame. */
interface Placed {
  name: string;
  box: PixelBox;
  position: Vec3;
  velocity: Vec3;
}

const FRAMES_A_SECOND = 10;
const HISTORY_FRAMES = 20;
/** The truth begins at frame 10, and ends a second after frame 40. */
const ASKED_FRAMES = Array.from({ length: 31 }, (_, i) => 10 + i);
const PERSON = { halfWidthM: 0.25, aboveTorsoM: 0.55, belowTorsoM: 1.2, maxDepthErrorM: 0.35 };
const MIN_SHOWN_SHARE = 0.5;

/** Between the labelled frames; undefined outside them. */
function torsoAt(walk: Walk, frame: number): Vec3 | undefined {
  const before = walk.findLast((one) => one.frame <= frame);
  const after = walk.find((one) => one.frame >= frame);
  if (!before || !after) return undefined;
  const share = (frame - before.frame) / Math.max(1, after.frame - before.frame);
  return plus(before.torso_m, minus(after.torso_m, before.torso_m), share);
}

/** Nothing for a person who is hidden, or whose place in a second is not known. */
function personIn({ world: { frame } }: Moment, index: number, [color, walk]: [string, Walk]): Placed[] {
  const [now, later] = [index, index + FRAMES_A_SECOND].map((at) => torsoAt(walk, at));
  if (!now || !later) return [];
  const optical = apply(invert(frame.fixedFromOptical), now);
  if (!(Math.abs(frame.depth.depthM[cellFinder(frame)(now)] - optical[2]) < PERSON.maxDepthErrorM)) return [];
  const [from, to] = [
    project(frame.camera, plus(optical, [-PERSON.halfWidthM, -PERSON.aboveTorsoM, 0]))!,
    project(frame.camera, plus(optical, [PERSON.halfWidthM, PERSON.belowTorsoM, 0]))!,
  ];
  const box = clippedTo(frame.camera, [...from, ...to]);
  return [{ name: `person in ${color}`, box, position: now, velocity: minus(later, now) }];
}

/** Each is labelled in one frame, and is placed by that frame's depth. */
async function stillThingsIn(moments: Moment[]): Promise<Map<string, Segment>> {
  const labels = readJson<Record<string, { frame: number; box_xyxy: PixelBox }>>(labelledSet('people-things.json'));
  const things = new Map<string, Segment>();
  for (const [name, { frame, box_xyxy: box }] of Object.entries(labels)) {
    const { world, files } = moments[frame];
    const picture = { frame: world.frame, image: (await files()).image };
    const segment = world.observation.measure({ box, corners: cornersOf(box) }, [], picture);
    if (!segment) throw new Error(`The ${name} of the people's recording has no depth.`);
    things.set(name, segment);
  }
  return things;
}

function stillIn({ world }: Moment, [name, segment]: [string, Segment]): Placed[] {
  const surface = surfaceIn(world, segment);
  if (!surface || surface.shownShare < MIN_SHOWN_SHARE) return [];
  return [{ name, box: surface.pixelBox, position: segment.centroid, velocity: [0, 0, 0] }];
}

async function momentsOfBag(): Promise<Moment[]> {
  const bag = await openBag(shared('bags/people'), console.error);
  const topics = findCamera(bag.topics, {});
  const settings = settingsFrom({ 'memory.labels': false });
  const inputs = inputsOf(bag, topics, findTf(bag.topics, topics.color));
  const replay = replayInputs(inputs, { topics, settings, answer: noModel, warn: console.error });
  const moments: Moment[] = [];
  for await (const moment of momentsOf(replay, settings.depth.unit)) moments.push(moment);
  await bag.close();
  return moments;
}

/** All scenes share their frame folders, and so the base frame, which is that of the first frame. */
export async function peopleScenes(out: string): Promise<TrueScene[]> {
  const { people } = readJson<{ people: Record<string, Walk> }>(shared('bags/people/truth.json'));
  const moments = await momentsOfBag();
  const still = await stillThingsIn(moments);
  const baseFromFixed = invert(moments[0].world.frame.fixedFromBase);
  const poseAt = (index: number): Rigid => compose(baseFromFixed, moments[index].world.frame.fixedFromOptical);
  const folderAt = (index: number): string => join(out, String(index));
  for (let index = 0; index <= ASKED_FRAMES.at(-1)!; index++)
    await writeFrameFolder(folderAt(index), { ...(await moments[index].files()), baseFromOptical: poseAt(index) });

  const random = seededRandom(1);
  return ASKED_FRAMES.map((index): TrueScene => {
    const now = moments[index];
    const view = { camera: now.world.frame.camera, baseFromOptical: poseAt(index) };
    const placed = [
      ...Object.entries(people).flatMap((person) => personIn(now, index, person)),
      ...[...still].flatMap((thing) => stillIn(now, thing)),
    ];
    const things = placed.map(({ name, box, position: fixed, velocity }) => {
      const position = apply(baseFromFixed, fixed);
      return { name, box, position, pixel: pixelOf(view, position)!, velocity: rotate(baseFromFixed, velocity) };
    });
    const history = moments
      .map(({ world }, i) => ({ folder: folderAt(i), agoS: toSeconds(now.world.frame.stampNs - world.frame.stampNs) }))
      .slice(Math.max(0, index - HISTORY_FRAMES), index);
    // A wrong block gives its tracks to the names in order, and a person moves alike in neighbouring frames.
    return {
      folder: folderAt(index),
      set: 'real',
      ...view,
      gripperYawRad: 0,
      history,
      things: shuffled(random, things),
    };
  });
}
