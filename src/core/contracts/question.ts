import type { Fault } from './fault.ts';
import type { DepthGrid, ImageMessage, PixelBox, Rgb } from './images.ts';
import type { PictureFormat } from './profile.ts';

/** How to make the picture that the model sees from a camera image. */
export interface PictureSpec {
  image: Rgb;
  format: PictureFormat;
  /** Clockwise, to turn the image upright. */
  turnRad: number;
  mirror: boolean;
  /** Show only this part. */
  crop?: PixelBox;
  /** The crop gets no margin. */
  isTight?: boolean;
  /** The cells of the depth grid to grey out, which hides other objects. */
  hide?: { cells: Int32Array; columns: number; stride: number };
}

export interface ModelQuestion {
  kind: 'model';
  /** The memory block. */
  context: string;
  /** Other questions about this picture have another context. */
  contextVaries?: boolean;
  text: string;
  picture: PictureSpec;
  /** A model that takes the camera's pose gets it. It would only disturb a question about what a picture shows. */
  needsPose?: boolean;
  maxTokens: number;
  /** A JSON schema that the reply must fit. */
  schema?: object;
}

/** Decoding is asynchronous, so the shell does it, and only when an inquiry needs the pixels. */
interface DecodeQuestion {
  kind: 'decode';
  image: ImageMessage;
}

/** What the encoder needs of a frame. Nothing in it depends on the task or on the memory. */
export interface SearchFrame {
  image: Rgb;
  /** Clockwise, to turn the image upright. */
  turnRad: number;
  depth: DepthGrid;
  focalPx: number;
  /** Of each cell that has depth, over the floor or the table. */
  heightsM: Float32Array;
  /** 1 for each cell of the grid that lies on the floor or the table, and for each on a wall. */
  ground: Uint8Array;
  walls: Uint8Array;
  /** The cells of each depth segment. */
  segments: Int32Array[];
}

/** Asks the encoder where a name is. With an empty name, it asks only what things the frame shows. */
export interface SearchQuestion {
  kind: 'search';
  name: string;
  frame: SearchFrame;
  /** Every thing that may fit the name is wanted, not only the best few. */
  wantsAll?: boolean;
  /** Some cells of a thing that has the name already. Its region is scored, however it ranks. */
  expected?: Int32Array;
}

export interface RankedRegion {
  /** Cells of the depth grid, in ascending order. */
  cells: Int32Array;
  box: PixelBox;
  /** The log-odds that the region shows the named thing. */
  score: number;
  /** The everyday thing that it most resembles. */
  resembles: string;
  /** The picture is from a simulator. */
  isRendering?: boolean;
  /** How large things of that name get, if that is known. */
  maxSizeM?: number;
}

/** A region that looks like one whole thing, whatever was asked. */
export interface SeenThing {
  cells: Int32Array;
  embedding: Float32Array;
  /** Its everyday name, and the log-odds that this is right. */
  label: string;
  score: number;
}

export interface SearchReply {
  kind: 'regions';
  /** Best first. */
  regions: RankedRegion[];
  /** These let the memory name its tracks, and find a name in an earlier view. */
  things?: SeenThing[];
  nameEmbedding?: Float32Array;
}

export type Question = ModelQuestion | DecodeQuestion | SearchQuestion;

interface TokenChoice {
  token: string;
  logprob: number;
}

/** The attention of an answer's first token: a grid over the picture, row by row, that adds up to 1. */
export interface Attention {
  columns: number;
  weights: number[];
}

export interface Answer {
  kind: 'answer';
  text: string;
  /** Each generated token with its most likely alternatives; empty if the server gives no log-probabilities. */
  tokens: { token: string; top: TokenChoice[] }[];
  attention?: Attention;
}

export type Reply = Answer | { kind: 'pixels'; image: Rgb } | SearchReply | Fault;

/** Asks nothing of the shell: the inquiry goes on at the engine's next step, with no reply. */
export interface Wait {
  kind: 'wait';
}

/** A sequence of questions: it yields each one and is resumed with the reply. */
export type Inquiry<T> = Generator<Question | Wait, T, Reply>;
