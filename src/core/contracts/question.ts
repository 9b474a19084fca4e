import type { Fault } from './fault.ts';
import type { DepthGrid, ImageMessage, PixelBox, Rgb } from './images.ts';
import type { PictureFormat } from './profile.ts';

/** How to make the picture that the model sees from a camera image. */
export interface PictureSpec {
  image: Rgb;
  format: PictureFormat;
  /** Clockwise, to bring it upright. */
  turnRad: number;
  mirror: boolean;
  /** Show only this part. */
  crop?: PixelBox;
  /** Other objects to grey out: cells of a grid that is `stride` pixels fine and `columns` wide. */
  hide?: { cells: Int32Array; columns: number; stride: number };
}

export interface ModelQuestion {
  kind: 'model';
  /** The memory block. */
  context: string;
  text: string;
  picture: PictureSpec;
  maxTokens: number;
  /** A JSON schema that the reply must fit. */
  schema?: object;
}

/** Colour stays encoded until an inquiry needs it, and decoding is not synchronous. */
export interface DecodeQuestion {
  kind: 'decode';
  image: ImageMessage;
}

/** What the encoder needs of a frame. Nothing in it depends on the task or on the memory. */
export interface SearchFrame {
  image: Rgb;
  /** Clockwise, to bring it upright. */
  turnRad: number;
  depth: DepthGrid;
  focalPx: number;
  /** 1 for each cell of the grid that lies on the floor or the table. */
  ground: Uint8Array;
  /** The cells of each depth segment. */
  segments: Int32Array[];
}

/** Asks the encoder where a name is. Only an engine that was told of an encoder asks this. */
export interface SearchQuestion {
  kind: 'search';
  name: string;
  frame: SearchFrame;
}

export interface RankedRegion {
  /** Of the depth grid, in its order. */
  cells: Int32Array;
  box: PixelBox;
  /** The log-odds that the region shows the named thing. */
  score: number;
  /** The everyday thing that it most resembles. */
  resembles: string;
}

/** The regions come best first. With `no_encoder`, the engine uses the `crops` locator. */
export type SearchReply = { kind: 'regions'; regions: RankedRegion[] } | { kind: 'no_encoder' };

/** What every shell must answer. */
export type Question = ModelQuestion | DecodeQuestion;

export interface TokenChoice {
  token: string;
  logprob: number;
}

/** Where the first token of an answer looked: shares that add up to 1, for a grid over the picture, row by row. */
export interface Attention {
  columns: number;
  weights: number[];
}

export interface Answer {
  kind: 'answer';
  text: string;
  /** Each generated token with its likeliest rivals; empty if the server gives no log-probabilities. */
  tokens: { token: string; top: TokenChoice[] }[];
  attention?: Attention;
}

export type Reply = Answer | { kind: 'pixels'; image: Rgb } | SearchReply | Fault;

/** A search of several questions, without promises. A failed question ends it from outside. */
export type Inquiry<T> = Generator<Question | SearchQuestion, T, Reply>;
