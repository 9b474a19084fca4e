// Scripted models that know the true mask of each body. They show what fails even when every name is found.
import { pixelBoxOf } from '../../src/core/geometry/pixels.ts';
import { emptyGrid } from '../../src/core/perception/frame.ts';
import { scriptedEncoder, scriptedModel, type ShownThing } from '../scripted.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import { gridRasterOf, masksIn } from '../../src/evaluation/worlds/camera.ts';
import type { Models } from './drive.ts';
import type { Episode } from './episode.ts';
import type { Errand } from './errand.ts';
import { fits } from './kinds.ts';

const MIN_CELLS = 20;

export function trueMasksOf({ camera, sentence, targets, obstacle, names }: Episode & Partial<Errand>): Models {
  const grid = emptyGrid(camera);
  const cellOf = (pixel: number): number =>
    Math.floor(pixel / camera.width / grid.stride) * grid.columns + Math.floor((pixel % camera.width) / grid.stride);
  const [targetName, obstacleName] = (sentence.toLowerCase().match(/(?<=the )[^,]+/g) ?? []).map((name) => name.trim());
  function nameOf(body: Body): string {
    if (names) return (names.get(body.node) ?? body.kind.names[0] ?? '').toLowerCase();
    if (body !== obstacle && targets.includes(body)) return targetName;
    return body === obstacle || (obstacleName && fits(obstacleName, body)) ? obstacleName : (body.kind.names[0] ?? '');
  }
  return (question, { worldFromOptical, bodies }) => {
    // Only a few regions are returned. As with the real encoder, the one where a thing is expected is among them.
    const expected = new Set(question.kind === 'search' ? question.expected : []);
    const expectedIn = (cells: number[]): number => cells.filter((cell) => expected.has(cell)).length;
    const things = [...masksIn(gridRasterOf(bodies, camera, worldFromOptical), bodies)]
      .filter(([body, cells]) => cells.length >= MIN_CELLS && (!body.kind.isFixture || body.node === 'Door'))
      .sort(([, a], [, b]) => expectedIn(b) - expectedIn(a))
      .map(([body, cells]): ShownThing => {
        const own = new Set(cells);
        return {
          name: nameOf(body),
          box: pixelBoxOf(cells, grid, camera),
          rangeM: 0,
          shows: (pixel) => own.has(cellOf(pixel)),
        };
      });
    return scriptedModel(() => things, undefined, scriptedEncoder())(question);
  };
}
