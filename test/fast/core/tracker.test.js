import { expect, test } from 'vitest';
import { footprint, planarDistance } from '../../../src/core/geometry/planar.ts';
import { distance, yawPose } from '../../../src/core/geometry/rigid.ts';
import { toNs } from '../../../src/core/geometry/time.ts';
import { boxAt, isMoving } from '../../../src/core/tracking/track.ts';
import { surfaceOf } from '../../../src/core/tracking/adopt.ts';
import { Tracker } from '../../../src/core/tracking/tracker.ts';
import { ball, box, START_S } from '../../../sim/world.ts';
import { KEEP_NOTHING, observe, OPTIONS } from './frames.js';

const SCENE = [box('blue box', 2, 0), ball('red ball', 3, 1)];
const TURNED_AWAY = { pose: yawPose([0, 0, 0], Math.PI) };
const { duration, coast } = OPTIONS.memory;
const idsOf = ({ tracks }) => tracks.map(({ id }) => id);
const steps = (count, at) => Array.from({ length: count }, (_, i) => at(i / 5));

/** The tracks after the frames, starting from those of `before`. */
function follow(tracker, frames, before = { tracks: [] }, keep = {}) {
  const retention = { ...KEEP_NOTHING, blindRadiusM: 0, ...keep };
  return frames.reduce(
    ({ tracks }, { observation }) => tracker.update(tracks, observation, retention, OPTIONS.memory),
    before,
  );
}

test('each thing gets one track, which keeps its id and place while the robot moves', () => {
  const tracker = new Tracker();
  const first = follow(tracker, [observe(0, SCENE)]);
  const drive = steps(6, (t) => observe(t + 0.2, SCENE, { pose: yawPose([0.4 * t, 0, 0], 0.1 * t) }));
  const last = follow(tracker, drive, first);
  expect(new Set(idsOf(first)).size).toBe(2);
  expect(idsOf(last)).toEqual(idsOf(first));
  for (const { centre } of SCENE) {
    const track = last.tracks.find((one) => planarDistance(one.box.centre, centre) < 0.1);
    expect(isMoving(track)).toBe(false);
    expect(planarDistance(last.segments.get(track.id).box.centre, centre)).toBeLessThan(0.1);
  }
});

test('a moving thing gets a velocity, and is predicted out of view for memory.coast', () => {
  const tracker = new Tracker();
  const rolling = (t) => ball('red ball', 2.5, 0.6 - 0.5 * t);
  const seen = follow(
    tracker,
    steps(11, (t) => observe(t, [rolling(t)])),
  );
  expect(distance(seen.tracks[0].velocity, [0, -0.5, 0])).toBeLessThan(0.08);

  const unseen = follow(tracker, [observe(3, [], TURNED_AWAY)], seen);
  expect(idsOf(unseen)).toEqual(idsOf(seen));
  expect(unseen.segments.size).toBe(0);
  expect(planarDistance(boxAt(unseen.tracks[0], toNs(START_S + 3)).centre, rolling(3).centre)).toBeLessThan(0.15);
  expect(follow(tracker, [observe(2.5 + coast, [], TURNED_AWAY)], unseen).tracks).toEqual([]);
});

test('a still thing out of view is kept for memory.duration, and longer if the task uses it', () => {
  const tracker = new Tracker();
  const seen = follow(
    tracker,
    steps(4, (t) => observe(t, SCENE)),
  );
  const idsAt = (t, keep) => idsOf(follow(tracker, [observe(t, [], TURNED_AWAY)], seen, keep));
  const [used] = idsOf(seen);
  expect(idsAt(duration - 1)).toEqual(idsOf(seen));
  expect(idsAt(duration + 1)).toEqual([]);
  expect(idsAt(duration + 1, { inUse: new Set([used]) })).toEqual([used]);
});

test('a track ends when its place is seen empty, even if the task uses it, and its id is not used again', () => {
  const tracker = new Tracker();
  const seen = follow(tracker, [observe(0, SCENE)]);
  const empty = steps(5, (t) => observe(t + 0.2, []));
  const gone = follow(tracker, empty, seen, { inUse: new Set(idsOf(seen)) });
  expect(gone.tracks).toEqual([]);
  const again = follow(tracker, [observe(2, SCENE)], gone);
  expect(new Set([...idsOf(seen), ...idsOf(again)]).size).toBe(4);
});

test('a thing that the picture has outlined does not creep onto a piece of its neighbour', () => {
  const tracker = new Tracker();
  const cupboard = box('blue cupboard', 2.5, 1.2, [0.8, 0.8, 1]);
  const seen = follow(
    tracker,
    steps(4, (t) => observe(t, [cupboard], { pose: yawPose([0, 0, 0], 0.4) })),
  );
  const named = { ...seen.tracks[0], cells: surfaceOf(seen.segments.get(seen.tracks[0].id)) };
  // The picture's edge now cuts a post, and the cupboard is beyond that edge.
  const beside = observe(1.5, [cupboard, box('red post', 2.4, 0.35, [0.15, 0.15, 0.9])], {
    pose: yawPose([0, 0, 0], -0.45),
  });
  const { tracks } = follow(tracker, [beside], { tracks: [named] }, { inUse: new Set([named.id]) });
  expect(beside.observation.segments).toMatchObject([{ cut: true }]);
  expect(tracks[0].box).toEqual(named.box);
  expect(tracks).toHaveLength(2);
});

test('a carved thing that is hidden does not take the part of its neighbour that shows', () => {
  const tracker = new Tracker();
  const scene = [box('blue bottle', 3, 0.2, [0.25, 0.25, 0.7]), box('red shelf', 3, -0.2, [0.25, 0.3, 0.9])];
  const seen = follow(
    tracker,
    steps(4, (t) => observe(t, scene)),
  );
  const bottle = seen.tracks.find((track) => track.box.centre[1] > 0);
  const carved = { ...bottle, isCarved: true, errorM: 0.3, pieced: { outline: footprint(bottle.box), widestM: 0.25 } };
  const hidden = observe(0.8, [...scene, box('green person', 1.5, 0.11, [0.2, 0.3, 1.6])]);
  const { tracks } = follow(tracker, [hidden], { tracks: [carved] }, { inUse: new Set([carved.id]) });
  expect(tracks[0]).toMatchObject({ box: carved.box, isCarved: true });
});
