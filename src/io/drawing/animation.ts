// An animated GIF or WebP. A long one becomes a time-lapse, so that its memory is bounded.
import type { Canvas } from '@napi-rs/canvas';
import sharp, { type Sharp } from 'sharp';

export const ANIMATION_FORMATS = ['gif', 'webp'] as const;
export type AnimationFormat = (typeof ANIMATION_FORMATS)[number];

type Draw = () => Canvas | undefined | Promise<Canvas | undefined>;

const MAX_FRAMES = 200;
const DELAY_MS = { min: 95, max: 1000, last: 2000 };

/** Goes into the file, so that a later run may replace it. */
const SOFTWARE = 'sidewise animation';
/** A GIF's comment block, and its trailer. */
const GIF_ENDING = Buffer.from(`!\xfe${String.fromCharCode(SOFTWARE.length)}${SOFTWARE}\0;`, 'latin1');
export const ANIMATION_MARK = { nearEnd: new RegExp(`(?:!\xfe.|EXIF.*)${SOFTWARE}\\0`, 's') };

export const sharpOf = (canvas: Canvas): Sharp =>
  sharp(canvas.data(), { raw: { width: canvas.width, height: canvas.height, channels: 4 } });

export class Animation {
  #frames: { atMs: number; jpeg: Buffer }[] = [];
  #size?: { width: number; height: number };
  #periodMs: number;
  /** The newest frame, if it came too soon. It is drawn if it stays the last. */
  #skipped?: { atMs: number; draw: Draw };

  /** Frames are at least `periodMs` apart. */
  constructor(periodMs = DELAY_MS.min) {
    this.#periodMs = periodMs;
  }

  /** `draw` is called only if the frame is needed, and may give none. */
  async add(atMs: number, draw: Draw): Promise<void> {
    const isDue = atMs - (this.#frames.at(-1)?.atMs ?? -Infinity) >= this.#periodMs;
    this.#skipped = isDue ? undefined : { atMs, draw };
    if (isDue) await this.#keep(atMs, draw);
    if (this.#frames.length < MAX_FRAMES) return;
    // The newest stays, and so does the first.
    this.#frames = this.#frames.filter((_, i) => i === 0 || i % 2 === 1);
    const gapsMs = this.#frames.slice(1).map((frame, i) => frame.atMs - this.#frames[i].atMs);
    this.#periodMs = Math.max(this.#periodMs, gapsMs.sort((a, b) => a - b)[gapsMs.length >> 1]);
  }

  /** Undefined if it has no frame. */
  async encode(format: AnimationFormat): Promise<Buffer | undefined> {
    if (this.#skipped) await this.#keep(this.#skipped.atMs, this.#skipped.draw);
    this.#skipped = undefined;
    const frames = this.#frames;
    if (frames.length === 0) return undefined;
    const delay = frames.map(({ atMs }, i) =>
      frames[i + 1]
        ? Math.round(Math.max(DELAY_MS.min, Math.min(DELAY_MS.max, frames[i + 1].atMs - atMs)))
        : DELAY_MS.last,
    );
    const jpegs = frames.map(({ jpeg }) => jpeg);
    const joined = jpegs.length > 1 ? sharp(jpegs, { join: { animated: true } }) : sharp(jpegs[0]);
    if (format === 'webp')
      return joined
        .withExif({ IFD0: { Software: SOFTWARE } })
        .webp({ delay, effort: 0 })
        .toBuffer();
    const gif = await joined.gif({ delay, dither: 0, interFrameMaxError: 8, effort: 1 }).toBuffer();
    return Buffer.concat([gif.subarray(0, -1), GIF_ENDING]);
  }

  async #keep(atMs: number, draw: Draw): Promise<void> {
    const canvas = await draw();
    if (!canvas) return;
    this.#size ??= { width: canvas.width, height: canvas.height };
    const fitted = sharpOf(canvas).resize({ ...this.#size, fit: 'contain' });
    this.#frames.push({ atMs, jpeg: await fitted.jpeg({ quality: 95, chromaSubsampling: '4:4:4' }).toBuffer() });
  }
}
