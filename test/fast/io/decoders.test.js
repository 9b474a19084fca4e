import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { decodeImage, decodeInfo, decodeTf, encode, TYPES } from '../../../src/io/bag/cdr.ts';
import { isFault } from '../../../src/core/contracts/fault.ts';
import { pinhole } from '../../../src/core/geometry/camera.ts';
import { decodeColor } from '../../../src/io/sensors/color.ts';
import { decodeDepth } from '../../../src/io/sensors/depth.ts';
import { lidarProblem } from '../../../src/io/sensors/lidar.ts';
import { cloudMessage } from '../../../sim/lidars.ts';
import { zstdImage } from '../../../sim/bags.ts';
import { depthPng } from '../../support/files.js';
import { IDENTITY } from '../../../src/core/geometry/rigid.ts';
import { headerAt, transformOf } from '../../../sim/world.ts';
import { infoOf } from '../../../sim/camera-messages.ts';

const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 1, numRuns: 60 });
const WIDTH = 6;
const HEIGHT = 4;
const pixels = fc.uint8Array({ minLength: WIDTH * HEIGHT * 3, maxLength: WIDTH * HEIGHT * 3 });
const depths = fc
  .array(fc.oneof(fc.constant(0), fc.nat(65535)), { minLength: WIDTH * HEIGHT, maxLength: WIDTH * HEIGHT })
  .map((all) => Uint16Array.from(all));
const byte = fc.nat(255);

/** `bytesAt(index, column, row)` gives one pixel. The data is a view at an odd offset, as inside a bag's chunk. */
function raw(encoding, bytesAt, { padding = 0, is_bigendian = 0 } = {}) {
  const rows = Array.from({ length: HEIGHT }, (_, row) => [
    ...Array.from({ length: WIDTH }, (_, column) => [...bytesAt(row * WIDTH + column, column, row)]).flat(),
    ...new Uint8Array(padding).fill(77),
  ]);
  return {
    width: WIDTH,
    height: HEIGHT,
    encoding,
    is_bigendian,
    step: rows[0].length,
    data: Uint8Array.from([0, ...rows.flat()]).subarray(1),
  };
}

async function metresOf(message) {
  const depth = await decodeDepth(message, 0.001);
  return isFault(depth)
    ? depth
    : Array.from({ length: depth.width * depth.height }, (_, i) =>
        depth.metresAt(i % depth.width, Math.floor(i / depth.width)),
      );
}
const inMetres = (millimetres) => Array.from(millimetres, (value) => value * 0.001);
const withHeader = (format, payload, a = NaN, b = NaN) => ({
  format,
  data: Buffer.concat([Buffer.from(Float32Array.of(0, a, b).buffer), payload]),
});

function rvl(values, width = WIDTH, height = HEIGHT) {
  const nibbles = [];
  function put(value) {
    for (; value > 7; value >>= 3) nibbles.push((value & 7) | 8);
    nibbles.push(value);
  }
  for (let at = 0, previous = 0; at < values.length;) {
    const zerosFrom = at;
    while (values[at] === 0) at++;
    put(at - zerosFrom);
    const othersFrom = at;
    while (values[at] > 0) at++;
    put(at - othersFrom);
    for (const value of values.slice(othersFrom, at)) {
      put(value >= previous ? 2 * (value - previous) : 2 * (previous - value) - 1);
      previous = value;
    }
  }
  const words = new Uint32Array(Math.ceil(nibbles.length / 8));
  nibbles.forEach((nibble, i) => (words[i >> 3] |= nibble << (28 - 4 * (i % 8))));
  return Buffer.from(Uint32Array.of(width, height, ...words).buffer);
}

describe('colour', () => {
  test.each([
    ['rgb8', [0, 1, 2]],
    ['bgr8', [2, 1, 0]],
    ['rgba8', [0, 1, 2, 0]],
    ['bgra8', [2, 1, 0, 0]],
  ])('%s comes back exactly, with padded rows too', (encoding, order) =>
    holds(pixels, fc.nat(5), async (rgb, padding) => {
      expect(
        (await decodeColor(raw(encoding, (i) => order.map((channel) => rgb[i * 3 + channel]), { padding }))).data,
      ).toEqual(rgb);
    }),
  );

  test('mono8 is grey', async () => {
    expect([...(await decodeColor(raw('mono8', (i) => [i]))).data.subarray(3, 9)]).toEqual([1, 1, 1, 2, 2, 2]);
  });

  test.each(['yuv422', 'uyvy', 'yuv422_yuy2', 'yuyv'])('%s comes back within rounding', (encoding) =>
    holds(byte, byte, byte, async (r, g, b) => {
      const y = Math.round(16 + 0.257 * r + 0.504 * g + 0.098 * b);
      const chroma = [128 - 0.148 * r - 0.291 * g + 0.439 * b, 128 + 0.439 * r - 0.368 * g - 0.071 * b].map(Math.round);
      const { data } = await decodeColor(
        raw(encoding, (i) => (encoding.includes('yuy') ? [y, chroma[i % 2]] : [chroma[i % 2], y])),
      );
      expect(data.every((value, i) => Math.abs(value - [r, g, b][i % 3]) <= 3)).toBe(true);
    }),
  );

  describe.each([
    ['nv12', 2, 'uv'],
    ['nv21', 2, 'vu'],
    ['nv24', 1, 'uv'],
  ])('%s', (encoding, blockPx, order) => {
    const COLORS = [
      { rgb: [255, 0, 0], y: 81, u: 90, v: 240 },
      { rgb: [0, 255, 0], y: 145, u: 54, v: 34 },
      { rgb: [0, 0, 255], y: 41, u: 240, v: 110 },
    ];
    const colorAt = (column, row) => COLORS[(Math.floor(column / blockPx) + Math.floor(row / blockPx)) % 3];
    const plane = (columns, rows, at) =>
      Array.from({ length: columns * rows }, (_, i) => at(i % columns, Math.floor(i / columns))).flat();
    const expected = plane(WIDTH, HEIGHT, (column, row) => colorAt(column, row).rgb);

    function image(step) {
      const luma = plane(step, HEIGHT, (column, row) => colorAt(column, row).y);
      const chromaAt = (column, row) => order.split('').map((name) => colorAt(column * blockPx, row * blockPx)[name]);
      const chroma = plane(step / blockPx, HEIGHT / blockPx, chromaAt);
      const data = Uint8Array.from([...luma, ...chroma]);
      return { width: WIDTH, height: HEIGHT, encoding, is_bigendian: 0, step, data };
    }

    test.each([
      ['as it is', image(WIDTH)],
      ['with padded rows', image(WIDTH + 2)],
      ['with a step that counts both planes', { ...image(WIDTH), step: image(WIDTH).data.length / HEIGHT }],
      ['through the zstd transport', zstdImage(image(WIDTH))],
    ])('comes back within rounding %s', async (_, message) => {
      const { data } = await decodeColor(message);
      expect(Math.max(...expected.map((value, i) => Math.abs(value - data[i])))).toBeLessThanOrEqual(3);
    });

    test('is refused if its chroma is cut short', async () => {
      const whole = image(WIDTH);
      expect((await decodeColor({ ...whole, data: whole.data.subarray(1) })).detail).toMatch(/too few/);
    });
  });

  test.each(['rggb', 'bggr', 'gbrg', 'grbg'])('bayer_%s8 gives back a plain colour, up to the edges', (pattern) =>
    holds(byte, byte, byte, async (r, g, b) => {
      const { data } = await decodeColor(
        raw(`bayer_${pattern}8`, (_, column, row) => [{ r, g, b }[pattern[(row % 2) * 2 + (column % 2)]]]),
      );
      expect(data.every((value, i) => value === [r, g, b][i % 3])).toBe(true);
    }),
  );

  test('a PNG comes back exactly, and "compressed bgr8" swaps no channels', () =>
    holds(pixels, async (rgb) => {
      const data = await sharp(rgb, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } })
        .png()
        .toBuffer();
      expect([...(await decodeColor({ format: 'rgb8; png compressed bgr8', data })).data]).toEqual([...rgb]);
    }));

  test('a grey JPEG with an empty format string still has three channels', async () => {
    const data = await sharp({ create: { width: 8, height: 8, channels: 3, background: '#808080' } })
      .toColourspace('b-w')
      .jpeg()
      .toBuffer();
    expect([...(await decodeColor({ format: '', data })).data]).toEqual(Array.from({ length: 192 }, () => 128));
  });
});

describe('depth', () => {
  const ordered = (array, is_bigendian) =>
    is_bigendian ? new Uint8Array(array.buffer).reverse() : new Uint8Array(array.buffer);

  test.each(['16UC1', 'mono16'])('%s is millimetres, in either byte order and with padded rows', (encoding) =>
    holds(depths, fc.nat(3), fc.nat(1), async (values, padding, is_bigendian) => {
      expect(
        await metresOf(
          raw(encoding, (i) => ordered(Uint16Array.of(values[i]), is_bigendian), { padding, is_bigendian }),
        ),
      ).toEqual(inMetres(values));
    }),
  );

  test('32FC1 is metres, in either byte order', () =>
    holds(depths, fc.nat(3), fc.nat(1), async (values, padding, is_bigendian) => {
      const message = raw('32FC1', (i) => ordered(Float32Array.of(values[i] / 1024), is_bigendian), {
        padding,
        is_bigendian,
      });
      expect(await metresOf(message)).toEqual(Array.from(values, (value) => value / 1024));
    }));

  test.each(['16UC1; compressedDepth', '16UC1; compressedDepth png'])('"%s" keeps all 16 bits', (format) =>
    holds(depths, async (values) => {
      expect(await metresOf(withHeader(format, await depthPng(values, WIDTH, HEIGHT)))).toEqual(inMetres(values));
    }),
  );

  test('inverse depth is undone with the header’s constants', async () => {
    const png = await depthPng(Uint16Array.of(4041, 0), 2, 1);
    expect(await metresOf(withHeader('32FC1; compressedDepth png', png, 10100, -1009))).toEqual([2, 0]);
  });

  test('RVL comes back exactly, and matches the reference byte for byte', async () => {
    expect(rvl([0, 1000, 1001, 0], 4, 1).subarray(8).toString('hex')).toBe('21f38a1200000000');
    await holds(depths, async (values) => {
      expect(await metresOf(withHeader('16UC1; compressedDepth rvl', rvl(values)))).toEqual(inMetres(values));
    });
  });

  test('JPEG bytes labelled rvl, and an RVL stream cut short, are dropped', async () => {
    const jpeg = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } })
      .jpeg()
      .toBuffer();
    const cut = rvl(Array.from({ length: 24 }, (_, i) => 1 + i * 999)).subarray(0, 20);
    for (const payload of [jpeg, cut])
      expect(await metresOf(withHeader('16UC1; compressedDepth rvl', payload))).toMatchObject({ kind: 'fault' });
  });
});

describe('damaged and oversized input', () => {
  const damage = fc.tuple(fc.array(fc.tuple(fc.nat(), byte), { maxLength: 6 }), fc.option(fc.nat()));
  function damaged(bytes, [flips, cut]) {
    const copy = Uint8Array.from(bytes);
    for (const [at, value] of flips) copy[at % copy.length] = value;
    return copy.subarray(0, cut === null ? undefined : cut % copy.length);
  }

  test('no image decoder throws, hangs or gives more than it was told', async () => {
    const values = Uint16Array.from({ length: WIDTH * HEIGHT }, (_, i) => i * 100);
    const picture = sharp({ create: { width: 16, height: 16, channels: 3, background: 'red' } });
    const samples = [
      [decodeDepth, withHeader('32FC1; compressedDepth rvl', rvl(values))],
      [decodeDepth, withHeader('16UC1; compressedDepth png', await depthPng(values, WIDTH, HEIGHT))],
      [decodeDepth, raw('32FC1', () => [0, 0, 0, 64])],
      [decodeColor, { format: 'jpeg', data: await picture.clone().jpeg().toBuffer() }],
      [decodeColor, { format: 'png', data: await picture.clone().png().toBuffer() }],
      ...['yuyv', 'bayer_rggb16'].map((encoding) => [decodeColor, raw(encoding, () => [1, 2])]),
    ];
    await holds(damage, async (harm) => {
      for (const [decode, message] of samples) {
        const result = await decode(Object.assign({}, message, { data: damaged(message.data, harm) }), 0.001);
        if (isFault(result)) continue;
        expect(result.width * result.height).toBeLessThanOrEqual(36e6);
        expect(typeof (result.data?.at(-1) ?? result.metresAt(result.width - 1, result.height - 1))).toBe('number');
      }
    });
  });

  test('messages come back from CDR, and a damaged one never yields more items than it has bytes', async () => {
    const header = headerAt(1750000000.5, 'optical');
    const transform = transformOf('odom', 'base', IDENTITY, 3);
    const samples = [
      [(bytes) => decodeTf(bytes), encode(TYPES.tf, { transforms: [transform] })],
      [
        (bytes) => decodeInfo(bytes)?.d,
        encode(TYPES.info, { ...infoOf(pinhole(64, 48), header), d: [1, 2], r: new Float64Array(9) }),
      ],
      [(bytes) => decodeImage(TYPES.image, bytes)?.data, encode(TYPES.image, { header, ...raw('mono8', () => [9]) })],
    ];
    expect(samples.map(([decode, bytes]) => [...decode(bytes)].at(-1))).toEqual([transform, 2, 9]);
    const everyWord = Array.from({ length: 40 }, (_, i) => [[[i * 4 + 3, 0x7f]], null]);
    const check = (harm) =>
      samples.every(([decode, bytes]) => (decode(damaged(bytes, harm))?.length ?? 0) <= bytes.length);
    expect(everyWord.every(check)).toBe(true);
    await holds(damage, async (harm) => check(harm));
  });

  test('an array does not reach into the bytes after its message', () => {
    const bytes = encode(TYPES.image, { header: headerAt(1, 'optical'), ...raw('mono8', () => [9]) });
    const chunk = Uint8Array.from([...bytes, ...new Uint8Array(100)]);
    expect(decodeImage(TYPES.image, chunk.subarray(0, bytes.length - 4))).toBeUndefined();
  });

  test('sizes that promise more than the data holds are refused by every decoder', () => {
    const size = fc.constantFrom(0, 1, 6000, 2 ** 31, 2 ** 32 - 1);
    return holds(size, size, size, async (width, height, step) => {
      const empty = { width, height, step, is_bigendian: 0, data: new Uint8Array() };
      for (const encoding of ['rgb8', 'yuyv', 'nv21', 'bayer_rggb8']) {
        expect(isFault(await decodeColor({ ...empty, encoding }))).toBe(true);
        expect(isFault(await decodeColor(zstdImage({ ...empty, encoding })))).toBe(true);
      }
      expect(isFault(await metresOf({ ...empty, encoding: '32FC1' }))).toBe(true);
      expect(isFault(await metresOf(withHeader('16UC1; compressedDepth rvl', rvl([], width, height))))).toBe(true);
      const cloud = { ...cloudMessage(1, []), width, height, row_step: step };
      expect(lidarProblem(cloud, '/points').status).toBe('no_depth');
    });
  });

  test('an image past the size limit is refused from its header alone', async () => {
    const huge = { width: 60_000, height: 60_000, step: 180_000, data: new Uint8Array(9) };
    const png = await sharp({ create: { width: 6100, height: 6000, channels: 3, background: 'black' } })
      .png({ compressionLevel: 1 })
      .toBuffer();
    const refusals = [
      decodeColor({ ...huge, encoding: 'rgb8' }),
      decodeColor({ format: 'png', data: png }),
      decodeDepth({ ...huge, encoding: '16UC1' }, 0.001),
      decodeDepth(withHeader('16UC1; compressedDepth rvl', rvl([0], 60_000, 60_000)), 0.001),
    ];
    for (const { detail } of await Promise.all(refusals)) expect(detail).toMatch(/over the limit of 36 megapixels/);
  });
});
