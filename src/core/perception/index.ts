// What any sensor shows. The sensors themselves are in the folders here, and only the shell chooses among them.
export { COLORS, colorsAt, likeness, paletteAt, paletteOf, rgbAt, type Color, type Palette } from './colors.ts';
export { depthNoiseM, emptyGrid, ownBodyTest, uprightOfFrame } from './frame.ts';
export type { Frame, Picture, Rectangle, SceneOptions, View } from './frame.ts';
export { cellKey, GROUND, groundAt, GROUNDS, isOutOfView, occupiedCellM } from './grid-cells.ts';
export type { Ground, GroundCells } from './grid-cells.ts';
export { observeNothing, partOf, shareOf } from './observation.ts';
export type { Fan, Observation, Probe, Ranges, Region } from './observation.ts';
export { pointAt, segmentOfBox, withUnseenSide, type Cloud, type Segment } from './segment.ts';
export { PERCEPTION } from './thresholds.ts';
