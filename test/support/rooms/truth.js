// The true geometry of a room, from above. It shares no code with the planner, so that it can judge it.
export const ROBOT = { radiusM: 0.25, heightM: 1.5, speed: 0.3, turnRate: 1.2 };
const CELL_M = 0.05;

/** From a point to the outline of a solid or a pit; 0 inside. */
export function gapTo({ shape, centre, size, yawRad = 0 }, x, y) {
  const [dx, dy] = [x - centre[0], y - centre[1]];
  if (shape === 'cylinder') return Math.max(0, Math.sqrt(dx * dx + dy * dy) - size[0] / 2);
  const along = Math.max(0, Math.abs(dx * Math.cos(yawRad) + dy * Math.sin(yawRad)) - size[0] / 2);
  const across = Math.max(0, Math.abs(dy * Math.cos(yawRad) - dx * Math.sin(yawRad)) - size[1] / 2);
  return Math.sqrt(along * along + across * across);
}

export const gapToAny = (solids, x, y) => solids.reduce((gapM, solid) => Math.min(gapM, gapTo(solid, x, y)), Infinity);

/** What the body can touch: anything over 2 cm high that it cannot pass under. */
export const inBodyBand = ({ centre, size }) =>
  centre[2] + size[2] / 2 > 0.02 && centre[2] - size[2] / 2 < ROBOT.heightM;

export const partsOf = ({ solids }, name) => solids.filter((solid) => solid.name === name);

/** A point's place relative to the line from the start to the obstacle: past it, and to its left. */
export function relativeToObstacle({ obstacleAt: [ox, oy] }, x, y) {
  const rangeM = Math.hypot(ox, oy);
  return { pastM: (x * ox + y * oy) / rangeM - rangeM, leftM: (y * ox - x * oy) / rangeM };
}

/** How far a trail winds round the obstacle. It is positive for a robot that passes on the left. */
export function windingRad({ obstacleAt: [ox, oy] }, trail) {
  const bearings = trail.map(({ x, y }) => Math.atan2(y - oy, x - ox));
  const turns = bearings.slice(1).map((bearing, i) => bearings[i] - bearing);
  return turns.reduce((sum, turn) => sum + Math.atan2(Math.sin(turn), Math.cos(turn)), 0);
}

/** The target's parts, or the destination as a point. */
export const endOf = (room) =>
  room.destination ? [{ shape: 'cylinder', centre: room.destination, size: [0] }] : partsOf(room, room.task.target);

export function isWallBetween(room, x, y) {
  const [{ centre }] = endOf(room);
  const walls = partsOf(room, 'wall').filter(inBodyBand);
  return Array.from({ length: 50 }, (_, i) => i / 50).some(
    (share) => gapToAny(walls, x + share * (centre[0] - x), y + share * (centre[1] - y)) === 0,
  );
}

const STEPS = [-2, -1, 0, 1, 2]
  .flatMap((i) => [-2, -1, 0, 1, 2].map((j) => [i, j, Math.hypot(i, j) * CELL_M]))
  .filter(([i, j]) => i % 2 !== 0 || j % 2 !== 0);

/** The length of the shortest way on that side to within `nearM` of the target, for a disc of this radius. */
export function shortestWayM(room, side, radiusM, nearM) {
  const [x0, y0, x1, y1] = room.bounds;
  const [columns, rows] = [Math.ceil((x1 - x0) / CELL_M), Math.ceil((y1 - y0) / CELL_M)];
  const blocking = [...room.solids.filter(inBodyBand), ...room.pits];
  const target = endOf(room);
  // A line from the obstacle closes the other side. It is turned forwards if the way would not pass the obstacle.
  const sign = side === 'left' ? 1 : -1;
  const end = side && relativeToObstacle(room, ...target[0].centre);
  const isLevel = side && sign * end.leftM < 0 && end.pastM < 0.5;
  const slope = isLevel ? (end.pastM - nearM - 0.5) / Math.abs(end.leftM) : 0;
  const [open, costM] = [new Int8Array(columns * rows), new Float32Array(columns * rows).fill(Infinity)];
  function isOpen(x, y) {
    const { pastM, leftM } = side ? relativeToObstacle(room, x, y) : {};
    if (side && sign * leftM < 0 && Math.abs(pastM - slope * Math.abs(leftM)) < 2 * CELL_M * Math.hypot(1, slope))
      return false;
    return blocking.every((solid) => gapTo(solid, x, y) >= radiusM);
  }
  // Dijkstra's search, with one bucket for each cell's length of way.
  const buckets = [[Math.round(-y0 / CELL_M) * columns + Math.round(-x0 / CELL_M)]];
  costM[buckets[0][0]] = 0;
  for (let at = 0; at < buckets.length; at++) {
    for (const cell of buckets[at] ?? []) {
      const [column, row] = [cell % columns, Math.floor(cell / columns)];
      const [x, y] = [x0 + column * CELL_M, y0 + row * CELL_M];
      if (gapToAny(target, x, y) <= nearM && !isWallBetween(room, x, y)) return costM[cell];
      for (const [i, j, stepM] of STEPS) {
        const next = cell + j * columns + i;
        if (column + i < 0 || column + i >= columns || !(costM[cell] + stepM < costM[next] - 1e-4)) continue;
        open[next] ||= isOpen(x + i * CELL_M, y + j * CELL_M) ? 1 : -1;
        if (open[next] < 0) continue;
        costM[next] = costM[cell] + stepM;
        (buckets[Math.max(at + 1, Math.floor(costM[next] / CELL_M))] ??= []).push(next);
      }
    }
  }
  return Infinity;
}
