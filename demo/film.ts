// The demo's pictures: the sentence, the node's debug image, and its last prompt.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createCanvas, ImageData, type Canvas } from '@napi-rs/canvas';
import type { RawImage } from '../src/core/contracts/images.ts';
import { Animation } from '../src/io/drawing/animation.ts';
import { font } from '../src/io/drawing/canvas.ts';
import { COLORS } from '../src/io/drawing/style.ts';

const SCALE = 0.75;
/** Every second frame is shown, faster than it was taken, which keeps the GIF small. */
const PLAY = { speed: 1.6, periodMs: 240 };
const TITLE_PX = 42;
const PROMPT = { lines: 6, linePx: 19, marginPx: 12 };
/** Time to read a new prompt. */
const PAUSE_MS = 1000;

function drawFrame(instruction: string, { width, height, data }: RawImage, prompt: string): Canvas {
  const { lines, linePx, marginPx } = PROMPT;
  const debug = createCanvas(width, height);
  debug.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(data), width, height), 0, 0);
  const fullPx = TITLE_PX + height + (lines + 1) * linePx + marginPx;
  const canvas = createCanvas(Math.floor(SCALE * width), Math.floor(SCALE * fullPx));
  const pen = canvas.getContext('2d');
  function write(text: string, y: number, sizePx: number, color: string): void {
    pen.font = font(sizePx);
    pen.fillStyle = color;
    pen.fillText(text, marginPx, y, width - 2 * marginPx);
  }
  pen.scale(SCALE, SCALE);
  pen.fillStyle = '#f6f7f9';
  pen.fillRect(0, 0, width, fullPx);
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(debug, 0, TITLE_PX);
  write(`“${instruction}”`, 28, 20, COLORS.text);

  const promptTop = TITLE_PX + height + linePx;
  write('~/prompt: the last question to the model, after its memory', promptTop, 14, COLORS.faint);
  const memory = prompt.split('\n');
  const question = memory.pop()!;
  for (const [i, text] of [...memory.slice(0, lines - 1), question].entries())
    write(text, promptTop + (i + 1) * linePx, 15, text === question ? '#0a5cc2' : COLORS.text);
  return canvas;
}

export class Film {
  readonly #instruction: string;
  readonly #animation = new Animation(PLAY.periodMs);
  #still?: Canvas;
  #prompt = '';
  #pausesMs = 0;

  constructor(instruction: string) {
    this.#instruction = instruction;
  }

  async add(timeS: number, debugImage: RawImage, prompt: string): Promise<void> {
    const canvas = drawFrame(this.#instruction, debugImage, prompt);
    await this.#animation.add((1000 * timeS) / PLAY.speed + this.#pausesMs, () => canvas);
    if (prompt !== this.#prompt) this.#pausesMs += PAUSE_MS;
    this.#prompt = prompt;
    this.#still ??= canvas;
  }

  /** demo.gif, and its first frame as demo.png. */
  async save(folder: string): Promise<void> {
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, 'demo.png'), await this.#still!.encode('png'));
    await writeFile(join(folder, 'demo.gif'), (await this.#animation.encode('gif'))!);
  }
}
