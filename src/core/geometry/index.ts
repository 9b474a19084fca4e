// Vectors, poses, cameras and time: the vocabulary of every stage.
export * from './arrays.ts';
export * from './camera.ts';
export * from './picture-layout.ts';
export * from './pixels.ts';
export * from './planar.ts';
export * from './plane.ts';
export * from './random.ts';
export * from './rigid.ts';
export * from './tf-buffer.ts';
export * from './tf-conflicts.ts';
export * from './time.ts';
export * from './upright.ts';
