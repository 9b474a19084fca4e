// A depth camera for rooms. It is quicker than the product's renderer, and has the faults of a stereo camera.
const [NEAREST_M, FARTHEST_M, PIT_DEPTH_M] = [0.2, 10, 0.6];
const BASELINE_M = 0.05;

function axesAt(yawRad, pitchRad) {
  const [cy, sy, cp, sp] = [Math.cos(yawRad), Math.sin(yawRad), Math.cos(pitchRad), Math.sin(pitchRad)];
  return { right: [sy, -cy, 0], down: [-cy * sp, -sy * sp, -cp], forward: [cy * cp, sy * cp, -sp] };
}

/** The camera's axes and eye in a solid's own frame. */
function inFrameOf({ centre, yawRad = 0 }, { right, down, forward }, eye) {
  const [cos, sin] = [Math.cos(yawRad), Math.sin(yawRad)];
  const turn = ([x, y, z]) => [x * cos + y * sin, y * cos - x * sin, z];
  return [right, down, forward, eye.map((value, axis) => value - centre[axis])].map(turn);
}

function pixelBounds({ size }, [right, down, forward, origin], { width, height, fx, cx, cy }) {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => {
    const offset = size.map((length, axis) => (((i >> axis) & 1) - 0.5) * length - origin[axis]);
    return [right, down, forward].map(([x, y, z]) => x * offset[0] + y * offset[1] + z * offset[2]);
  });
  if (corners.every(([, , z]) => z <= 0)) return [0, 0, -1, -1];
  if (corners.some(([, , z]) => z <= 0.01)) return [0, 0, width - 1, height - 1];
  const [us, vs] = [corners.map(([x, , z]) => (fx * x) / z + cx), corners.map(([, y, z]) => (fx * y) / z + cy)];
  const lowest = (values) => Math.max(0, Math.ceil(Math.min(...values)));
  return [lowest(us), lowest(vs), Math.min(width - 1, Math.max(...us)), Math.min(height - 1, Math.max(...vs))];
}

/** Calls `meet` with where each pixel's ray enters and leaves a solid. */
function cast(solid, axes, eye, camera, meet) {
  const local = inFrameOf(solid, axes, eye);
  const [[rx, ry], [dx, dy, dz], [fx, fy, fz], [ox, oy, oz]] = local;
  const [u0, v0, u1, v1] = pixelBounds(solid, local, camera);
  const [hx, hy, hz] = solid.size.map((length) => length / 2);
  const isRound = solid.shape === 'cylinder';
  for (let v = v0; v <= v1; v++) {
    const down = (v - camera.cy) / camera.fx;
    const z = dz * down + fz;
    const [enterZ, leaveZ] = [(-Math.sign(z) * hz - oz) / z, (Math.sign(z) * hz - oz) / z];
    if (leaveZ < 0) continue;
    for (let u = u0; u <= u1; u++) {
      const right = (u - camera.cx) / camera.fx;
      const x = rx * right + dx * down + fx;
      const y = ry * right + dy * down + fy;
      let enter, leave;
      if (isRound) {
        const a = x * x + y * y;
        const b = ox * x + oy * y;
        const root = Math.sqrt(b * b - a * (ox * ox + oy * oy - hx * hx));
        enter = Math.max(enterZ, (-b - root) / a);
        leave = Math.min(leaveZ, (-b + root) / a);
      } else {
        enter = Math.max(enterZ, ((x > 0 ? -hx : hx) - ox) / x, ((y > 0 ? -hy : hy) - oy) / y);
        leave = Math.min(leaveZ, ((x > 0 ? hx : -hx) - ox) / x, ((y > 0 ? hy : -hy) - oy) / y);
      }
      if (enter > 0 && enter < leave) meet(v * camera.width + u, enter, leave);
    }
  }
}

/** Exact depth, and the index of the solid in each pixel. */
export function shoot({ pits, ceilingM = Infinity }, solids, camera, eye, yawRad, pitchRad) {
  const { width, height, fx, cy } = camera;
  const axes = axesAt(yawRad, pitchRad);
  const [depthM, solidAt] = [new Float32Array(width * height), new Int16Array(width * height).fill(-1)];
  for (let v = 0; v < height; v++) {
    const z = (axes.down[2] * (v - cy)) / fx + axes.forward[2];
    depthM.fill(((z < 0 ? 0 : ceilingM) - eye[2]) / z, v * width, (v + 1) * width);
  }
  for (const { centre, size, yawRad: turn } of pits) {
    const hole = {
      centre: [centre[0], centre[1], -PIT_DEPTH_M / 2],
      size: [size[0], size[1], PIT_DEPTH_M],
      yawRad: turn,
    };
    cast(hole, axes, eye, camera, (pixel, enter, leave) => {
      if (Math.abs(enter - depthM[pixel]) < 1e-3) depthM[pixel] = leave;
    });
  }
  for (const [index, solid] of solids.entries()) {
    cast(solid, axes, eye, camera, (pixel, enter) => {
      if (enter >= depthM[pixel]) return;
      depthM[pixel] = enter;
      solidAt[pixel] = index;
    });
  }
  for (let pixel = 0; pixel < depthM.length; pixel++)
    if (!(depthM[pixel] > NEAREST_M && depthM[pixel] < FARTHEST_M)) depthM[pixel] = 0;
  return { depthM, solidAt };
}

/** The ranges of a level lidar with a beam for each degree, from its heading anticlockwise. */
export function scanOf(solids, [x, y, z], headingRad) {
  const crossing = solids.filter(({ centre, size }) => Math.abs(centre[2] - z) < size[2] / 2);
  return Float32Array.from({ length: 360 }, (_, beam) =>
    crossing.reduce((nearestM, { shape, centre, size, yawRad = 0 }) => {
      const angleRad = headingRad + (beam * Math.PI) / 180 - yawRad;
      const [dx, dy, cos, sin] = [Math.cos(angleRad), Math.sin(angleRad), Math.cos(yawRad), Math.sin(yawRad)];
      const [ox, oy] = [(x - centre[0]) * cos + (y - centre[1]) * sin, (y - centre[1]) * cos - (x - centre[0]) * sin];
      const ends = (offset, step, length) =>
        [-1, 1].map((end) => ((end * Math.sign(step) * length) / 2 - offset) / step);
      const [[enterX, leaveX], [enterY, leaveY]] = [ends(ox, dx, size[0]), ends(oy, dy, size[1])];
      const along = ox * dx + oy * dy;
      const rangeM =
        shape === 'cylinder'
          ? -along - Math.sqrt(along ** 2 - ox ** 2 - oy ** 2 + size[0] ** 2 / 4)
          : Math.max(enterX, enterY);
      return rangeM > 0 && (shape === 'cylinder' || rangeM < Math.min(leaveX, leaveY))
        ? Math.min(nearestM, rangeM)
        : nearestM;
    }, Infinity),
  );
}

const normalOf = (random) => 2 * (random() + random() + random() - 1.5);

/** A little noise in each pixel, as from a time-of-flight camera. */
export function addFineNoise(depthM, random) {
  for (let pixel = 0; pixel < depthM.length; pixel++) depthM[pixel] *= 1 + 0.004 * (random() - 0.5);
}

/** Blotches of 4 mm at 1 m that grow with the square, shadows beside edges, flying pixels, holes and a blind left band. */
export function addStereoFaults(depthM, { width, height, fx }, random) {
  const exact = depthM.slice();
  const across = Math.ceil(width / 8) + 2;
  const blotches = Array.from({ length: across * (Math.ceil(height / 8) + 2) }, () => normalOf(random));
  for (let v = 0; v < height; v++) {
    let shadowFromU = Infinity;
    for (let u = width - 1; u >= 0; u--) {
      const pixel = v * width + u;
      let metres = exact[pixel];
      if (metres === 0) continue;
      const otherU = u - (fx * BASELINE_M) / metres;
      const isShadow = otherU > shadowFromU || u < 0.05 * width;
      shadowFromU = Math.min(shadowFromU, otherU);
      const nearer = Math.min(exact[pixel - 1] || Infinity, exact[pixel + width] || Infinity);
      if (nearer < 0.8 * metres && random() < 0.4) metres = nearer + random() * (metres - nearer);
      const [at, a, b] = [(v >> 3) * across + (u >> 3), (u & 7) / 8, (v & 7) / 8];
      const blotch =
        (1 - b) * ((1 - a) * blotches[at] + a * blotches[at + 1]) +
        b * ((1 - a) * blotches[at + across] + a * blotches[at + across + 1]);
      depthM[pixel] = isShadow ? 0 : metres + 0.004 * metres * metres * (1.3 * blotch + 0.3 * normalOf(random));
    }
  }
  for (let hole = 0; hole < 12; hole++) {
    const [u, v, size] = [width, height, 6].map((range) => Math.floor(random() * range));
    for (let row = v; row <= v + size; row++)
      depthM.fill(0, row * width + u, row * width + Math.min(width, u + size + 1));
  }
}
