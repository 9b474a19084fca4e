import type { PictureSpec } from './question.ts';

/** A unit vector in the space that pictures and texts share. */
export type Embedding = Float32Array;

/** A picture after the encoder: one token for each patch, row by row. */
export interface Patches {
  columns: number;
  rows: number;
  tokens: Float32Array;
}

/** An image-text encoder such as SigLIP. */
export interface Encoder {
  patchPx: number;
  /** The log-odds that a picture shows what a text says. */
  logit(picture: Embedding, text: Embedding): number;
  embedName(name: string): Promise<Embedding>;
  encode(picture: PictureSpec): Promise<Patches>;
  /** One embedding for each mask. A mask has a weight from 0 to 1 for each patch. */
  pool(patches: Patches, masks: Float32Array[]): Promise<Embedding[]>;
}
