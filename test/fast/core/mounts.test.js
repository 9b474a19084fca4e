// The side and the route do not depend on how the camera is mounted.
import { describe, expect, test } from 'vitest';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { footprint, legToPolygon, planarDistance } from '../../../src/core/geometry/planar.ts';
import { apply, fromXyz, radians, yawPose } from '../../../src/core/geometry/rigid.ts';
import { ball, box, FORWARD, World } from '../../../sim/world.ts';

const TASK = { target: 'red ball', obstacle: 'blue box' };
const BY_MODEL = { parameters: { 'side.source': 'model' } };

function gapTo(solid, { vias, goal }) {
  const points = [[0, 0, 0], ...[...vias, goal].map(({ position }) => fromXyz(position))];
  return Math.min(...points.slice(1).map((point, i) => legToPolygon(points[i], point, footprint(solid))));
}

describe.each([
  ['looks ahead', 'right', FORWARD],
  ['is near the floor', 'left', { position: [0.1, 0, 0.25], pitch: 0 }],
  ['is on its side', 'left', { position: [0, 0, 1.3], pitch: 25, roll: 90 }],
  ['is upside down', 'right', { ...FORWARD, roll: 180 }],
  ['looks backwards', 'left', { position: [-0.15, 0, 0.7], pitch: 12, yaw: 180 }],
  ['looks to the left', 'right', { position: [0, 0.15, 0.7], pitch: 12, yaw: 90 }],
])('a camera that %s, with the target on the %s', (_, side, mount) => {
  const yawRad = radians(mount.yaw ?? 0);
  const inView = (ahead, left) => apply(yawPose([0, 0, 0], yawRad), [ahead, left, 0]).slice(0, 2);
  const solids = [box('blue box', ...inView(2, 0)), ball('red ball', ...inView(3, side === 'left' ? 0.8 : -0.8))];

  test('takes the side from a model that is right about the picture, and gives a clear route', async () => {
    const decision = await new World({ mount }).decide(solids, TASK, BY_MODEL);
    expect(decision).toMatchObject({ status: 'ok', side, model_side: side });
    expect(gapTo(solids[0], decision)).toBeGreaterThan(0.25);
  });

  test('takes the side from a model that was taught to answer from the base', async () => {
    const sideWord = ({ text }) =>
      text.startsWith('As the robot sees it, is the red ball') === (side === 'left') ? 'left' : 'right';
    const parameters = { ...BY_MODEL.parameters, 'model.side_question': 'from-base' };
    expect(await new World({ mount, sideWord }).decide(solids, TASK, { parameters })).toMatchObject({
      status: 'ok',
      side,
      model_side: side,
    });
  });

  test('gives no route if the model always says left', async () =>
    expect(await new World({ mount, sideWord: () => 'left' }).decide(solids, TASK, BY_MODEL)).toMatchObject({
      status: 'ambiguous',
      side: 'none',
      route: { poses: [] },
    }));

  test('without depth, places boxes on the floor within their error and 15 percent of their range', async () => {
    const parameters = { 'model.name': 'qwen3-vl', 'depth.source': 'floor' };
    const decision = await new World({ mount, camera: pinhole(320, 240) }).decide(solids, TASK, { parameters });
    expect(decision.status).toBe('ok');
    expect(decision.side).toEqual(side);
    expect(decision.objects).toHaveLength(2);
    expect(gapTo(solids[0], decision)).toBeGreaterThan(0.25);
    for (const { label, pose, position_error } of decision.objects) {
      const { centre } = solids.find(({ name }) => name === label);
      const maxErrorM = Math.min(position_error, 0.15 * Math.hypot(centre[0], centre[1]));
      expect(planarDistance(fromXyz(pose.position), centre)).toBeLessThan(maxErrorM);
    }
  });
});
