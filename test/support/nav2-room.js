// A room for Nav2 to drive in, whose map has only the walls.
import { pinhole } from '../../src/core/geometry/camera.ts';
import { render } from '../../src/evaluation/synthetic/render.ts';
import { scanOf } from '../../sim/lidars.ts';
import { mapInput } from '../../sim/maps.ts';
import { FORWARD, wall } from '../../sim/world.ts';

const WALLS = [wall(-1.5, 0, 0.2, 6), wall(7, 0, 0.2, 6), wall(2.75, -3, 8.5, 0.2), wall(2.75, 3, 8.5, 0.2)];
const CAMERA = pinhole(160, 120);

/** `solids` may be changed later, and so may `panes`, which the lidar sees and the camera does not. */
export function roomWith(solids, startX) {
  const room = {
    solids,
    panes: [],
    start: { x: startX, y: 0, yawRad: 0 },
    camera: CAMERA,
    mount: FORWARD,
    map: mapInput((x, y) => (x > -1.4 && x < 6.9 && Math.abs(y) < 2.9 ? 0 : 100), { sideM: 15 }).grid,
    viewFrom: (worldFromOptical) => render([...room.solids, ...WALLS], CAMERA, worldFromOptical),
    scanFrom: ({ x, y, yawRad }) => scanOf([...room.solids, ...room.panes, ...WALLS], [x, y, 0.18], yawRad),
  };
  return room;
}
