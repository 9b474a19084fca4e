/**
 * Wilson's run-length, variable-length depth coding, as compressed_depth_image_transport writes it.
 * It repeats: a count of zeros, a count of other pixels, then their zigzag differences. Numbers are nibbles of
 * three value bits and a continue bit, from the top of each 32-bit word. Undefined if the stream is damaged.
 */
export function decodeRvl(words: DataView, pixelCount: number): Uint16Array | undefined {
  const nibbleCount = (words.byteLength >> 2) * 8;
  let nibbleAt = 0;
  function next(): number {
    for (let value = 0, shift = 0; shift < 30 && nibbleAt < nibbleCount; shift += 3) {
      const nibble = (words.getUint32((nibbleAt >> 3) * 4, true) >>> (28 - (nibbleAt++ & 7) * 4)) & 15;
      value |= (nibble & 7) << shift;
      if (nibble < 8) return value;
    }
    return -1;
  }

  const pixels = new Uint16Array(pixelCount);
  for (let at = 0, previous = 0; at < pixelCount;) {
    const zeros = next();
    const others = next();
    if (zeros < 0 || others < 0 || at + zeros + others > pixelCount) return undefined;
    at += zeros;
    for (const end = at + others; at < end; at++) {
      const zigzag = next();
      if (zigzag < 0) return undefined;
      previous = pixels[at] = (previous + ((zigzag >>> 1) ^ -(zigzag & 1))) & 0xffff;
    }
  }
  return pixels;
}
